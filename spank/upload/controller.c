#include "spank/upload/controller.h"

#include <fcntl.h>
#include <slurm/slurm.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/child.h"
#include "common/clock.h"

#define ANSWER_MS_MAX 500

static const char *name_of_ending(uint32_t state)
{
    switch (state & JOB_STATE_BASE) {
    case JOB_CANCELLED:
        return "CANCELLED";
    case JOB_TIMEOUT:
        return "TIMEOUT";
    case JOB_NODE_FAIL:
        return "NODE_FAIL";
    case JOB_PREEMPTED:
        return "PREEMPTED";
    case JOB_DEADLINE:
        return "DEADLINE";
    case JOB_OOM:
        return "OUT_OF_MEMORY";
    case JOB_PENDING:
        return "REQUEUED";
    default:
        return "";
    }
}

static void answer(uint32_t job, int fd)
{
    struct job_standing standing = {"", 0};
    job_info_msg_t *jobs = NULL;

    slurm_init(NULL);
    if (slurm_load_job(&jobs, job, SHOW_ALL) != SLURM_SUCCESS)
        return;
    for (uint32_t i = 0; i < jobs->record_count; i++) {
        const slurm_job_info_t *info = &jobs->job_array[i];

        if (info->job_id != job)
            continue;
        snprintf(standing.state, sizeof standing.state, "%s", name_of_ending(info->job_state));
        if ((info->job_state & JOB_STATE_BASE) == JOB_RUNNING)
            standing.limit_at = info->end_time;
    }
    frame_write(fd, &(struct buffer){.data = (char *)&standing, .size = sizeof standing});
}

/* libslurm retries for as long as it likes, prints, and exits on errors: it gets a process. */
struct job_standing controller_ask(uint32_t job)
{
    struct job_standing standing = {"", 0};
    struct buffer frame = {0};
    int ends[2];
    pid_t pid;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return standing;
    pid = fork();
    if (pid == 0) {
        if (freopen("/dev/null", "w", stderr))
            answer(job, ends[1]);
        _exit(0);
    }
    close(ends[1]);
    if (frame_read(ends[0], &frame, sizeof standing, deadline_in(ANSWER_MS_MAX)) == 0
        && frame.size == sizeof standing)
        memcpy(&standing, frame.data, sizeof standing);
    close(ends[0]);
    child_finish(pid, 0);
    buffer_release(&frame);
    return standing;
}
