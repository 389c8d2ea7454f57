/* `siteprof compare`: why one run took longer than another. */
#include "analysis/compare/compare.h"

#include <stdlib.h>

#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/csv.h"
#include "cli/job/subject.h"
#include "common/site/answer.h"

#define TEXT_ROWS 12

struct compare_request {
    bool json;
    bool csv;
    bool all;
    uint32_t run_a;
    uint32_t run_b;
};

static const struct command_option options[] = {
    {"json", NULL, "print all of it as JSON", OPTION_INTO(struct compare_request, json)},
    {"csv", NULL, "print the functions as CSV", OPTION_INTO(struct compare_request, csv)},
    {"all", NULL, "show up to 100 functions, not only 12",
     OPTION_INTO(struct compare_request, all)},
    {"run-a", "N", "this run of A, as its report numbers them, in place of the largest",
     OPTION_INTO(struct compare_request, run_a)},
    {"run-b", "N", "this run of B, in place of the one most like A's",
     OPTION_INTO(struct compare_request, run_b)},
    {0},
};

/* Scripts count columns: add new ones at the end. */
static const char *const csv_columns[] = {
    "function", "library", "group", "a_s", "b_s", "difference_s", "error_s", "significant", NULL,
};

/* Returns KEEP_GOING or an exit status. */
static int parse_arguments(struct command_line *line, struct compare_request *request)
{
    int status = command_parse(line, request);

    if (status != KEEP_GOING)
        return status;
    if (line->operand_count != 2)
        return command_refuse(line, "name two job ids or folders");
    if (request->json && request->csv)
        return command_refuse(line, "choose one of --json and --csv");
    return KEEP_GOING;
}

static int show(const struct compare_request *request, const json_t *a, const json_t *b)
{
    struct error err;
    json_t *comparison = compare_runs((struct compared){.report = a, .run = request->run_a},
                                      (struct compared){.report = b, .run = request->run_b}, &err);

    if (!comparison)
        return cli_fail("%s", err.text);
    if (request->json)
        api_print_json(comparison);
    else if (request->csv)
        csv_print(answer_value(comparison, "rows"), csv_columns, stdout);
    else
        compare_print(comparison, request->all ? SIZE_MAX : TEXT_ROWS, stdout);
    if (request->csv && !json_is_true(answer_value(comparison, "comparable")))
        cli_fail("these runs are not comparable; without --csv it says why");
    json_decref(comparison);
    return cli_finish_output();
}

static int run_compare(struct command_line *line)
{
    struct compare_request request = {0};
    int status = parse_arguments(line, &request);
    json_t *a;
    json_t *b;

    if (status != KEEP_GOING)
        return status;
    a = subject_report(&(struct subject){.name = line->operands[0]});
    b = a ? subject_report(&(struct subject){.name = line->operands[1]}) : NULL;
    status = b ? show(&request, a, b) : EXIT_FAILURE;
    json_decref(a);
    json_decref(b);
    return status;
}

const struct command compare_command = {
    .name = "compare",
    .summary = "explain why one job took longer than another",
    .usage = "A B [--json|--csv] [--all] [--run-a N] [--run-b N]",
    .about = "Explains by function why B took longer or less than A, and lists the builds,\n"
             "modules, kernel and nodes that differ. It warns if the two are not comparable.\n"
             "Each is a job (12345, 12345_6) or a folder that `siteprof run -o DIR` wrote.",
    .examples = "siteprof compare 12345 12399   why is the second job slower?\n"
                "siteprof compare before after  two folders, with no server",
    .groups = {{.options = options}},
    .run = run_compare,
};
