/* Finds the report that a command is about: a job's on the server, or a folder's in its file. */
#include <stdio.h>
#include <string.h>

#include "analysis/report/step.h"
#include "cli/cli.h"
#include "cli/job/local.h"
#include "cli/job/report.h"
#include "common/base/clock.h"
#include "common/format/upload.h"

bool report_is_job_id(const char *text)
{
    const char *digits = "0123456789";
    const char *rest = text + strspn(text, digits);

    if (rest > text && rest[0] == '_' && rest[1])
        rest += 1 + strspn(rest + 1, digits);
    return rest > text && !*rest && rest - text < 2 * STEP_NAME_SIZE;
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

int report_kind_of_subject(const struct report_request *request)
{
    if (!request->restart && local_is_run_folder(request->subject))
        return REPORT_OF_FOLDER;
    if (report_is_job_id(request->subject))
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
