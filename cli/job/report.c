/* `siteprof report`: prints a report, or parts of it. */
#include "cli/job/report.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/report.h"
#include "cli/cli.h"
#include "cli/job/local.h"

static const char help[] =
    "Usage: siteprof report JOBID|DIR [--json|--html] [--all] [TABLE...] [--run N]\n\n"
    "Prints the report of a job (12345, or 12345_6 in a job array), or of a folder\n"
    "that `siteprof run -o DIR` wrote.\n\n"
    "  --json           print it as JSON\n"
    "  --html           print the job's page as one file, to mail or to attach\n"
    "  --all            show every run, function, rank and table, not only 60 "
    "lines\n" REPORT_SUBJECT_HELP "\n"
    "Tables, of the largest run, in place of the report:\n"
    "  --callers[=NAME] callers and callees of the top functions, or of those named\n"
    "  --mpi            MPI calls by caller\n"
    "  --messages       MPI calls' counts, bytes and sizes, and who sent to whom (mode full)\n"
    "  --files          I/O by file (mode full)\n"
    "  --threads        threads and OpenMP regions\n"
    "  --regions        the regions that the program named\n"
    "  --lines          source lines, with what was inlined\n"
    "  --ranks          each rank's memory, I/O, counters and CPUs\n"
    "  --nodes          each node's memory, its limit, and power\n"
    "  --timeline       how the run changed over time\n\n"
    "At the end of a job, Slurm's plugin adds:\n"
    "  --at-end MS      wait so many milliseconds at most for the report to be complete\n"
    "  --expect STEP    and for this step to have ended\n"
    "  --local-uploads  if the server has nothing, use the uploads on stdin\n"
    "  --offline        do not ask the server\n"
    "\nExamples:\n"
    "  siteprof report 12345\n"
    "  siteprof report 12345 --callers=MPI_Wait\n"
    "  siteprof report 12345 --html >job.html\n"
    "  siteprof report prof --json\n";

static const struct option report_options[] = {
    REPORT_SUBJECT_OPTIONS,
    {"json", no_argument, NULL, 'j'},
    {"html", no_argument, NULL, 'H'},
    {"all", no_argument, NULL, 'a'},
    {"at-end", required_argument, NULL, 'e'},
    {"expect", required_argument, NULL, 'x'},
    {"local-uploads", no_argument, NULL, 'l'},
    {"offline", no_argument, NULL, 'O'},
    {0},
};

int report_show(const struct report_request *request, const json_t *report, const char *note)
{
    if (request->json)
        api_print_json(report);
    else
        report_print(
            report,
            &(struct report_options){request->all, note, request->tables, request->function},
            stdout);
    return cli_finish_output();
}

int report_print_fields(const json_t *runs, const char *const keys[])
{
    json_t *answer = json_pack("{s:[]}", "runs");
    const json_t *run;
    int failed = answer ? 0 : -1;
    size_t i;

    json_array_foreach(runs, i, run) {
        json_t *fields = json_object();

        for (const char *const *key = keys; *key; key++)
            failed |= json_object_set(fields, *key, json_object_get(run, *key) ?: json_null());
        failed |= json_array_append_new(json_object_get(answer, "runs"), fields);
    }
    if (!failed)
        api_print_json(answer);
    json_decref(answer);
    return failed ? cli_fail("out of memory for a report") : cli_finish_output();
}

int command_report(int argc, char **argv)
{
    struct report_request request = {.command = "report", .help = help, .subject = ""};
    struct option options[REPORT_TABLES_MAX + sizeof report_options / sizeof *report_options];
    size_t count = 0;
    json_t *report;
    int status;

    for (const struct report_table *table; (table = report_table_at(count)); count++)
        options[count] =
            (struct option){table->flag, table->value ? optional_argument : no_argument, NULL,
                            REPORT_TABLE_OPTION | 1 << count};
    memcpy(options + count, report_options, sizeof report_options);
    status = report_parse_arguments(argc, argv, options, &request);
    if (status != KEEP_GOING)
        return status;
    if (request.at_end)
        return report_at_end(&request);
    report = report_find(&request);
    if (!report)
        return EXIT_FAILURE;
    status =
        request.html ? report_print_html(&request, report) : report_show(&request, report, NULL);
    json_decref(report);
    return status;
}

int report_print_folder(const char *folder, FILE *out, struct error *err)
{
    json_t *report = local_report_of_folder(folder, NULL, err);

    if (!report)
        return -1;
    report_print(report, NULL, out);
    json_decref(report);
    return 0;
}
