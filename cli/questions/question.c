#include "cli/questions/question.h"

#include <getopt.h>
#include <stdlib.h>

#include "analysis/report/reading.h"
#include "cli/api.h"
#include "cli/cli.h"
#include "cli/csv.h"
#include "common/base/clock.h"
#include "common/base/dates.h"
#include "common/base/text.h"
#include "common/site/api_terms.h"

#define MAX_FIELDS 64
#define FIRST_OPTION 256 /* what getopt_long() returns for option 0 */
#define HELP_INDENT 20

enum {
    OPTION_SINCE,
    OPTION_UNTIL,
    OPTION_CLUSTER,
    OPTION_PARTITION,
    OPTION_ACCOUNT,
    OPTION_USER,
    OPTION_PROGRAM,
    OPTION_LIMIT,
    OPTION_JSON,
    OPTION_CSV,
    SHARED_OPTIONS,
    MAX_OPTIONS = SHARED_OPTIONS + QUESTION_MAX_OPTIONS,
};

static const struct question_option shared_options[SHARED_OPTIONS] = {
    {"since", "DATE", "from this day on: 2026-03-01, today, now-7days, 30d", "since"},
    {"until", "DATE", "up to and including this day; days are UTC", "until"},
    {"cluster", "NAME", "this cluster instead of the config's, or all", NULL},
    {"partition", "NAME", "only this partition's jobs", "partition"},
    {"account", "NAME", "only this account's jobs", "account"},
    {"user", "NAME", "only this user's jobs, by name or uid", "user"},
    {"program", "NAME", "only this program's runs", "program"},
    {"limit", "N", "at most so many: 20 unless given, up to 1000", "limit"},
    {"json", NULL, "print every field as JSON", NULL},
    {"csv", NULL, "print every field as CSV", NULL},
};

struct asking {
    const struct question_command *command;
    const struct question_option *options[MAX_OPTIONS];
    const char *values[MAX_OPTIONS];
    size_t count;
    struct date dates[OPTION_UNTIL + 1];
};

static void print_option(const struct question_option *option)
{
    struct phrase form = phrase("  --%s %s", option->name, option->value ? option->value : "");

    if (text_columns(form.text) + 2 > HELP_INDENT)
        printf("%s\n%*s%s\n", form.text, HELP_INDENT, "", option->help);
    else
        printf("%-*s%s\n", HELP_INDENT, form.text, option->help);
}

static int print_help(const struct asking *asking)
{
    printf("Usage: siteprof %s [OPTION...]\n\n%s\n"
           "It covers your own jobs, your accounts', or for staff everyone's.\n\n",
           asking->command->name, asking->command->about);
    for (size_t i = 0; i < asking->count; i++)
        print_option(asking->options[(SHARED_OPTIONS + i) % asking->count]);
    printf("\nExamples:\n%s", asking->command->examples);
    return cli_finish_output();
}

/* This and the next two return KEEP_GOING or an exit status. */
static int take_value(struct asking *asking, size_t index, const char *value)
{
    const struct question_option *option = asking->options[index];
    const char *command = asking->command->name;
    uint64_t limit;

    asking->values[index] = option->value ? value : "yes";
    if (!option->value)
        return KEEP_GOING;
    if (!*value)
        return cli_refuse(command, "--%s needs a value", option->name);
    if (strchr(option->value, '|') && !text_is_one_of(value, option->value))
        return cli_refuse(command, "--%s takes %s, not '%s'", option->name, option->value, value);
    if (index == OPTION_LIMIT && (!text_to_number(value, API_MAX_ROWS, &limit) || limit == 0))
        return cli_refuse(command, "--limit takes a number from 1 to %d, not '%s'", API_MAX_ROWS,
                          value);
    if (index <= OPTION_UNTIL) {
        if (!date_parse(value, time(NULL), &asking->dates[index]))
            return cli_refuse(command, "--%s takes " DATE_FORMS ", not '%s'", option->name, value);
        asking->values[index] = asking->dates[index].text;
    }
    return KEEP_GOING;
}

static int check_together(const struct asking *asking)
{
    const char *since = asking->values[OPTION_SINCE];
    const char *until = asking->values[OPTION_UNTIL];

    if (asking->values[OPTION_JSON] && asking->values[OPTION_CSV])
        return cli_refuse(asking->command->name, "choose one of --json and --csv");
    if (since && until && strcmp(since, until) > 0)
        return cli_refuse(asking->command->name, "--since (%s) is after --until (%s)", since,
                          until);
    return KEEP_GOING;
}

static int parse_arguments(struct asking *asking, int argc, char **argv)
{
    struct option options[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    int status = KEEP_GOING;
    int found;

    for (size_t i = 0; i < asking->count; i++)
        options[i + 1] = (struct option){
            .name = asking->options[i]->name,
            .has_arg = asking->options[i]->value ? required_argument : no_argument,
            .val = FIRST_OPTION + (int)i,
        };
    while (status == KEEP_GOING && (found = getopt_long(argc, argv, ":h", options, NULL)) != -1) {
        if (found >= FIRST_OPTION)
            status = take_value(asking, (size_t)(found - FIRST_OPTION), optarg);
        else
            status = found == 'h' ? print_help(asking) : cli_refuse_option(found, argv);
    }
    if (status == KEEP_GOING && optind < argc)
        return cli_refuse(asking->command->name, "unexpected argument '%s'", argv[optind]);
    return status == KEEP_GOING ? check_together(asking) : status;
}

static json_t *fetch_answer(const struct asking *asking, struct error *err)
{
    const char *cluster = asking->values[OPTION_CLUSTER];
    struct phrase path = phrase("/api/v1/questions/%s", asking->command->name);
    json_t *answer = NULL;
    struct api api;
    int result =
        api_open_about(&api, path.text, cluster && strcmp(cluster, "all") == 0 ? "" : cluster, err);

    for (size_t i = 0; result == 0 && i < asking->count; i++)
        if (asking->options[i]->parameter)
            result = api_add_parameter(&api, asking->options[i]->parameter, asking->values[i], err);
    if (result == 0)
        answer = api_get(&api, "rows", deadline_in(API_PATIENCE_MS), err);
    api_close(&api);
    return answer;
}

static void print_csv(const json_t *answer)
{
    const char *fields[MAX_FIELDS + 1] = {0};

    for (size_t i = 0; i < MAX_FIELDS; i++)
        fields[i] = json_string_value(json_array_get(json_object_get(answer, "columns"), i));
    csv_print(json_object_get(answer, "rows"), fields, stdout);
}

static void print_table(const struct question_command *command, const json_t *answer)
{
    const json_t *rows = json_object_get(answer, "rows");
    struct page page = {.out = stdout};

    if (json_array_size(rows) > 0) {
        table_print(rows, command->columns);
    } else if (count_at(answer, "jobs") == 0) {
        puts("No profiled jobs match. A job counts a few seconds after its report.");
        return;
    } else {
        puts(command->if_empty ? command->if_empty : "Nothing was found.");
    }
    putchar('\n');
    page_line(&page, "From %s and %s core-hours, %s to %s.",
              phrase_count(count_at(answer, "jobs"), "job").text,
              table_amount(figure_at(answer, "core_hours")).text, text_at(answer, "since"),
              text_at(answer, "until"));
    if (flag_at(answer, "more"))
        puts("There are more rows: raise --limit, or narrow the filters.");
}

static int print_answer(const struct asking *asking, const json_t *answer)
{
    const struct question_command *command = asking->command;
    int status;

    if (asking->values[OPTION_JSON])
        api_print_json(answer);
    else if (asking->values[OPTION_CSV])
        print_csv(answer);
    else
        print_table(command, answer);
    status = cli_finish_output();
    if (status == EXIT_SUCCESS && command->judge)
        return command->judge(answer, asking->values + SHARED_OPTIONS);
    return status;
}

int question_run(const struct question_command *command, int argc, char **argv)
{
    struct asking asking = {.command = command};
    struct error err;
    json_t *answer;
    int status;

    for (size_t i = 0; i < SHARED_OPTIONS; i++)
        asking.options[asking.count++] = &shared_options[i];
    for (size_t i = 0; i < QUESTION_MAX_OPTIONS && command->options[i].name; i++)
        asking.options[asking.count++] = &command->options[i];
    status = parse_arguments(&asking, argc, argv);
    if (status != KEEP_GOING)
        return status;
    answer = fetch_answer(&asking, &err);
    if (!answer)
        return cli_fail("%s", err.text);
    status = print_answer(&asking, answer);
    json_decref(answer);
    return status;
}
