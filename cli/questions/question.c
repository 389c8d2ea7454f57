#include "cli/questions/question.h"

#include <assert.h>
#include <stdlib.h>

#include "cli/api.h"
#include "cli/cli.h"
#include "cli/csv.h"
#include "cli/questions/asking.h"
#include "common/base/text.h"
#include "common/site/answer.h"
#include "common/site/api_terms.h"

#define MAX_FIELDS 64
#define EXIT_ROWS_FOUND 3

struct question_request {
    struct asking asking; /* first, where its options look for it */
    bool json;
    bool csv;
    bool check;
};

static int take_limit(const struct given_option *given)
{
    int status = asking_take_parameter(given);
    uint64_t limit;

    if (status == KEEP_GOING && (!text_to_number(given->value, API_MAX_ROWS, &limit) || limit == 0))
        return command_refuse(given->line, "--limit takes a number from 1 to %d, not '%s'",
                              API_MAX_ROWS, given->value);
    return status;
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

    if (status != KEEP_GOING)
        return status;
    if (request->json && request->csv)
        return command_refuse(line, "choose one of --json and --csv");
    return asking_check_dates(line, &request->asking);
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

static int ask(struct command_line *line)
{
    const struct question_command *question =
        ((const struct question_row *)line->command)->question;
    struct question_request request = {0};
    int status = parse_arguments(line, &request);
    struct error err;
    json_t *answer;

    if (status != KEEP_GOING)
        return status;
    answer = asking_fetch(&request.asking, question->name, &err);
    if (!answer)
        return cli_fail("%s", err.text);
    if (request.check && asking_check_names(&request.asking, answer, &err) < 0)
        status = cli_fail("%s, so nothing was checked", err.text);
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
                                            .take = asking_take_parameter};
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
                   {.option_at = asking_filter_at},
                   {.options = output_options}},
        .run = ask,
    };
}
