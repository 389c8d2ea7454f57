#include "cli/job/array.h"

#include <stdlib.h>

#include "analysis/report/reading.h"
#include "cli/cli.h"
#include "cli/job/array_text.h"
#include "cli/job/local.h"
#include "cli/job/show.h"
#include "common/base/clock.h"

#define HTTP_NOT_FOUND 404

bool array_may_be_meant(const struct subject *subject)
{
    struct job_id id;

    return job_id_parse(subject->name, &id) && !strchr(id.text, '_') && !subject->step.given
           && !subject->restart && !subject->run && !local_is_run_folder(subject->name);
}

static bool has_arrays_id(const json_t *report)
{
    const json_t *job = value_at(report, "job");

    return count_at(job, "array_job_id") != 0
           && count_at(job, "array_job_id") == count_at(job, "id");
}

/* Leaves `*array` NULL if the server knows none. */
static int fetch_array(const struct subject *subject, json_t **array, struct error *err)
{
    struct error cause;
    struct api api;

    if (subject_open_route(subject, "arrays", &api, &cause) == 0)
        *array = api_get(&api, "outliers", deadline_in(API_PATIENCE_MS), &cause);
    api_close(&api);
    return *array || api.status == HTTP_NOT_FOUND ? 0 : error_set(err, "%s", cause.text);
}

/* `report` may be NULL. */
static int show_array(json_t *array, json_t *report, bool as_json)
{
    json_t *answer;

    if (!as_json) {
        array_print(array, stdout);
        return cli_finish_output();
    }
    answer = report ? json_incref(report) : json_object();
    if (json_object_set(answer, "array", array) < 0) {
        json_decref(answer);
        return cli_fail("out of memory for a report");
    }
    api_print_json(answer);
    json_decref(answer);
    return cli_finish_output();
}

/* The task that has the array's id starts last, so it may have no profile yet. */
int array_report_or_job(const struct subject *subject, bool as_json,
                        const struct report_options *options)
{
    struct error err;
    long http_status;
    json_t *report = subject_fetch_report(subject, &http_status, &err);
    bool may_be_array = report ? has_arrays_id(report) : http_status == HTTP_NOT_FOUND;
    json_t *array = NULL;
    bool failed = may_be_array && fetch_array(subject, &array, &err) < 0;
    int status;

    if (array)
        status = show_array(array, report, as_json);
    else if (report && !failed)
        status = show_report(report, as_json, options);
    else
        status = cli_fail("%s", err.text);
    json_decref(array);
    json_decref(report);
    return status;
}
