/* `end`: finishes a profile that the agent did not, and for a batch step has the report printed. */
#include <stdio.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/inject/arguments.h"
#include "common/inject/step_folder.h"
#include "spank/node/step.h"

#define FRESH_FETCH_MS 20000

/* Tells the server why there is no profile, so that the report can, and waits for none. */
static void keep_problem(struct step *step, const char *problem)
{
    struct error err;
    char text[sizeof err.text];

    if (text_starts_with(problem, "siteprof: not profiled: "))
        problem += strlen("siteprof: not profiled: ");
    snprintf(text, sizeof text, "%.*s", (int)strcspn(problem, "\n"), problem);
    step->envelope.problem = text;
    step_keep(step, &(struct buffer){0}, &err);
    step->envelope.problem = "";
}

static int finish_profile(struct step *step, struct error *err)
{
    struct buffer profile = {0};
    int result = collector_link_fetch(&step->link, deadline_in(FRESH_FETCH_MS), &profile, err);

    collector_link_close(&step->link);
    if (result == 0) {
        result = step_keep(step, &profile, err);
    } else {
        keep_problem(step, err->text);
        error_set(err, "no profile: %s", err->text);
    }
    buffer_release(&profile);
    return result;
}

int command_end(struct node *node, struct error *err)
{
    struct step step;
    int result = 0;

    step_open(&step, node);
    if (!step.link.folder[0] || step_folder_is_whole(step.link.folder)) {
        step_note_end(&step, (struct tasks_end){(int)argument_number(node->argv, "wait_status"),
                                                argument_number(node->argv, "tasks_cpu_us")});
        if (step.link.folder[0])
            result = finish_profile(&step, err);
        else
            keep_problem(&step, argument_text(node->argv, "problem"));
    }
    /* Only now, so that if we are killed the next try still has the samples. */
    step_folder_remove(step.link.folder);
    if (result == 0 && step.link.folder[0] && step_is_batch(&step)
        && !argument_number(node->argv, "by_default"))
        result = report_batch_job(&step, err);
    else
        step_send_at_end(&step);
    if (result == 0 && step.notice.text[0])
        result = error_set(err, "%s", step.notice.text);
    step_close(&step);
    return result;
}
