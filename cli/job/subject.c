#include "cli/job/subject.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/derived.h"
#include "analysis/report/reading.h"
#include "analysis/report/step.h"
#include "cli/cli.h"
#include "cli/job/local.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/format/upload.h"

int subject_take_step(const struct given_option *given)
{
    struct step_choice *step = given->into;

    step->given = true;
    if (step_parse(given->value, &step->id))
        return KEEP_GOING;
    return command_refuse(given->line, "a step is a number, batch or interactive, not '%s'",
                          given->value);
}

static int take_restart(const struct given_option *given)
{
    uint64_t count;

    if (!text_to_number(given->value, UINT32_MAX, &count))
        return command_refuse(given->line, "--restart takes a count, not '%s'", given->value);
    return option_take_text(given);
}

static int take_run(const struct given_option *given)
{
    struct subject *subject = given->into;
    struct given_option as_number = *given;

    subject->run = 0;
    subject->run_id = is_run_id(given->value) ? given->value : NULL;
    as_number.into = &subject->run;
    return subject->run_id ? KEEP_GOING : option_take_positive(&as_number);
}

const struct command_option subject_options[] = {
    {"run", "N", "only this run, by its id or its number; the largest is 1", .take = take_run},
    {"step", "STEP", "only this step: a number, batch or interactive", .take = subject_take_step,
     .field = offsetof(struct subject, step)},
    {"restart", "N", "an earlier attempt of a requeued job; the first is 0", .take = take_restart,
     .field = offsetof(struct subject, restart)},
    {0},
};

bool subject_is_job(const struct subject *subject)
{
    struct job_id id;

    return job_id_parse(subject->name, &id);
}

int subject_require_job(const struct command_line *line, const struct subject *subject)
{
    if (subject_is_job(subject))
        return KEEP_GOING;
    return command_refuse(line, "--at-end and --restart need a job id, not '%s'", subject->name);
}

/* A folder may have a name such as 2.5, which then names no step. */
static int take_step_of_name(const struct command_line *line, struct subject *subject)
{
    struct job_id id;

    if (!job_id_parse(subject->name, &id) || !id.step.given || local_is_run_folder(subject->name))
        return KEEP_GOING;
    if (subject->step.given && subject->step.id != id.step.id)
        return command_refuse(line, "%s and --step name different steps", subject->name);
    subject->step = id.step;
    return KEEP_GOING;
}

static int number_the_run(struct subject *subject)
{
    json_t *report = subject_report(subject);
    struct error err;
    size_t number = 0;
    int result;

    if (!report)
        return EXIT_FAILURE;
    result = report_find_run(report, subject->run_id, &number, &err);
    json_decref(report);
    subject->run = (uint32_t)number;
    return result < 0 ? cli_fail("%s", err.text) : KEEP_GOING;
}

int subject_parse(struct command_line *line, void *request, struct subject *subject)
{
    int status = command_parse(line, request);

    if (status != KEEP_GOING)
        return status;
    if (line->operand_count != 1)
        return command_refuse(line, "name one job id or one folder");
    subject->name = line->operands[0];
    status = take_step_of_name(line, subject);
    if (status != KEEP_GOING)
        return status;
    status = subject->restart ? subject_require_job(line, subject) : KEEP_GOING;
    return status == KEEP_GOING && subject->run_id ? number_the_run(subject) : status;
}

const uint32_t *subject_step(const struct subject *subject)
{
    return subject->step.given ? &subject->step.id : NULL;
}

int subject_open_route(const struct subject *subject, const char *route, struct api *api,
                       struct error *err)
{
    char path[64];
    char step[STEP_NAME_SIZE];
    struct job_id id;

    job_id_parse(subject->name, &id);
    if (subject->step.given)
        id.step = subject->step;
    snprintf(path, sizeof path, "/api/v1/%s/%s", route, id.text);
    if (api_open(api, path, err) < 0
        || api_add_parameter(api, "restart", subject->restart, err) < 0)
        return -1;
    return api_add_parameter(api, "step", id.step.given ? step_format(id.step.id, step) : NULL,
                             err);
}

int subject_kind(const struct subject *subject)
{
    if (!subject->restart && local_is_run_folder(subject->name))
        return SUBJECT_FOLDER;
    if (subject_is_job(subject))
        return SUBJECT_JOB;
    cli_fail(
        "'%s' is neither a job id (12345, 12345_6) nor a folder with a readable " RUN_FOLDER_UPLOAD,
        subject->name);
    return -1;
}

json_t *subject_fetch_report(const struct subject *subject, long *status, struct error *err)
{
    struct api api;
    json_t *report = NULL;

    if (subject_open_route(subject, "jobs", &api, err) == 0)
        report = api_get(&api, "runs", deadline_in(API_PATIENCE_MS), err);
    *status = api.status;
    api_close(&api);
    return report;
}

/* The run with that number becomes the first, and the others go. */
static int renumber(json_t *object, const char *key, uint32_t number)
{
    if (!value_at(object, key))
        return 0;
    return json_object_set_new(object, key,
                               count_at(object, key) == number ? json_integer(1) : json_null());
}

static int renumber_references(json_t *report, uint32_t number)
{
    json_t *findings = value_at(report, "findings");
    int result = renumber(value_at(report, "job"), "worst_run", number);
    json_t *step;
    size_t i;

    result |= renumber(value_at(report, "job"), "troubled_run", number);
    json_array_foreach(value_at(report, "steps"), i, step)
        result |= renumber(step, "run", number);
    for (i = json_array_size(findings); i-- > 0;) {
        if (count_at(json_array_get(findings, i), "run") == number)
            result |= renumber(json_array_get(findings, i), "run", number);
        else
            result |= json_array_remove(findings, i);
    }
    return result;
}

static int keep_only_run(json_t *report, uint32_t number, struct error *err)
{
    json_t *runs = value_at(report, "runs");

    if (number > json_array_size(runs))
        return error_set(err, "there is no run %u: the report has %zu", number,
                         json_array_size(runs));
    if (json_object_set_new(report, "runs", json_pack("[O]", json_array_get(runs, number - 1))) < 0
        || json_object_set_new(report, "runs_omitted",
                               json_pack("{s:i, s:f}", "count", 0, "cpu_s", 0.0))
               < 0
        || renumber_references(report, number) < 0)
        return error_set(err, "out of memory for a report");
    return 0;
}

json_t *subject_report(const struct subject *subject)
{
    int kind = subject_kind(subject);
    struct error err;
    json_t *report;
    long status;

    if (kind < 0)
        return NULL;
    if (kind == SUBJECT_FOLDER)
        report = local_report_of_folder(subject->name, subject_step(subject), &err);
    else
        report = subject_fetch_report(subject, &status, &err);
    if (report && (!subject->run || keep_only_run(report, subject->run, &err) == 0))
        return report;
    json_decref(report);
    cli_fail("%s", err.text);
    return NULL;
}

int subject_show(struct command_line *line, void *request, struct subject *subject,
                 int (*show)(const void *request, const json_t *report))
{
    int status = subject_parse(line, request, subject);
    json_t *report;

    if (status != KEEP_GOING)
        return status;
    report = subject_report(subject);
    status = report ? show(request, report) : EXIT_FAILURE;
    json_decref(report);
    return status;
}
