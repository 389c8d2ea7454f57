/* siteprof-gpus: reads a node's GPUs for a collector, which is on its stdin; see messages.h.
 *
 * A GPU's driver can take minutes to answer, and its library can crash. So this is a process of its
 * own, for which nothing ever waits, and which the kernel kills when its collector ends. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/inject/arguments.h"
#include "sampler/gpu_reader/driver.h"

static bool say(struct gpu_answer *answer)
{
    answer->cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    return send(STDIN_FILENO, answer, sizeof *answer, MSG_NOSIGNAL) == sizeof *answer;
}

/* A node with both makers' GPUs has AMD's only for its screen. */
static const struct gpu_driver *find_driver(const char *root, struct gpu_list *list)
{
    nvidia_driver.list(root, list);
    if (list->count > 0)
        return &nvidia_driver;
    amd_driver.list(root, list);
    return &amd_driver;
}

static void tell_list(const struct gpu_list *list)
{
    struct gpu_answer done = {.kind = GPU_DONE};

    for (unsigned i = 0; i < list->count; i++)
        say(&(struct gpu_answer){.kind = GPU_LISTED, .description = list->devices[i]});
    memcpy(done.error, list->error, sizeof done.error);
    say(&done);
}

static void tell_reading(const struct gpu_driver *driver, unsigned device, bool with_figures)
{
    struct gpu_answer answer = {
        .kind = GPU_READ,
        .reading = {.device = device, .at_ns = clock_ns(CLOCK_MONOTONIC)},
    };

    for (enum gpu_figure figure = 0; figure < GPU_FIGURES; figure++)
        answer.reading.figures[figure] = NAN;
    if (with_figures)
        driver->read_figures(&answer.reading);
    driver->read_pids(&answer.reading);
    say(&answer);
}

static void serve(const struct gpu_driver *driver, unsigned count)
{
    struct gpu_request request;

    while (recv(STDIN_FILENO, &request, sizeof request, 0) == sizeof request) {
        for (unsigned i = 0; i < count; i++) {
            if ((request.figures | request.pids) & gpu_bit(i))
                tell_reading(driver, i, request.figures & gpu_bit(i));
        }
        say(&(struct gpu_answer){.kind = GPU_DONE});
    }
}

int main(int argc, char **argv)
{
    static struct gpu_list list;
    const struct gpu_driver *driver;
    socklen_t size = sizeof(int);
    int type;

    (void)argc;
    if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_TYPE, &type, &size) < 0) {
        fputs("siteprof-gpus: this program is started by siteprof-collector\n", stderr);
        return EXIT_FAILURE;
    }
    /* Like the collector, it may lie outside the job's cgroup. */
    prctl(PR_SET_DUMPABLE, 0);
    driver = find_driver(argument_text(argv, "root"), &list);
    tell_list(&list);
    if (list.count > 0)
        serve(driver, list.count);
    /* The library's own tidying up could hang. */
    _exit(EXIT_SUCCESS);
}
