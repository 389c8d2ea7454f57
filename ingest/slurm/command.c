#include "ingest/slurm/command.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/limits.h"
#include "common/base/text.h"

#define OUTPUT_MAX_BYTES (64 * MIB)
#define EXIT_POLL_MS 2

static bool changes_the_answer(const char *variable)
{
    return text_starts_with(variable, "SQUEUE_") || text_starts_with(variable, "SACCT_")
           || text_starts_with(variable, "SACCTMGR_")
           || text_starts_with(variable, "SLURM_CLUSTERS=")
           || text_starts_with(variable, "SLURM_TIME_FORMAT=");
}

/* The list points into `environ` and to `conf_variable`, which may be NULL. */
static char **environment_create(char *conf_variable)
{
    size_t count = 0;
    char **list;

    while (environ[count])
        count++;
    list = calloc(count + 3, sizeof *list);
    if (!list)
        return NULL;
    count = 0;
    for (char **variable = environ; *variable; variable++)
        if (!changes_the_answer(*variable)
            && !(conf_variable && text_starts_with(*variable, "SLURM_CONF=")))
            list[count++] = *variable;
    list[count++] = "SLURM_TIME_FORMAT=%s";
    list[count] = conf_variable;
    return list;
}

/* Returns 0 or an errno. The child leads a process group, since sites wrap these commands. */
static int spawn(pid_t *pid, const char *const argv[], const char *slurm_conf, int output_fd)
{
    char conf_variable[PATH_MAX];
    char **environment = environment_create(*slurm_conf ? conf_variable : NULL);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    int failure;

    if (!environment)
        return ENOMEM;
    snprintf(conf_variable, sizeof conf_variable, "SLURM_CONF=%s", slurm_conf);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDERR_FILENO);
    failure = posix_spawnp(pid, argv[0], &actions, &attributes, (char *const *)argv, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free(environment);
    return failure;
}

static bool collect(int fd, int64_t deadline, int stop_fd, struct buffer *output)
{
    struct pollfd waits[] = {{.fd = fd, .events = POLLIN}, {.fd = stop_fd, .events = POLLIN}};
    char chunk[4096];
    ssize_t got;

    do {
        if (poll(waits, 2, deadline_left_ms(deadline)) <= 0 || waits[1].revents)
            return false;
        got = read(fd, chunk, sizeof chunk);
        if (got < 0 || output->size > OUTPUT_MAX_BYTES
            || buffer_append(output, chunk, (size_t)got) < 0)
            return false;
    } while (got > 0);
    return true;
}

static bool await_exit(pid_t pid, int64_t deadline, int stop_fd, int *status)
{
    struct pollfd stop = {.fd = stop_fd, .events = POLLIN};

    while (waitpid(pid, status, WNOHANG) == 0)
        if (deadline_left_ms(deadline) == 0 || poll(&stop, 1, EXIT_POLL_MS) != 0)
            return false;
    return true;
}

int command_run(const char *const argv[], const char *slurm_conf, int64_t deadline, int stop_fd,
                struct buffer *output, struct error *err)
{
    int ends[2];
    int status = -1;
    int failure;
    bool ended;
    pid_t pid;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_set(err, "cannot run %s (%s)", argv[0], strerror(errno));
    failure = spawn(&pid, argv, slurm_conf, ends[1]);
    close(ends[1]);
    ended = !failure && collect(ends[0], deadline, stop_fd, output)
            && await_exit(pid, deadline, stop_fd, &status);
    close(ends[0]);
    if (failure)
        return error_set(err, "cannot run %s (%s)", argv[0], strerror(failure));
    if (!ended) {
        kill(-pid, SIGKILL);
        waitpid(pid, NULL, 0);
        return error_set(err, "%s did not answer in time", argv[0]);
    }
    if (status != 0)
        return error_set(err, "%s failed (%.*s)", argv[0], (int)strcspn(output->data, "\n"),
                         output->data);
    return 0;
}
