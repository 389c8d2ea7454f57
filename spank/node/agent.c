/* `watch`: lives as long as a step's tasks. It keeps the collector running and sends snapshots. The
 * tasks' wait status on stdin ends it; so does the end of stdin, when slurmstepd has died. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/inject/step_folder.h"
#include "spank/node/step.h"

#define SNAPSHOT_FETCH_MS 20000
#define SNAPSHOT_SEND_MS 30000
#define FINAL_FETCH_MS 2500 /* past this, `end` has more patience */

/* In a child, so that a slow server cannot keep the agent from stopping. */
static pid_t start_sending(struct step *step)
{
    struct sender sender = {.node = step->node, .deadline = deadline_in(SNAPSHOT_SEND_MS)};
    struct error err;
    pid_t pid;

    if (step->spool.fd < 0 || !pace_allows(step->node, URGENCY_ROUTINE))
        return 0;
    pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (sender_send_spool(&sender, &step->spool, step->prefix, &err) == 0)
            sender_send_spool(&sender, &step->spool, "", &err);
        _exit(0);
    }
    return pid;
}

static void send_snapshots(struct step *step)
{
    unsigned interval_ms = step->node->config->snapshot_interval_s * 1000;
    /* Nodes that start together must not send together. */
    int64_t next = deadline_in(interval_ms / 2 + pace_random(interval_ms / 2));
    pid_t sending = 0;

    while (collector_link_tend(&step->link, STDIN_FILENO, next)) {
        struct error err;

        next = deadline_in(interval_ms);
        child_finish(sending, 0);
        sending = 0;
        if (step_keep_profile(step, deadline_in(SNAPSHOT_FETCH_MS), &err) == 0)
            sending = start_sending(step);
    }
    child_finish(sending, 0);
}

int command_watch(struct node *node, struct error *err)
{
    struct tasks_end end = {0};
    struct step step;
    bool orphaned;
    int result;

    step_open(&step, node);
    send_snapshots(&step);
    orphaned = read(STDIN_FILENO, &end, sizeof end) <= 0;
    /* With slurmstepd gone nobody knows how the step ends, so this is only its last snapshot. */
    if (!orphaned)
        step_note_end(&step, end);
    if (step_is_batch(&step))
        job_status_write(&step.job_status, STDOUT_FILENO);
    result = step_keep_profile(&step, deadline_in(FINAL_FETCH_MS), err);
    collector_link_close(&step.link);
    if (result == 0 || orphaned)
        step_folder_remove(step.link.folder);
    /* A batch step's upload is sent by `end`, within the wait for the report. */
    if (result == 0 && (orphaned || !step_is_batch(&step)))
        step_send_at_end(&step);
    step_close(&step);
    return result;
}
