/* In slurmstepd: one step on one node.
 *
 * A process of ours that is left in the step's cgroup would drain the node. So the agent, and its
 * collector, start only once all tasks are forked, when the last task_exit is sure to come, and are
 * gone when that returns. If they did not finish, `exit` does it with a fresh collector. One that
 * cannot be killed by then is where Slurm does not wait for it: see cgroup.h.
 *
 * With contain_spank, task_post_fork and task_exit run in a clone that shares our memory but not
 * our descriptors. So the pipes are made earlier, and the agent's end is seen by a lock.
 * The agent is slurmstepd's child even then, since Yama lets only its descendants look at tasks. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/child.h"
#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/prefix.h"
#include "common/format/upload.h"
#include "common/inject/injection.h"
#include "common/inject/step_folder.h"
#include "common/inject/task_log.h"
#include "spank/plugin/cgroup.h"
#include "spank/plugin/facts.h"
#include "spank/plugin/plugin.h"

#define BEGIN_MS_MAX 5000
#define AGENT_STOP_MS_MAX 4500
#define AGENT_DEATH_MS_MAX 500
#define CGROUP_EMPTY_MS_MAX 3000 /* a GPU's driver can take seconds to let go */
#define END_MS_MAX 85000         /* the helper keeps to much shorter deadlines of its own */
#define END_TRIES 8
#define STATUS_BYTES_MAX 128

static struct {
    bool wanted;
    bool declined; /* by the site's policy */
    struct facts facts;
    char folder[PATH_MAX]; /* empty if the step could not be prepared */
    char sampler[PATH_MAX];
    struct buffer answer; /* of `begin` */
    struct injection injection;
    struct stat root; /* slurmstepd's */
    struct buffer problem;
    int stop_pipe[2];
    int status_pipe[2]; /* for what the agent has heard from the controller */
    int restart_fd;
    int claim_fd;
    pid_t agent;
    struct cgroup cgroup;
    uint32_t forked;
    uint32_t ended;
    uint64_t children_cpu_us; /* slurmstepd's, before the tasks ran */
} step = {.stop_pipe = {-1, -1}, .status_pipe = {-1, -1}, .restart_fd = -1, .claim_fd = -1};

static void begin_call(struct arguments *call, const char *command)
{
    helper_begin_arguments(call, command);
    facts_add_arguments(&step.facts, call);
    arguments_add(call, "folder=%s", step.folder);
}

/* The answer is four lines: the folder, the rate, the programs to leave alone, and 1 if nothing is
 * to enter any program. There is none if the site's policy declines the step. */
static void take_answer(char *answer)
{
    const char *folder = strsep(&answer, "\n");
    const char *rate = strsep(&answer, "\n");
    const char *exclude = strsep(&answer, "\n");

    if (!answer)
        return;
    snprintf(step.folder, sizeof step.folder, "%s", folder);
    step.injection = (struct injection){.sampler = step.sampler,
                                        .step_folder = step.folder,
                                        .exclude = exclude,
                                        .rate_hz = (unsigned)strtoul(rate, NULL, 10),
                                        .tracer = getpid(),
                                        .outside_alone = answer[0] == '1',
                                        .mode = plugin.mode};
}

/* Slurm tells a batch job's restart count only to the script's process, which starts after the
 * agent. That process leaves it in this file, which is closed before any of the user's code runs.
 */
static void make_restart_file(void)
{
    char path[PATH_MAX + sizeof "/" STEP_RESTART_COUNT];

    snprintf(path, sizeof path, "%s/" STEP_RESTART_COUNT, step.folder);
    step.restart_fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static void leave_restart_count(spank_t spank)
{
    uint32_t count = facts_find_restart_count(spank);

    if (step.restart_fd >= 0 && count > 0)
        write_all(step.restart_fd, &count, sizeof count);
}

static void fetch_restart_count(void)
{
    uint32_t count;

    if (pread(step.restart_fd, &count, sizeof count, 0) == sizeof count)
        step.facts.restart = count;
}

void step_begin(spank_t spank)
{
    struct arguments call = {0};
    char inherited[MODE_TEXT_BYTES];
    bool by_default;

    /* With --export=NONE the batch step gets the option in this form alone. */
    if (!plugin.mode.valid
        && spank_getenv(spank, JOB_OPTION_VARIABLE, inherited, sizeof inherited) == ESPANK_SUCCESS)
        plugin.mode = mode_parse(inherited);
    by_default = !plugin.mode.valid && mode_is_on(plugin.default_mode);
    if (by_default)
        plugin.mode = plugin.default_mode;
    step.wanted = mode_is_on(plugin.mode) && facts_gather(&step.facts, spank)
                  && step.facts.step != STEP_EXTERN && pipe2(step.stop_pipe, O_CLOEXEC) == 0;
    step.facts.by_default = by_default;
    if (!step.wanted)
        return;
    stat("/", &step.root);
    snprintf(step.sampler, sizeof step.sampler, "%s/%s", plugin.prefix, mode_library(plugin.mode));
    begin_call(&call, "begin");
    arguments_add(&call, "sampler=%s", step.sampler);
    if (helper_run(&call, deadline_in(BEGIN_MS_MAX), &step.answer, &step.problem) != 0)
        return;
    step.declined = step.answer.size == 0;
    take_answer(step.answer.data);
    if (step.folder[0])
        step.claim_fd = step_folder_claim(step.folder);
    if (!step.folder[0] || step.facts.step != STEP_BATCH)
        return;
    make_restart_file();
    (void)!pipe2(step.status_pipe, O_CLOEXEC | O_NONBLOCK);
}

static char **list_variables(void *spank)
{
    char **variables = NULL;

    spank_get_item(spank, S_JOB_ENV, &variables);
    return variables;
}

static void set_variable(void *spank, const char *name, const char *value)
{
    if (value)
        spank_setenv(spank, name, value, 1);
    else
        spank_unsetenv(spank, name);
}

/* Slurm looks among the options of all plugins. */
static bool has_option(spank_t spank, char *name)
{
    struct spank_option option = {.name = name, .has_arg = 1};
    char *value;

    return spank_option_getopt(spank, &option, &value) == ESPANK_SUCCESS;
}

static bool root_has_changed(void)
{
    struct stat root;

    return stat("/", &root) == 0
           && (root.st_dev != step.root.st_dev || root.st_ino != step.root.st_ino);
}

/* Slurm's own --container is entered after all plugins' hooks. pyxis's is entered in its hook,
 * which runs before or after ours as the lines of plugstack.conf have it. */
static bool container_follows(spank_t spank)
{
    bool is_asked_for =
        facts_has_variable(spank, "SLURM_CONTAINER") || has_option(spank, "container-image")
        || has_option(spank, "container-name") || facts_has_variable(spank, "PYXIS_CONTAINER_IMAGE")
        || facts_has_variable(spank, "PYXIS_CONTAINER_NAME");

    return is_asked_for && !root_has_changed();
}

/* In the task's process, as the user. srun exports the batch step's variables to every node, and
 * sbatch a job's to the next, so what was inherited goes first, profiled or not. */
void step_enter_task(spank_t spank)
{
    struct task_environment environment = {list_variables, set_variable, spank};
    char mode[MODE_TEXT_BYTES];
    char **argv = NULL;
    int argc = 0;

    leave_restart_count(spank);
    injection_remove(&environment);
    set_variable(spank, ENCLOSED_VARIABLE, NULL);
    if (plugin.mode.valid && !step.facts.by_default)
        set_variable(spank, JOB_OPTION_VARIABLE, mode_text(plugin.mode, mode));
    if (!step.folder[0] || spank_get_item(spank, S_JOB_ARGV, &argc, &argv) != ESPANK_SUCCESS)
        return;
    step.injection.container_follows = container_follows(spank);
    injection_apply(&step.injection, &environment, argv);
}

static int open_folder(void)
{
    return open(step.folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void start_agent(void)
{
    struct arguments call = {0};
    int lock_fd = open_folder();

    cgroup_create(&step.cgroup);
    begin_call(&call, "watch");
    arguments_add(&call, "cgroup=%s", step.cgroup.folder);
    if (!call.failed && lock_fd >= 0 && flock(lock_fd, LOCK_EX | LOCK_NB) == 0)
        step.agent = child_start(
            &(struct child_plan){.argv = call.argv,
                                 .envp = helper_environment(),
                                 .fds = {step.stop_pipe[0], step.status_pipe[1], -1, lock_fd},
                                 .own_group = true,
                                 .sibling = getppid() == step.injection.tracer});
    close_if_open(lock_fd);
    arguments_release(&call);
}

static void note_task(spank_t spank, int wait_status)
{
    pid_t pid;

    if (spank_get_item(spank, S_TASK_PID, &pid) == ESPANK_SUCCESS)
        task_log_append(step.folder, (struct task_note){(uint32_t)pid, wait_status});
}

void step_task_forked(spank_t spank)
{
    if (!step.folder[0])
        return;
    note_task(spank, TASK_STARTED);
    if (++step.forked < step.facts.node_tasks)
        return;
    facts_find_children_cpu_us(step.injection.tracer, &step.children_cpu_us);
    start_agent();
}

static bool await_lock(int fd, int64_t deadline)
{
    while (flock(fd, LOCK_EX | LOCK_NB) < 0) {
        if (deadline_left_ms(deadline) == 0)
            return false;
        poll(NULL, 0, 1);
    }
    return true;
}

/* Before Slurm removes the step's, which it cannot while ours is inside. */
static void remove_cgroup(void)
{
    if (!cgroup_remove(&step.cgroup, deadline_in(CGROUP_EMPTY_MS_MAX)))
        slurm_info("siteprof: a process of siteprof's is stuck in the kernel, and stays in %s; "
                   "look for a file system or a GPU's driver that hangs",
                   step.cgroup.folder);
    step.cgroup.folder[0] = '\0';
}

/* slurmstepd may have reaped the agent, but while the lock is held its group id is not free. */
static void stop_agent(void)
{
    int lock_fd = step.agent > 0 ? open_folder() : -1;

    if (lock_fd >= 0) {
        write_all(step.stop_pipe[1], &step.facts.end, sizeof step.facts.end);
        if (!await_lock(lock_fd, 0))
            kill(-step.agent, SIGCONT);
        if (!await_lock(lock_fd, deadline_in(AGENT_STOP_MS_MAX))) {
            kill(-step.agent, SIGKILL);
            await_lock(lock_fd, deadline_in(AGENT_DEATH_MS_MAX));
        }
        close(lock_fd);
    }
    child_finish(step.agent, deadline_in(AGENT_DEATH_MS_MAX));
    step.agent = 0;
    remove_cgroup();
}

/* 0 stands for "not known", so tasks that used less than a tick of /proc's clock get 1. */
static uint64_t tasks_cpu_us(void)
{
    uint64_t now_us;

    if (!facts_find_children_cpu_us(step.injection.tracer, &now_us))
        return 0;
    return now_us > step.children_cpu_us ? now_us - step.children_cpu_us : 1;
}

void step_task_ended(spank_t spank)
{
    int wait_status = 0;

    if (!step.wanted)
        return;
    spank_get_item(spank, S_TASK_EXIT_STATUS, &wait_status);
    if (step.facts.end.wait_status == 0)
        step.facts.end.wait_status = wait_status;
    if (step.folder[0])
        note_task(spank, wait_status);
    if (++step.ended == step.facts.node_tasks) {
        step.facts.ended_ms = deadline_in(0);
        step.facts.end.cpu_us = tasks_cpu_us();
        stop_agent();
    }
}

/* From `exit` this reaches a batch job's output. An srun step's warning goes to slurmd's log, and
 * to the user by way of the report. */
static void show(const char *line)
{
    if (step.facts.step == STEP_BATCH && !step.facts.by_default)
        slurm_spank_log("%s", line);
    else
        slurm_info("%s", line);
}

/* A step that is cancelled gets SIGKILL several times over, and a late one can hit the helper. */
static void call_end(struct buffer *report, struct buffer *warning)
{
    int64_t deadline = deadline_in(END_MS_MAX);
    char job_status[STATUS_BYTES_MAX] = "";

    (void)!read(step.status_pipe[0], job_status, sizeof job_status - 1);
    for (int i = 0; i < END_TRIES; i++) {
        struct arguments call = {0};
        int status;

        buffer_release(report);
        buffer_release(warning);
        begin_call(&call, "end");
        arguments_add(&call, "problem=%s", step.problem.size > 0 ? step.problem.data : "");
        arguments_add(&call, "job_status=%s", job_status);
        status = helper_run(&call, deadline, report, warning);
        if (status <= 0 || !WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL)
            return;
    }
}

void step_end(spank_t spank)
{
    struct buffer report = {0};
    struct buffer warning = {0};

    (void)spank;
    if (!step.wanted)
        return;
    stop_agent();
    fetch_restart_count();
    /* An agent that finished has removed the folder. */
    if (!step.declined
        && (step.facts.step == STEP_BATCH || !step.folder[0] || access(step.folder, F_OK) == 0))
        call_end(&report, &warning);
    close_if_open(step.claim_fd);
    relay_report(&report, show);
    relay_warning(step.problem.size > 0 ? &step.problem : &warning, show);
    buffer_release(&report);
    buffer_release(&warning);
    buffer_release(&step.problem);
    buffer_release(&step.answer);
}
