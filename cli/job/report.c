/* `siteprof report`: prints a report, or parts of it. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/job/array.h"
#include "cli/job/report_at_end.h"
#include "cli/job/report_html.h"
#include "cli/job/show.h"
#include "common/base/clock.h"
#include "common/base/text.h"

#define AT_END_MAX_MS 3600000

static int take_table(const struct given_option *given)
{
    struct report_request *request = given->into;
    size_t index = 0;

    while (strcmp(report_table_at(index)->flag, given->option->name) != 0)
        index++;
    request->text.tables |= 1U << index;
    if (given->value)
        request->text.function = given->value;
    return KEEP_GOING;
}

static struct command_option table_option_at(size_t index)
{
    const struct report_table *table = report_table_at(index);

    if (!table)
        return (struct command_option){0};
    return (struct command_option){table->flag, table->value, table->help, take_table,
                                   .value_is_optional = true};
}

static int take_at_end(const struct given_option *given)
{
    struct report_request *request = given->into;
    uint64_t wait_ms;

    if (!text_to_number(given->value, AT_END_MAX_MS, &wait_ms))
        return command_refuse(given->line, "--at-end takes 0 to %d milliseconds, not '%s'",
                              AT_END_MAX_MS, given->value);
    request->at_end = true;
    request->deadline = deadline_in((int64_t)wait_ms);
    return KEEP_GOING;
}

static const struct command_option options[] = {
    {"json", NULL, "print it as JSON", OPTION_INTO(struct report_request, json)},
    {"html", NULL, "print the job's page as one file, to mail or to attach",
     OPTION_INTO(struct report_request, html)},
    {"all", NULL, "show every run, function, rank and table, not only 60 lines",
     OPTION_INTO(struct report_request, text.all)},
    {0},
};

static const struct command_option at_end_options[] = {
    {"at-end", "MS", "wait so many milliseconds at most for the report to be complete",
     .take = take_at_end},
    {"expect", "STEP", "and for this step to have ended", .take = subject_take_step,
     .field = offsetof(struct report_request, expected)},
    {"known-state", "STATE", "the job's state, as Slurm has just told it",
     OPTION_INTO(struct report_request, known_state)},
    {"local-uploads", NULL, "if the server has nothing, use the uploads on stdin",
     OPTION_INTO(struct report_request, local_uploads)},
    {"offline", NULL, "do not ask the server", OPTION_INTO(struct report_request, offline)},
    {0},
};

/* Returns KEEP_GOING or an exit status. */
static int parse_arguments(struct command_line *line, struct report_request *request)
{
    int status = subject_parse(line, request, &request->subject);

    if (status != KEEP_GOING)
        return status;
    if (!request->at_end && (request->local_uploads || request->offline || request->expected.given))
        return command_refuse(line, "--expect, --local-uploads and --offline need --at-end");
    if (!request->at_end && request->known_state)
        return command_refuse(line, "--known-state needs --at-end");
    if (request->html && (request->json || request->text.tables || request->at_end))
        return command_refuse(line, "--html goes with neither --json, a table nor --at-end");
    if (request->html && isatty(STDOUT_FILENO))
        return command_refuse(line, "send --html to a file, as with >job.html");
    if (request->offline && !request->local_uploads)
        return command_refuse(line, "--offline needs --local-uploads");
    return request->at_end ? subject_require_job(line, &request->subject) : KEEP_GOING;
}

static int run_report(struct command_line *line)
{
    struct report_request request = {0};
    int status = parse_arguments(line, &request);
    json_t *report;

    if (status != KEEP_GOING)
        return status;
    if (request.at_end)
        return report_at_end(&request);
    if (array_may_be_meant(&request.subject) && !request.html && !request.text.tables
        && !request.text.all)
        return array_report_or_job(&request.subject, request.json, &request.text);
    report = subject_report(&request.subject);
    if (!report)
        return EXIT_FAILURE;
    if (request.html)
        status = report_print_html(&request.subject, report);
    else
        status = show_report(report, request.json, &request.text);
    json_decref(report);
    return status;
}

const struct command report_command = {
    .name = "report",
    .summary = "print the report of a job, or of a folder that `run` wrote",
    .usage = "JOBID|DIR [--json|--html] [--all] [TABLE...] [--run N]",
    .about = "Prints the report of a job, or of a folder that `siteprof run -o DIR` wrote.\n"
             "Ids are as Slurm prints them: 12345, 12345.0, 12345_6.batch or 12345+1. An\n"
             "array's own id gives one report over its tasks.",
    .examples = "siteprof report 12345\n"
                "siteprof report 12345 --callers=MPI_Wait\n"
                "siteprof report 12345 --html >job.html\n"
                "siteprof report prof --json",
    .groups = {{.options = options},
               SUBJECT_OPTIONS(struct report_request),
               {.heading = "Tables, of the largest run, in place of the report:",
                .option_at = table_option_at},
               {.heading = "At the end of a job, Slurm's plugin adds:", .options = at_end_options}},
    .run = run_report,
};
