#include "sampler/collector/core/errand.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"

#define PATIENCE_MS 700
#define CHILD_DATA_BYTES (256 * MIB)

int errand_answer(int out_fd, const void *answer, size_t size)
{
    return frame_write(out_fd, &(struct buffer){(char *)answer, size, 0});
}

static void be_child(const struct errand *errand, void *context, int out_fd)
{
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_DATA, &(struct rlimit){CHILD_DATA_BYTES, CHILD_DATA_BYTES});
    errand->work(context, out_fd);
    _exit(EXIT_SUCCESS);
}

static void hear_child(const struct errand *errand, void *context, int fd)
{
    int64_t deadline = deadline_in(PATIENCE_MS);
    struct buffer frame = {0};

    while (frame_read(fd, &frame, errand->answer_bytes, deadline) == 0
           && frame.size == errand->answer_bytes) {
        errand->keep(context, frame.data);
        frame.size = 0;
    }
    buffer_release(&frame);
}

/* Returns its CPU time. */
static uint64_t end_child(pid_t child)
{
    struct rusage usage = {0};

    kill(child, SIGKILL);
    /* One that hangs on a file system is reaped after some later errand. */
    for (int tries = 0; tries < 50 && wait4(child, NULL, WNOHANG, &usage) == 0; tries++)
        usleep(1000);
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    return (timeval_us(usage.ru_utime) + timeval_us(usage.ru_stime)) * NS_PER_US;
}

void errand_run(const struct errand *errand, void *context, struct state *state)
{
    int ends[2];
    pid_t child;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return;
    child = fork();
    if (child == 0)
        be_child(errand, context, ends[1]);
    close(ends[1]);
    if (child > 0) {
        hear_child(errand, context, ends[0]);
        state->totals->collector_cpu_ns += end_child(child);
    }
    close(ends[0]);
}
