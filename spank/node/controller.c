#include "spank/node/controller.h"

#include <fcntl.h>
#include <signal.h>
#include <slurm/slurm.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/child.h"
#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/format/upload.h"

#define ANSWER_MS_MAX 500
#define PATIENT_ANSWER_MS_MAX 1500
#define MINUTE_S 60
#define YEAR_MINUTES (365 * 24 * 60) /* the backfill scheduler's limit for a job with none */
#define FAR_FROM_LIMIT_S 3600
#define SHELL_SIGNAL_BASE 128

/* Without the second, each call first asks for the federation. */
#define SHOWN (SHOW_ALL | SHOW_LOCAL)

static const char *name_of_ending(uint32_t state)
{
    switch (state & JOB_STATE_BASE) {
    case JOB_COMPLETE:
        return "COMPLETED";
    case JOB_FAILED:
        return "FAILED";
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

/* Slurm changed how these calls name a job, one in 25.11 and the other in 26.05. */
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
#define WHOLE_JOB(job)                                                                             \
    ((slurm_step_id_t){.job_id = (job), .step_het_comp = NO_VAL, .step_id = NO_VAL})
#define LOAD_STEPS(steps, job) slurm_get_job_steps(&WHOLE_JOB(job), steps, SHOWN)
#else
#define LOAD_STEPS(steps, job) slurm_get_job_steps(0, job, NO_VAL, steps, SHOWN)
#endif
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0)
#define LOAD_JOB(jobs, job) slurm_load_job(jobs, WHOLE_JOB(job), SHOWN)
#else
#define LOAD_JOB(jobs, job) slurm_load_job(jobs, job, SHOWN)
#endif

static void find_dying_step(uint32_t job, struct job_status *job_status)
{
    job_step_info_response_msg_t *steps = NULL;

    if (LOAD_STEPS(&steps, job) != SLURM_SUCCESS)
        return;
    for (uint32_t i = 0; i < steps->job_step_count; i++) {
        slurm_step_id_t id = steps->job_steps[i].step_id;

        if (id.job_id == job && id.step_id < STEP_INTERACTIVE
            && id.step_id >= job_status->dying_step) {
            job_status->has_dying_step = true;
            job_status->dying_step = id.step_id;
        }
    }
}

/* Slurm does not tell whether a job set its limit. One that set none gets one of these two. */
static bool differs_from_partition(const slurm_job_info_t *info)
{
    partition_info_msg_t *partitions = NULL;

    if (!info->partition || slurm_load_partitions(0, &partitions, SHOWN) != SLURM_SUCCESS)
        return false;
    for (uint32_t i = 0; i < partitions->record_count; i++) {
        const partition_info_t *partition = &partitions->partition_array[i];

        if (strcmp(partition->name, info->partition) == 0)
            return info->time_limit != partition->default_time
                   && info->time_limit != partition->max_time;
    }
    return false;
}

static void note_request(const slurm_job_info_t *info, struct job_status *job_status)
{
    struct job_request *request = &job_status->request;

    if (info->pn_min_memory < NO_VAL64) {
        request->memory_mib = info->pn_min_memory & ~MEM_PER_CPU;
        request->memory_per_cpu = (info->pn_min_memory & MEM_PER_CPU) != 0;
        request->memory_chosen = (info->bitflags & JOB_MEM_SET) != 0;
    }
    if (info->time_limit >= YEAR_MINUTES)
        return;
    request->time_limit_s = info->time_limit * MINUTE_S;
    /* A second question may make the whole answer late, which matters only near the limit. */
    request->time_chosen =
        job_status->limit_at > time(NULL) + FAR_FROM_LIMIT_S && differs_from_partition(info);
}

static void answer(uint32_t job, bool step_killed, int fd)
{
    struct job_status job_status = {.answered = true};
    job_info_msg_t *jobs = NULL;

    slurm_init(NULL);
    if (LOAD_JOB(&jobs, job) != SLURM_SUCCESS)
        return;
    for (uint32_t i = 0; i < jobs->record_count; i++) {
        const slurm_job_info_t *info = &jobs->job_array[i];

        if (info->job_id != job)
            continue;
        snprintf(job_status.state, sizeof job_status.state, "%s", name_of_ending(info->job_state));
        if ((info->job_state & JOB_STATE_BASE) == JOB_RUNNING)
            job_status.limit_at = info->end_time;
        note_request(info, &job_status);
    }
    if (job_status_is_cut_short(&job_status) || step_killed)
        find_dying_step(job, &job_status);
    frame_write(fd, &(struct buffer){.data = (char *)&job_status, .size = sizeof job_status});
}

/* libslurm retries for as long as it likes, prints, and exits on errors: it gets a process. */
static struct job_status ask(uint32_t job, bool patiently, bool step_killed)
{
    int64_t deadline = deadline_in(patiently ? PATIENT_ANSWER_MS_MAX : ANSWER_MS_MAX);
    struct job_status job_status = {.state = ""};
    struct buffer frame = {0};
    int ends[2];
    pid_t pid;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return job_status;
    pid = fork();
    if (pid == 0) {
        if (freopen("/dev/null", "w", stderr))
            answer(job, step_killed, ends[1]);
        _exit(0);
    }
    close(ends[1]);
    if (frame_read(ends[0], &frame, sizeof job_status, deadline) == 0
        && frame.size == sizeof job_status)
        memcpy(&job_status, frame.data, sizeof job_status);
    close(ends[0]);
    child_finish(pid, 0);
    buffer_release(&frame);
    return job_status;
}

struct job_status controller_ask(uint32_t job)
{
    return ask(job, true, false);
}

/* srun returns before a step that Slurm has killed is over, and the script passes its status on. */
struct job_status controller_ask_after_script(uint32_t job, int wait_status)
{
    return ask(job, wait_status != 0,
               WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == SHELL_SIGNAL_BASE + SIGKILL);
}

const char *controller_release(void)
{
    static char release[16];

    snprintf(release, sizeof release, "%d.%02d", SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER),
             SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER));
    return release;
}
