/* `siteprof remerge`: staff have a job merged again from its uploads. */
#include <stdlib.h>

#include "analysis/report/page.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/job/array.h"
#include "cli/job/subject.h"
#include "common/base/clock.h"
#include "common/site/answer.h"

#define HTTP_NOT_FOUND 404
#define HTTP_GONE 410

static const struct command_option options[] = {
    {"restart", "N", "an earlier attempt of a requeued job; the first is 0",
     OPTION_INTO(struct subject, restart)},
    {0},
};

static json_t *post(const struct subject *subject, const char *route, long *status,
                    struct error *err)
{
    struct reply reply = {0};
    json_t *outcome = NULL;
    struct api api;

    if (subject_open_route(subject, route, &api, err) == 0
        && api_request(&api, &(struct buffer){.data = ""}, deadline_in(API_PATIENCE_MS), &reply,
                       err)
               == 0) {
        outcome = json_loadb(reply.body.data, reply.body.size, 0, NULL);
        error_set(err, "%s does not answer as siteprofd does", api.config->url);
    }
    *status = reply.status;
    buffer_release(&reply.body);
    api_close(&api);
    return outcome;
}

static void print_job(const struct subject *subject, const json_t *outcome)
{
    long long damaged = answer_count(outcome, "profiles_unreadable");

    printf("Job %s is merged again.\n", subject->name);
    if (damaged > 0)
        printf("%s could not be read.\n", phrase_count(damaged, "node profile").text);
}

static void print_array(const json_t *outcome)
{
    long long left = answer_count(outcome, "tasks_left");

    printf("The server is merging %s of the array again.\n",
           phrase_count(answer_count(outcome, "tasks"), "task").text);
    if (left > 0)
        printf("It leaves out %s whose uploads are deleted.\n", phrase_count(left, "task").text);
}

/* An array's id is also that of its last task, which may have no profile, or no uploads any more.
 */
static bool may_be_array(const struct subject *subject, const json_t *job, long status)
{
    struct job_id id;

    if (!array_may_be_meant(subject) || !job_id_parse(subject->name, &id))
        return false;
    if (!job)
        return status == HTTP_NOT_FOUND || status == HTTP_GONE;
    return answer_count(job, "array_job_id") == strtoll(id.text, NULL, 10);
}

static int merge_again(const struct subject *subject, struct error *err)
{
    long status;
    json_t *job = post(subject, "merges", &status, err);
    json_t *array = NULL;
    bool failed = !job;
    struct error cause;

    if (may_be_array(subject, job, status)) {
        array = post(subject, "array-merges", &status, &cause);
        failed = !array;
        if (failed && (job || status != HTTP_NOT_FOUND))
            *err = cause;
    }
    if (array)
        print_array(array);
    else if (!failed)
        print_job(subject, job);
    json_decref(array);
    json_decref(job);
    return failed ? -1 : 0;
}

static int run_remerge(struct command_line *line)
{
    struct subject subject = {0};
    int status = subject_parse(line, &subject, &subject);
    struct error err;

    if (status != KEEP_GOING)
        return status;
    if (!subject_is_job(&subject) || subject.step.given)
        return command_refuse(line, "name one whole job by its id");
    return merge_again(&subject, &err) < 0 ? cli_fail("%s", err.text) : cli_finish_output();
}

const struct command remerge_command = {
    .name = "remerge",
    .summary = "make a job's report again from its uploads",
    .usage = "JOBID [--restart N]",
    .about = "Has the server merge a job's uploads again, with its present release and rules, and\n"
             "replace the job's report and rows. An array's id stands for all its tasks.\n"
             "It is for staff.",
    .examples = "siteprof remerge 12345\n"
                "siteprof remerge 12345_6 --restart 0",
    .groups = {{.options = options}},
    .run = run_remerge,
};
