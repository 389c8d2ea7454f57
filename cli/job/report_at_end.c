#include "cli/job/report_at_end.h"

#include <poll.h>
#include <stdlib.h>

#include "analysis/report/page.h"
#include "analysis/report/reading.h"
#include "analysis/report/step.h"
#include "cli/cli.h"
#include "cli/job/local.h"
#include "cli/job/show.h"
#include "common/base/clock.h"
#include "common/format/upload.h"

#define FIRST_PAUSE_MS 20
#define LONGEST_PAUSE_MS 500
#define LAST_REQUEST_MS 100 /* is kept back from the pauses, for one more try */

/* A node that runs many short steps only spools them, and sends them once the job has left it. */
#define MANY_STEPS 16

static const json_t *find_step(const json_t *report, uint32_t step_id)
{
    const json_t *step;
    size_t i;

    json_array_foreach(value_at(report, "steps"), i, step) {
        if (count_at(step, "id") == step_id)
            return step;
    }
    return NULL;
}

static bool lacks_expected_step(const struct report_request *request, const json_t *report)
{
    return request->expected.given && !find_step(report, request->expected.id);
}

/* Ranks on a node that could not profile will never come. */
static bool will_stay_partial(const json_t *report)
{
    const json_t *step;
    size_t i;

    json_array_foreach(value_at(report, "steps"), i, step) {
        if (count_at(step, "nodes_final") < count_at(step, "nodes"))
            return false;
    }
    return count_at(value_at(report, "quality"), "profiles_failed") > 0;
}

/* In a complete report every step that is listed has ended. */
static bool is_settled(const struct report_request *request, const json_t *report)
{
    return (flag_at(report, "complete") || will_stay_partial(report))
           && !lacks_expected_step(request, report);
}

/* With no answer at all the server is down or the time is up; a refusal will not change. */
static bool may_improve(long status)
{
    return status == 200 || status == 404 || status == 429 || status >= 500;
}

/* Returns false if the time would not do for another request. */
static bool pause_before_retry(const struct api *api, int pause_ms, int64_t deadline)
{
    int room_ms = deadline_left_ms(deadline) - LAST_REQUEST_MS;
    int asked_ms = (int)api->retry_after_s * 1000;

    if (room_ms <= asked_ms)
        return false;
    if (pause_ms < asked_ms)
        pause_ms = asked_ms;
    poll(NULL, 0, pause_ms < room_ms ? pause_ms : room_ms);
    return true;
}

/* Returns the latest report that the server gave, or NULL. */
static json_t *await_report(const struct report_request *request, struct error *err)
{
    struct api api;
    json_t *latest = NULL;
    int pause_ms = FIRST_PAUSE_MS;
    bool again = subject_open_route(&request->subject, "jobs", &api, err) == 0;

    while (again) {
        json_t *report = api_get(&api, "runs", request->deadline, err);

        if (report) {
            json_decref(latest);
            latest = report;
        }
        again = !is_settled(request, latest) && may_improve(api.status)
                && pause_before_retry(&api, pause_ms, request->deadline);
        pause_ms = 2 * pause_ms < LONGEST_PAUSE_MS ? 2 * pause_ms : LONGEST_PAUSE_MS;
    }
    api_close(&api);
    return latest;
}

static int show_partial(const struct report_request *request, json_t *report, const char *reason)
{
    struct phrase note = phrase("%s`siteprof report %s", reason, request->subject.name);
    struct report_options text = request->text;
    char step[STEP_NAME_SIZE];

    if (request->subject.step.given)
        phrase_add(&note, " --step %s", step_format(request->subject.step.id, step));
    phrase_add(&note, "` will show what arrives later.");
    json_object_set_new(report, "complete", json_false());
    text.note = note.text;
    return show_report(report, request->json, &text);
}

/* Slurm numbers a job's steps from 0, so those that are missing before the last leave gaps. */
static long long count_gaps(const json_t *report)
{
    long long last = -1;
    long long numbered = 0;
    const json_t *step;
    size_t i;

    json_array_foreach(value_at(report, "steps"), i, step) {
        if (count_at(step, "id") < STEP_INTERACTIVE) {
            last = count_at(step, "id") > last ? count_at(step, "id") : last;
            numbered++;
        }
    }
    return last < MANY_STEPS ? 0 : last + 1 - numbered;
}

static int show_served(const struct report_request *request, json_t *report)
{
    const json_t *quality = value_at(report, "quality");
    long long gaps = request->subject.step.given ? 0 : count_gaps(report);
    char step[STEP_NAME_SIZE];

    if (count_at(quality, "profiles_failed") > 0 && json_array_size(value_at(report, "runs")) == 0)
        return cli_fail("not profiled on %s: %s", text_at(quality, "problem_node"),
                        text_at(quality, "problem"));
    if (gaps > 0 && !lacks_expected_step(request, report))
        return show_partial(request, report,
                            phrase("It lacks at least %s, not profiled or still on the way. ",
                                   phrase_count(gaps, "step").text)
                                .text);
    if (is_settled(request, report))
        return show_report(report, request->json, &request->text);
    if (!lacks_expected_step(request, report))
        return show_partial(request, report, "");
    return show_partial(
        request, report,
        phrase("Step %s has not reached the server. ", step_format(request->expected.id, step))
            .text);
}

static void set_state(json_t *report, const char *state)
{
    if (report && state)
        json_object_set_new(value_at(report, "job"), "state", json_string(state));
}

int report_at_end(const struct report_request *request)
{
    struct error err = {""};
    json_t *local = NULL;
    json_t *served = NULL;
    int status;

    /* The fallback is made first, so that no work is left for after the deadline. */
    if (request->local_uploads)
        local = local_report_of_stream(stdin, subject_step(&request->subject), &err);
    if (!request->offline)
        served = await_report(request, &err);
    set_state(served ? served : local, request->known_state);
    if (served) {
        status = show_served(request, served);
    } else if (local) {
        status = show_partial(request, local,
                              "It holds only what this node has not yet sent to the server. ");
        if (status == EXIT_SUCCESS && !request->offline)
            cli_fail("%s", err.text);
    } else {
        status = cli_fail("no report for job %s: %s; try `siteprof report %s` later",
                          request->subject.name, err.text, request->subject.name);
    }
    json_decref(local);
    json_decref(served);
    return status;
}
