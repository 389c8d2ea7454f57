/* `siteprof stacks`: where a job's ranks were last seen. */
#include <getopt.h>
#include <stdlib.h>

#include "analysis/report/reading.h"
#include "analysis/report/report.h"
#include "cli/cli.h"
#include "cli/job/report.h"

static const char help[] =
    "Usage: siteprof stacks JOBID|DIR [--json] [--run N] [--step STEP] [--restart N]\n\n"
    "Prints the latest stacks of a job's ranks as one tree, and the stack of a crash.\n"
    "For a running job they are as old as its last snapshot.\n\n"
    "  --json           print them as JSON\n" REPORT_SUBJECT_HELP "\nExamples:\n"
    "  siteprof stacks 12345\n"
    "  siteprof stacks 12345 --step 0 --json\n";

static bool has_finished(const json_t *run)
{
    const json_t *rows = json_object_get(run, "stacks");

    return json_array_size(rows) == 1
           && text_at_is(json_array_get(rows, 0), "function", "[finished]");
}

static void print_text(const json_t *runs)
{
    const json_t *run;
    size_t shown = 0;
    size_t i;

    json_array_foreach(runs, i, run) {
        if (has_finished(run))
            continue;
        if (shown++ > 0)
            putchar('\n');
        report_print_stacks(run, stdout);
    }
    if (shown == 0)
        puts("There are no stacks to show: every rank finished.");
}

static int print_json(const json_t *runs)
{
    static const char *const keys[] = {"program", "ranks",  "ranks_reported", "ending",
                                       "crash",   "stacks", "stacks_partial", NULL};

    return report_print_fields(runs, keys);
}

int command_stacks(int argc, char **argv)
{
    static const struct option options[] = {
        REPORT_SUBJECT_OPTIONS, {"json", no_argument, NULL, 'j'}, {0}};
    struct report_request request = {.command = "stacks", .help = help};
    int status = report_parse_arguments(argc, argv, options, &request);
    json_t *report;

    if (status != KEEP_GOING)
        return status;
    report = report_find(&request);
    if (!report)
        return EXIT_FAILURE;
    if (request.json) {
        status = print_json(json_object_get(report, "runs"));
    } else {
        print_text(json_object_get(report, "runs"));
        status = cli_finish_output();
    }
    json_decref(report);
    return status;
}
