/* `siteprof stacks`: where a job's ranks were last seen. */
#include <stdlib.h>

#include "analysis/report/reading.h"
#include "analysis/report/report.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/job/show.h"
#include "cli/job/subject.h"

struct stacks_request {
    struct subject subject;
    bool json;
};

static const struct command_option options[] = {
    {"json", NULL, "print them as JSON", OPTION_INTO(struct stacks_request, json)},
    {0},
};

static bool has_finished(const json_t *run)
{
    const json_t *rows = value_at(run, "stacks");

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

static int show_stacks(const void *data, const json_t *report)
{
    static const char *const keys[] = {"program", "ranks",  "ranks_reported", "ending",
                                       "crash",   "stacks", "stacks_partial", NULL};
    const struct stacks_request *request = data;

    if (request->json)
        return show_fields(value_at(report, "runs"), keys);
    print_text(value_at(report, "runs"));
    return cli_finish_output();
}

static int run_stacks(struct command_line *line)
{
    struct stacks_request request = {0};

    return subject_show(line, &request, &request.subject, show_stacks);
}

const struct command stacks_command = {
    .name = "stacks",
    .summary = "show where the ranks of a hung or crashed job were",
    .usage = "JOBID|DIR [--json] [--run N] [--step STEP] [--restart N]",
    .about = "Prints the latest stacks of a job's ranks as one tree, and the stack of a crash.\n"
             "For a running job they are as old as its last snapshot.",
    .examples = "siteprof stacks 12345\n"
                "siteprof stacks 12345 --step 0 --json",
    .groups = {{.options = options}, SUBJECT_OPTIONS(struct stacks_request)},
    .run = run_stacks,
};
