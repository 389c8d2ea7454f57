/* `siteprof compare`: why one run took longer than another. */
#include "analysis/compare/compare.h"

#include <getopt.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/csv.h"
#include "cli/job/report.h"
#include "common/base/text.h"

#define TEXT_ROWS 12

struct compare_request {
    bool json;
    bool csv;
    bool all;
    struct compared sides[2];
};

static const char help[] =
    "Usage: siteprof compare A B [--json|--csv] [--all] [--run-a N] [--run-b N]\n\n"
    "Explains by function why B took longer or less than A, and lists the builds,\n"
    "modules, kernel and nodes that differ. It warns if the two are not comparable.\n"
    "Each is a job (12345, 12345_6) or a folder that `siteprof run -o DIR` wrote.\n\n"
    "  --json     print all of it as JSON\n"
    "  --csv      print the functions as CSV\n"
    "  --all      show up to 100 functions, not only 12\n"
    "  --run-a N  this run of A, as its report numbers them, in place of the largest\n"
    "  --run-b N  this run of B, in place of the one most like A's\n\n"
    "Examples:\n"
    "  siteprof compare 12345 12399   why is the second job slower?\n"
    "  siteprof compare before after  two folders, with no server\n";

static const struct option options[] = {
    {"json", no_argument, NULL, 'j'},
    {"csv", no_argument, NULL, 'c'},
    {"all", no_argument, NULL, 'l'},
    {"run-a", required_argument, NULL, 'a'},
    {"run-b", required_argument, NULL, 'b'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

/* Scripts count columns: add new ones at the end. */
static const char *const csv_columns[] = {
    "function", "library", "group", "a_s", "b_s", "difference_s", "error_s", "significant", NULL,
};

/* Returns KEEP_GOING or an exit status. */
static int parse_arguments(int argc, char **argv, struct compare_request *request)
{
    uint64_t run;
    int option;

    while ((option = getopt_long(argc, argv, ":h", options, NULL)) != -1) {
        if (option == 'h')
            return cli_print_help(help);
        if (option == '?' || option == ':')
            return cli_refuse_option(option, argv);
        request->json |= option == 'j';
        request->csv |= option == 'c';
        request->all |= option == 'l';
        if (option != 'a' && option != 'b')
            continue;
        if (!text_to_number(optarg, UINT32_MAX, &run) || run == 0)
            return cli_refuse("compare", "--run-%c takes a number from 1, not '%s'", option,
                              optarg);
        request->sides[option - 'a'].run = run;
    }
    if (argc - optind != 2)
        return cli_refuse("compare", "name two job ids or folders");
    if (request->json && request->csv)
        return cli_refuse("compare", "choose one of --json and --csv");
    return KEEP_GOING;
}

static int show(const struct compare_request *request)
{
    struct error err;
    json_t *comparison = compare_runs(request->sides[0], request->sides[1], &err);

    if (!comparison)
        return cli_fail("%s", err.text);
    if (request->json)
        api_print_json(comparison);
    else if (request->csv)
        csv_print(json_object_get(comparison, "rows"), csv_columns, stdout);
    else
        compare_print(comparison, request->all ? SIZE_MAX : TEXT_ROWS, stdout);
    if (request->csv && !json_is_true(json_object_get(comparison, "comparable")))
        cli_fail("these runs are not comparable; without --csv it says why");
    json_decref(comparison);
    return cli_finish_output();
}

int command_compare(int argc, char **argv)
{
    struct compare_request request = {0};
    int status = parse_arguments(argc, argv, &request);
    json_t *a;
    json_t *b;

    if (status != KEEP_GOING)
        return status;
    a = report_find(&(struct report_request){.command = "compare", .subject = argv[optind]});
    b = a ? report_find(&(struct report_request){.command = "compare", .subject = argv[optind + 1]})
          : NULL;
    request.sides[0].report = a;
    request.sides[1].report = b;
    status = b ? show(&request) : EXIT_FAILURE;
    json_decref(a);
    json_decref(b);
    return status;
}
