/* `siteprof remerge`: staff have a job merged again from its uploads. */
#include <stdlib.h>

#include "analysis/report/page.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/job/subject.h"
#include "common/base/clock.h"
#include "common/site/answer.h"

static const struct command_option options[] = {
    {"restart", "N", "an earlier attempt of a requeued job; the first is 0",
     OPTION_INTO(struct subject, restart)},
    {0},
};

static json_t *post(const struct subject *subject, struct error *err)
{
    struct reply reply = {0};
    json_t *outcome = NULL;
    struct api api;

    if (subject_open_route(subject, "merges", &api, err) == 0
        && api_request(&api, &(struct buffer){.data = ""}, deadline_in(API_PATIENCE_MS), &reply,
                       err)
               == 0) {
        outcome = json_loadb(reply.body.data, reply.body.size, 0, NULL);
        error_set(err, "%s does not answer as siteprofd does", api.config->url);
    }
    buffer_release(&reply.body);
    api_close(&api);
    return outcome;
}

/* An array's id is that of one of its tasks. */
static void print_outcome(const struct subject *subject, const json_t *outcome)
{
    long long damaged = answer_count(outcome, "profiles_unreadable");

    if (answer_count(outcome, "array_job_id") > 0)
        printf("Job %lld_%lld is merged again, and no other task of its array.\n",
               answer_count(outcome, "array_job_id"), answer_count(outcome, "array_task_id"));
    else
        printf("Job %s is merged again.\n", subject->name);
    if (damaged > 0)
        printf("%s could not be read.\n", phrase_count(damaged, "node profile").text);
}

static int run_remerge(struct command_line *line)
{
    struct subject subject = {0};
    int status = subject_parse(line, &subject, &subject);
    struct error err;
    json_t *outcome;

    if (status != KEEP_GOING)
        return status;
    if (!subject_is_job(&subject) || subject.step.given)
        return command_refuse(line, "name one whole job by its id");
    outcome = post(&subject, &err);
    if (!outcome)
        return cli_fail("%s", err.text);
    print_outcome(&subject, outcome);
    json_decref(outcome);
    return cli_finish_output();
}

const struct command remerge_command = {
    .name = "remerge",
    .summary = "make a job's report again from its uploads",
    .usage = "JOBID [--restart N]",
    .about = "Has the server merge a job's uploads again, with its present release and rules, and\n"
             "replace the job's report and rows. It is for staff.",
    .examples = "siteprof remerge 12345\n"
                "siteprof remerge 12345_6 --restart 0",
    .groups = {{.options = options}},
    .run = run_remerge,
};
