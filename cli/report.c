/* `siteprof report`: a job's report from the server, or a folder's from its file. */
#include "cli/report.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/local.h"
#include "common/clock.h"
#include "common/report/report.h"
#include "common/report/step.h"
#include "common/text.h"
#include "common/upload.h"

#define AT_END_MAX_MS 3600000

static const char help[] =
    "Usage: siteprof report JOBID|DIR [--json] [--all] [--step STEP] [--restart N]\n\n"
    "Prints the report of a job (12345, or 12345_6 in a job array), or of a folder\n"
    "that `siteprof run -o DIR` wrote.\n\n"
    "  --json           print it as JSON\n"
    "  --all            show every run, function and rank, not only the first 60 lines\n"
    "  --step STEP      only this step: a number, batch or interactive\n"
    "  --restart N      an earlier attempt of a requeued job; the first is 0\n\n"
    "At the end of a job, Slurm's plugin adds:\n"
    "  --at-end MS      wait so many milliseconds at most for the report to be complete\n"
    "  --expect STEP    and for this step to have ended\n"
    "  --local-uploads  if the server has nothing, use the uploads on stdin\n"
    "  --offline        do not ask the server\n";

static const struct option options[] = {
    {"json", no_argument, NULL, 'j'},          {"all", no_argument, NULL, 'a'},
    {"step", required_argument, NULL, 's'},    {"restart", required_argument, NULL, 'r'},
    {"at-end", required_argument, NULL, 'e'},  {"expect", required_argument, NULL, 'x'},
    {"local-uploads", no_argument, NULL, 'l'}, {"offline", no_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},          {0},
};

static int take_step(const char *text, bool *given, uint32_t *step)
{
    *given = true;
    if (step_parse(text, step))
        return KEEP_GOING;
    return cli_refuse("report", "a step is a number, batch or interactive, not '%s'", text);
}

/* Returns KEEP_GOING or an exit status. */
static int take_option(int option, char **argv, struct report_request *request)
{
    uint64_t number;

    switch (option) {
    case 'j':
        request->json = true;
        return KEEP_GOING;
    case 'a':
        request->all = true;
        return KEEP_GOING;
    case 'l':
        request->local_uploads = true;
        return KEEP_GOING;
    case 'o':
        request->offline = true;
        return KEEP_GOING;
    case 's':
        return take_step(optarg, &request->one_step, &request->step);
    case 'x':
        return take_step(optarg, &request->expects_step, &request->expected_step);
    case 'r':
        request->restart = optarg;
        if (!text_to_number(optarg, UINT32_MAX, &number))
            return cli_refuse("report", "--restart takes a count, not '%s'", optarg);
        return KEEP_GOING;
    case 'e':
        if (!text_to_number(optarg, AT_END_MAX_MS, &number))
            return cli_refuse("report", "--at-end takes 0 to %d milliseconds, not '%s'",
                              AT_END_MAX_MS, optarg);
        request->at_end = true;
        request->deadline = deadline_in((int64_t)number);
        return KEEP_GOING;
    case 'h':
        fputs(help, stdout);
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

static int parse_arguments(int argc, char **argv, struct report_request *request)
{
    int option;

    while ((option = getopt_long(argc, argv, ":h", options, NULL)) != -1) {
        int status = take_option(option, argv, request);

        if (status != KEEP_GOING)
            return status;
    }
    if (argc - optind != 1)
        return cli_refuse("report", "name one job id or one folder");
    request->subject = argv[optind];
    if (!request->at_end && (request->local_uploads || request->offline || request->expects_step))
        return cli_refuse("report", "--expect, --local-uploads and --offline need --at-end");
    if (request->offline && !request->local_uploads)
        return cli_refuse("report", "--offline needs --local-uploads");
    if ((request->at_end || request->restart) && !is_job_id(request->subject))
        return cli_refuse("report", "--at-end and --restart need a job id, not '%s'",
                          request->subject);
    return KEEP_GOING;
}

int report_open_api(const struct report_request *request, struct api *api, struct error *err)
{
    char path[64];
    char step[STEP_NAME_SIZE];

    snprintf(path, sizeof path, "/api/v1/jobs/%s", request->subject);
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
        report_print(report, &(struct report_options){request->all, note}, stdout);
    return cli_finish_output();
}

static json_t *find_report(const struct report_request *request, struct error *err)
{
    struct api api;
    json_t *report = NULL;

    if (!request->restart && local_is_run_folder(request->subject))
        return local_report_of_folder(request->subject, request->one_step ? &request->step : NULL,
                                      err);
    if (!is_job_id(request->subject)) {
        error_set(err,
                  "'%s' is neither a job id (12345, 12345_6) nor a folder with a "
                  "readable " RUN_FOLDER_UPLOAD,
                  request->subject);
        return NULL;
    }
    if (report_open_api(request, &api, err) == 0)
        report = api_get(&api, "runs", deadline_in(API_PATIENCE_MS), err);
    api_close(&api);
    return report;
}

int command_report(int argc, char **argv)
{
    struct report_request request = {.subject = ""};
    struct error err;
    json_t *report;
    int status = parse_arguments(argc, argv, &request);

    if (status != KEEP_GOING)
        return status;
    if (request.at_end)
        return report_at_end(&request);
    report = find_report(&request, &err);
    if (!report)
        return cli_fail("%s", err.text);
    status = report_show(&request, report, NULL);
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
