#include "cli/questions/question.h"

#include <assert.h>
#include <pwd.h>
#include <stdlib.h>

#include "cli/api.h"
#include "cli/cli.h"
#include "cli/csv.h"
#include "common/base/clock.h"
#include "common/base/dates.h"
#include "common/base/text.h"
#include "common/site/answer.h"
#include "common/site/api_terms.h"

#define MAX_FIELDS 64
#define MAX_PARAMETERS (QUESTION_MAX_PARAMETERS + FILTER_COUNT + 1)
#define EXIT_ROWS_FOUND 3

struct sent_parameter {
    char name[32];
    const char *value;
};

struct question_request {
    struct sent_parameter parameters[MAX_PARAMETERS + 1];
    struct date since;
    struct date until;
    const char *cluster;
    bool json;
    bool csv;
    bool check;
};

/* This and the functions that take options return KEEP_GOING or an exit status. */
static int check_value(const struct given_option *given)
{
    const struct command_option *option = given->option;

    if (!*given->value)
        return command_refuse(given->line, "--%s needs a value", option->name);
    if (strchr(option->value, '|') && !text_is_one_of(given->value, option->value))
        return command_refuse(given->line, "--%s takes %s, not '%s'", option->name, option->value,
                              given->value);
    return KEEP_GOING;
}

/* It is sent under its name, with '_' for '-'. If given twice it keeps its last value. */
static int take_parameter(const struct given_option *given)
{
    struct question_request *request = given->into;
    struct sent_parameter parameter = {.value = given->value};
    struct sent_parameter *place = request->parameters;

    for (size_t i = 0; given->option->name[i] && i < sizeof parameter.name - 1; i++)
        parameter.name[i] = (char)(given->option->name[i] == '-' ? '_' : given->option->name[i]);
    while (place->value && strcmp(place->name, parameter.name) != 0)
        place++;
    *place = parameter;
    return check_value(given);
}

static int take_cluster(const struct given_option *given)
{
    struct question_request *request = given->into;

    request->cluster = strcmp(given->value, "all") == 0 ? "" : given->value;
    return check_value(given);
}

static int take_date(const struct given_option *given)
{
    int status = check_value(given);

    if (status == KEEP_GOING && !date_parse(given->value, time(NULL), given->into))
        return command_refuse(given->line, "--%s takes " DATE_FORMS ", not '%s'",
                              given->option->name, given->value);
    return status;
}

static int take_limit(const struct given_option *given)
{
    int status = take_parameter(given);
    uint64_t limit;

    if (status == KEEP_GOING && (!text_to_number(given->value, API_MAX_ROWS, &limit) || limit == 0))
        return command_refuse(given->line, "--limit takes a number from 1 to %d, not '%s'",
                              API_MAX_ROWS, given->value);
    return status;
}

static struct command_option filter_at(size_t index)
{
    static const struct command_option takers[FILTER_COUNT] = {
        [FILTER_SINCE] = {.take = take_date, .field = offsetof(struct question_request, since)},
        [FILTER_UNTIL] = {.take = take_date, .field = offsetof(struct question_request, until)},
        [FILTER_CLUSTER] = {.take = take_cluster},
    };
    struct command_option option = {0};

    if (index >= FILTER_COUNT)
        return option;
    option = takers[index];
    option.name = question_filters[index].name;
    option.value = question_filters[index].value;
    option.help = question_filters[index].help;
    if (!option.take)
        option.take = take_parameter;
    return option;
}

static const struct command_option check_option = {"check", NULL, "exit with 3 if any is listed",
                                                   OPTION_INTO(struct question_request, check)};

static const struct command_option output_options[] = {
    {"limit", "N", "at most so many: 20 unless given, up to 1000", .take = take_limit},
    {"json", NULL, "print every field as JSON", OPTION_INTO(struct question_request, json)},
    {"csv", NULL, "print every field as CSV", OPTION_INTO(struct question_request, csv)},
    {0},
};

static int parse_arguments(struct command_line *line, struct question_request *request)
{
    int status = command_parse_options_alone(line, request);
    const char *since = request->since.text;
    const char *until = request->until.text;

    if (status != KEEP_GOING)
        return status;
    if (request->json && request->csv)
        return command_refuse(line, "choose one of --json and --csv");
    if (*since && *until && strcmp(since, until) > 0)
        return command_refuse(line, "--since (%s) is after --until (%s)", since, until);
    return KEEP_GOING;
}

static int add_parameters(struct api *api, const struct question_request *request,
                          struct error *err)
{
    if (api_add_parameter(api, "since", request->since.text, err) < 0
        || api_add_parameter(api, "until", request->until.text, err) < 0)
        return -1;
    for (const struct sent_parameter *sent = request->parameters; sent->value; sent++) {
        if (api_add_parameter(api, sent->name, sent->value, err) < 0)
            return -1;
    }
    return 0;
}

static json_t *fetch_answer(const char *name, const struct question_request *request,
                            struct error *err)
{
    struct phrase path = phrase("/api/v1/questions/%s", name);
    json_t *answer = NULL;
    struct api api;

    if (api_open_about(&api, path.text, request->cluster, err) == 0
        && add_parameters(&api, request, err) == 0)
        answer = api_get(&api, "rows", deadline_in(API_PATIENCE_MS), err);
    api_close(&api);
    return answer;
}

static void print_csv(const json_t *answer)
{
    const char *fields[MAX_FIELDS + 1] = {0};

    for (size_t i = 0; i < MAX_FIELDS; i++)
        fields[i] = json_string_value(json_array_get(answer_value(answer, "columns"), i));
    csv_print(answer_value(answer, "rows"), fields, stdout);
}

static void print_table(const struct question_command *command, const json_t *answer)
{
    const json_t *rows = answer_value(answer, "rows");
    struct page page = {.out = stdout};

    if (json_array_size(rows) > 0) {
        table_print_list(rows, command->columns);
    } else if (answer_count(answer, "jobs") == 0) {
        puts("No profiled jobs match. A job counts a few seconds after its report.");
        return;
    } else {
        puts(command->if_empty ? command->if_empty : "Nothing was found.");
    }
    putchar('\n');
    page_line(&page, "From %s and %s core-hours, %s to %s.",
              phrase_count(answer_count(answer, "jobs"), "job").text,
              cell_amount(answer_figure(answer, "core_hours")).text, answer_text(answer, "since"),
              answer_text(answer, "until"));
    if (answer_flag(answer, "more"))
        puts("There are more rows: raise --limit, or narrow the filters.");
}

static int print_answer(const struct question_command *question,
                        const struct question_request *request, const json_t *answer)
{
    bool has_rows = json_array_size(answer_value(answer, "rows")) > 0;
    int status;

    if (request->json)
        api_print_json(answer);
    else if (request->csv)
        print_csv(answer);
    else
        print_table(question, answer);
    status = cli_finish_output();
    return status == EXIT_SUCCESS && request->check && has_rows ? EXIT_ROWS_FOUND : status;
}

/* The user of --user, if there is no such account here and the server has no job of theirs. */
static const char *find_unknown_user(const struct question_request *request, const json_t *answer)
{
    const struct sent_parameter *sent = request->parameters;
    uint64_t uid;

    while (sent->value && strcmp(sent->name, "user") != 0)
        sent++;
    if (!sent->value || answer_count(answer, "jobs") > 0
        || json_array_size(answer_value(answer, "rows")) > 0)
        return NULL;
    if (text_to_number(sent->value, UINT32_MAX, &uid) && getpwuid((uid_t)uid))
        return NULL;
    return getpwnam(sent->value) ? NULL : sent->value;
}

static int ask(struct command_line *line)
{
    const struct question_command *question =
        ((const struct question_row *)line->command)->question;
    struct question_request request = {0};
    int status = parse_arguments(line, &request);
    const char *unknown_user;
    struct error err;
    json_t *answer;

    if (status != KEEP_GOING)
        return status;
    answer = fetch_answer(question->name, &request, &err);
    if (!answer)
        return cli_fail("%s", err.text);
    unknown_user = request.check ? find_unknown_user(&request, answer) : NULL;
    if (unknown_user)
        status = cli_fail("there is no user '%s', so nothing was checked", unknown_user);
    else
        status = print_answer(question, &request, answer);
    json_decref(answer);
    return status;
}

static void list_own_options(struct question_row *row)
{
    const struct question *question = question_find(row->question->name);
    struct command_option *option = row->options;

    assert(question);
    if (row->question->has_check)
        *option++ = check_option;
    for (size_t i = 0; i < question_count_parameters(question); i++) {
        const struct question_parameter *parameter = &question->parameters[i];
        char *name = row->option_names[i].text;

        row->option_names[i] = phrase("%s", parameter->name);
        for (char *gap = strchr(name, '_'); gap; gap = strchr(gap, '_'))
            *gap = '-';
        *option++ = (struct command_option){name, parameter->value, parameter->help,
                                            .take = take_parameter};
    }
}

void question_row_init(struct question_row *row, const struct question_command *question)
{
    snprintf(row->about, sizeof row->about,
             "%s\nIt covers your own jobs, your accounts', or for staff everyone's.",
             question->about);
    row->question = question;
    list_own_options(row);
    row->command = (struct command){
        .name = question->name,
        .summary = question->summary,
        .usage = "[OPTION...]",
        .about = row->about,
        .examples = question->examples,
        .groups = {{.options = row->options},
                   {.option_at = filter_at},
                   {.options = output_options}},
        .run = ask,
    };
}
