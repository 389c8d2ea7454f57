#include "common/base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"

#define EXIT_NOT_STARTED 127

/* A process stuck on a dead file system does not die at once; it is then left behind. */
#define DYING_MS_MAX 1000

static bool arrange_descriptors(const struct child_plan *plan, long open_max)
{
    int count = CHILD_FDS + (plan->further_fd > 0);
    int moved[CHILD_FDS + 1];

    for (int i = 0; i < count; i++) {
        int fd = i < CHILD_FDS ? plan->fds[i] : plan->further_fd;

        moved[i] = fcntl(fd >= 0 ? fd : open("/dev/null", O_RDWR | O_CLOEXEC), F_DUPFD, count);
        if (moved[i] < 0)
            return false;
    }
    for (int i = 0; i < count; i++) {
        if (dup2(moved[i], i) < 0)
            return false;
    }
#ifdef SYS_close_range
    if (syscall(SYS_close_range, count, ~0U, 0) == 0)
        return true;
#endif
    for (int fd = count; fd < open_max; fd++)
        close(fd);
    return true;
}

static void try_setting(const char *folder, const char *name, const char *value)
{
    int folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int fd = openat(folder_fd, name, O_WRONLY | O_CLOEXEC);

    if (fd >= 0)
        write_all(fd, value, strlen(value));
    close_if_open(fd);
    close_if_open(folder_fd);
}

static bool become(const struct account *account)
{
    /* A slurmd that is not root runs only its own user's jobs. */
    if (geteuid() != 0)
        return account->uid == geteuid();
    return syscall(SYS_setgroups, account->group_count, account->groups) == 0
           && syscall(SYS_setresgid, account->gid, account->gid, account->gid) == 0
           && syscall(SYS_setresuid, account->uid, account->uid, account->uid) == 0;
}

static void run_plan(const struct child_plan *plan, pid_t parent, long open_max)
{
    static char *const no_variables[] = {NULL};

    if (plan->expendable)
        try_setting("/proc/self", "oom_score_adj", "1000");
    if (plan->cgroup && plan->cgroup[0])
        try_setting(plan->cgroup, "cgroup.procs", "0");
    if (!arrange_descriptors(plan, open_max) || (plan->account && !become(plan->account)))
        return;
    if (plan->own_group)
        setsid();
    else if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
        return;
    execve(plan->argv[0], plan->argv, plan->envp ? plan->envp : no_variables);
}

/* Where the kernel refuses, an ordinary child is better than none. */
static pid_t fork_sibling(void)
{
    pid_t pid = (pid_t)syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);

    return pid >= 0 ? pid : fork();
}

pid_t child_start(const struct child_plan *plan)
{
    long open_max = sysconf(_SC_OPEN_MAX);
    pid_t parent = getpid();
    sigset_t all;
    sigset_t before;
    pid_t pid;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid = plan->sibling ? fork_sibling() : fork();
    if (pid == 0) {
        run_plan(plan, parent, open_max);
        _exit(EXIT_NOT_STARTED);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return pid;
}

/* Returns as waitpid does with WNOHANG. */
static pid_t wait_until(pid_t pid, int *status, int64_t deadline)
{
    struct timespec pause = {0, 100 * NS_PER_US};
    pid_t result;

    while ((result = waitpid(pid, status, WNOHANG)) == 0 && deadline_left_ms(deadline) > 0) {
        nanosleep(&pause, NULL);
        if (pause.tv_nsec < (long)(4 * NS_PER_MS))
            pause.tv_nsec *= 2;
    }
    return result;
}

int child_finish(pid_t pid, int64_t deadline)
{
    int status = -1;

    if (pid <= 0 || wait_until(pid, &status, deadline) != 0)
        return status;
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL);
    wait_until(pid, &status, deadline_in(DYING_MS_MAX));
    return -1;
}

static void gather(struct pollfd pipes[2], struct buffer *into[2], size_t limit, int64_t deadline)
{
    while ((pipes[0].fd >= 0 || pipes[1].fd >= 0) && deadline_left_ms(deadline) > 0) {
        if (poll(pipes, 2, deadline_left_ms(deadline)) <= 0)
            continue;
        for (int i = 0; i < 2; i++) {
            char chunk[4096];
            ssize_t size = pipes[i].revents ? read(pipes[i].fd, chunk, sizeof chunk) : -1;

            if (size == 0)
                pipes[i].fd = -1;
            if (size > 0 && into[i]->size + (size_t)size <= limit)
                buffer_append(into[i], chunk, (size_t)size);
        }
    }
}

int child_run(struct child_plan plan, int64_t deadline, size_t limit, struct buffer *output,
              struct buffer *complaint)
{
    int out[2] = {-1, -1};
    int err[2] = {-1, -1};
    pid_t pid = -1;

    if (pipe2(out, O_CLOEXEC) == 0 && pipe2(err, O_CLOEXEC) == 0) {
        plan.fds[STDOUT_FILENO] = out[1];
        plan.fds[STDERR_FILENO] = err[1];
        pid = child_start(&plan);
    }
    close_if_open(out[1]);
    close_if_open(err[1]);
    if (pid > 0)
        gather((struct pollfd[]){{out[0], POLLIN, 0}, {err[0], POLLIN, 0}},
               (struct buffer *[]){output, complaint}, limit, deadline);
    close_if_open(out[0]);
    close_if_open(err[0]);
    return child_finish(pid, deadline);
}
