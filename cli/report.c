/* `siteprof report`: a job's report from the server, or a folder's from its file. */
#include "cli/report.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/local.h"
#include "common/clock.h"
#include "common/report/report.h"
#include "common/report/step.h"
#include "common/text.h"
#include "common/upload.h"

#define AT_END_MAX_MS 3600000

#define TABLE_OPTION 0x1000 /* beside the table's bit */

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
    {"callers", optional_argument, NULL, TABLE_OPTION | REPORT_CALLERS},
    {"mpi", no_argument, NULL, TABLE_OPTION | REPORT_MPI},
    {"threads", no_argument, NULL, TABLE_OPTION | REPORT_THREADS},
    {"messages", no_argument, NULL, TABLE_OPTION | REPORT_MESSAGES},
    {"files", no_argument, NULL, TABLE_OPTION | REPORT_FILES},
    {"regions", no_argument, NULL, TABLE_OPTION | REPORT_REGIONS},
    {"lines", no_argument, NULL, TABLE_OPTION | REPORT_LINES},
    {"ranks", no_argument, NULL, TABLE_OPTION | REPORT_RANKS},
    {"nodes", no_argument, NULL, TABLE_OPTION | REPORT_NODES},
    {"timeline", no_argument, NULL, TABLE_OPTION | REPORT_TIMELINE},
    {"at-end", required_argument, NULL, 'e'},
    {"expect", required_argument, NULL, 'x'},
    {"local-uploads", no_argument, NULL, 'l'},
    {"offline", no_argument, NULL, 'O'},
    {0},
};

static int take_step(const char *command, const char *text, bool *given, uint32_t *step)
{
    *given = true;
    if (step_parse(text, step))
        return KEEP_GOING;
    return cli_refuse(command, "a step is a number, batch or interactive, not '%s'", text);
}

static int take_number(int option, struct report_request *request)
{
    uint64_t number = 0;
    bool valid = text_to_number(optarg, option == 'e' ? AT_END_MAX_MS : UINT32_MAX, &number);

    if (option == 'r') {
        request->restart = optarg;
        return valid ? KEEP_GOING
                     : cli_refuse(request->command, "--restart takes a count, not '%s'", optarg);
    }
    if (option == 'n') {
        request->run = (uint32_t)number;
        return number
                   ? KEEP_GOING
                   : cli_refuse(request->command, "--run takes a number from 1, not '%s'", optarg);
    }
    if (!valid)
        return cli_refuse("report", "--at-end takes 0 to %d milliseconds, not '%s'", AT_END_MAX_MS,
                          optarg);
    request->at_end = true;
    request->deadline = deadline_in((int64_t)number);
    return KEEP_GOING;
}

/* Returns KEEP_GOING or an exit status. */
static int take_option(int option, char **argv, struct report_request *request)
{
    if (option & TABLE_OPTION) {
        request->tables |= option & ~TABLE_OPTION;
        request->function = optarg ? optarg : request->function;
        return KEEP_GOING;
    }
    switch (option) {
    case 'j':
        request->json = true;
        return KEEP_GOING;
    case 'H':
        request->html = true;
        return KEEP_GOING;
    case 'a':
        request->all = true;
        return KEEP_GOING;
    case 'l':
        request->local_uploads = true;
        return KEEP_GOING;
    case 'O':
        request->offline = true;
        return KEEP_GOING;
    case 's':
        return take_step(request->command, optarg, &request->one_step, &request->step);
    case 'x':
        return take_step(request->command, optarg, &request->expects_step, &request->expected_step);
    case 'r':
    case 'n':
    case 'e':
        return take_number(option, request);
    case 'S':
        request->source = optarg;
        return KEEP_GOING;
    case 'f':
        request->format = optarg;
        return KEEP_GOING;
    case 'o':
        request->output = optarg;
        return KEEP_GOING;
    case 'W':
        request->node_list = optarg;
        return KEEP_GOING;
    case 'P':
        request->ranks_per_node = optarg;
        return KEEP_GOING;
    case 'h':
        fputs(request->help, stdout);
        return cli_finish_output();
    default:
        return cli_refuse_option(option, argv);
    }
}

/* "123" or "123_4". */
static bool is_job_id(const char *text)
{
    const char *digits = "0123456789";
    const char *rest = text + strspn(text, digits);

    if (rest > text && rest[0] == '_' && rest[1])
        rest += 1 + strspn(rest + 1, digits);
    return rest > text && !*rest && rest - text < 2 * STEP_NAME_SIZE;
}

static bool has_output_option(const struct option *options)
{
    while (options->name && options->val != 'o')
        options++;
    return options->name != NULL;
}

int report_parse_arguments(int argc, char **argv, const struct option *options,
                           struct report_request *request)
{
    const char *letters = has_output_option(options) ? ":ho:" : ":h";
    int option;

    while ((option = getopt_long(argc, argv, letters, options, NULL)) != -1) {
        int status = take_option(option, argv, request);

        if (status != KEEP_GOING)
            return status;
    }
    if (argc - optind != 1)
        return cli_refuse(request->command, "name one job id or one folder");
    request->subject = argv[optind];
    if (!request->at_end && (request->local_uploads || request->offline || request->expects_step))
        return cli_refuse("report", "--expect, --local-uploads and --offline need --at-end");
    if (request->html && (request->json || request->tables || request->at_end))
        return cli_refuse("report", "--html goes with neither --json, a table nor --at-end");
    if (request->html && isatty(STDOUT_FILENO))
        return cli_refuse("report", "send --html to a file, as with >job.html");
    if (request->offline && !request->local_uploads)
        return cli_refuse("report", "--offline needs --local-uploads");
    if ((request->at_end || request->restart) && !is_job_id(request->subject))
        return cli_refuse(request->command, "--at-end and --restart need a job id, not '%s'",
                          request->subject);
    return KEEP_GOING;
}

int report_open_route(const struct report_request *request, const char *route, struct api *api,
                      struct error *err)
{
    char path[64];
    char step[STEP_NAME_SIZE];

    snprintf(path, sizeof path, "/api/v1/%s/%s", route, request->subject);
    if (api_open(api, path, err) < 0
        || api_add_parameter(api, "restart", request->restart, err) < 0)
        return -1;
    return api_add_parameter(api, "step",
                             request->one_step ? step_format(request->step, step) : NULL, err);
}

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

int report_kind_of_subject(const struct report_request *request)
{
    if (!request->restart && local_is_run_folder(request->subject))
        return REPORT_OF_FOLDER;
    if (is_job_id(request->subject))
        return REPORT_OF_JOB;
    cli_fail(
        "'%s' is neither a job id (12345, 12345_6) nor a folder with a readable " RUN_FOLDER_UPLOAD,
        request->subject);
    return -1;
}

static json_t *fetch_report(const struct report_request *request, struct error *err)
{
    struct api api;
    json_t *report = NULL;

    if (report_open_route(request, "jobs", &api, err) == 0)
        report = api_get(&api, "runs", deadline_in(API_PATIENCE_MS), err);
    api_close(&api);
    return report;
}

static int keep_only_run(json_t *report, uint32_t number, struct error *err)
{
    json_t *runs = json_object_get(report, "runs");

    if (number > json_array_size(runs))
        return error_set(err, "there is no run %u: the report has %zu", number,
                         json_array_size(runs));
    if (json_object_set_new(report, "runs", json_pack("[O]", json_array_get(runs, number - 1))) < 0
        || json_object_set_new(report, "runs_omitted",
                               json_pack("{s:i, s:f}", "count", 0, "cpu_s", 0.0))
               < 0)
        return error_set(err, "out of memory for a report");
    return 0;
}

json_t *report_find(const struct report_request *request)
{
    int kind = report_kind_of_subject(request);
    struct error err;
    json_t *report;

    if (kind < 0)
        return NULL;
    if (kind == REPORT_OF_FOLDER)
        report = local_report_of_folder(request->subject, request->one_step ? &request->step : NULL,
                                        &err);
    else
        report = fetch_report(request, &err);
    if (report && (!request->run || keep_only_run(report, request->run, &err) == 0))
        return report;
    json_decref(report);
    cli_fail("%s", err.text);
    return NULL;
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
    int status = report_parse_arguments(argc, argv, report_options, &request);
    json_t *report;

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
