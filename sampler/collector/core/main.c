/* siteprof-collector: see common/site/collector_link.h for how it is started and spoken to. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "sampler/collector/core/attachments.h"
#include "sampler/collector/core/budget.h"
#include "sampler/collector/core/rounds.h"
#include "sampler/collector/core/snapshot.h"

#define EARLY_ROUND_GAP_MS 25
#define EARLY_NS (150 * NS_PER_MS) /* in which a step's first programs start */
#define ROUND_GAP_MS 100
#define CALM_ROUND_GAP_MS 200
#define GLANCE_GAP_MS 20

/* There are descriptors for each process and thread, and locked memory for perf events. */
static void raise_limits(void)
{
    static const int resources[] = {RLIMIT_NOFILE, RLIMIT_FSIZE, RLIMIT_AS, RLIMIT_MEMLOCK};

    for (size_t i = 0; i < sizeof resources / sizeof *resources; i++) {
        struct rlimit limit;

        if (getrlimit(resources[i], &limit) == 0) {
            limit.rlim_cur = limit.rlim_max;
            setrlimit(resources[i], &limit);
        }
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

/* Of uneven length, so as not to fall in step with a program's own rhythm. */
static int64_t gap_ms(const struct collector *collector, int64_t mean_ms)
{
    int64_t slowed_ms = mean_ms * collector->slowdown;

    return slowed_ms * 3 / 4
           + (int64_t)(clock_ns(CLOCK_MONOTONIC) / 64 % (uint64_t)(slowed_ms / 2));
}

static int64_t round_gap_ms(const struct collector *collector)
{
    if (collector->now_ns - collector->started_ns < EARLY_NS)
        return EARLY_ROUND_GAP_MS;
    if (!collector->hurried && collector->now_ns > collector->last_arrival_ns + CALM_AFTER_NS)
        return CALM_ROUND_GAP_MS;
    return ROUND_GAP_MS;
}

static int answer(const struct collector *collector, struct error *err)
{
    struct buffer profile = {0};
    int result = snapshot_write(collector, &profile, err);

    if (result == 0 && frame_write(STDOUT_FILENO, &profile) < 0)
        result = error_set(err, "cannot hand over the profile");
    buffer_release(&profile);
    return result;
}

static int serve(struct collector *collector, struct error *err)
{
    struct pollfd inputs[] = {{STDIN_FILENO, POLLIN, 0},
                              {attachments_fd(collector->attachments), POLLIN, 0}};
    int64_t next_round = 0;
    struct budget budget;

    budget_begin(&budget, collector);
    for (;;) {
        int wait_ms = deadline_left_ms(next_round);
        char request = 0;

        if (collector->hurried && wait_ms > GLANCE_GAP_MS * 3 / 2 * (int)collector->slowdown)
            wait_ms = (int)gap_ms(collector, GLANCE_GAP_MS);
        poll(inputs, 2, wait_ms);
        if (inputs[0].revents && read(STDIN_FILENO, &request, 1) != 1)
            return 0;
        if (!request && deadline_left_ms(next_round) > 0
            && attachments_drain_between_rounds(collector, inputs[1].revents)) {
            collector_glance(collector);
            continue;
        }
        collector->answering = request;
        collector_round(collector, COLLECTOR_TASK_LOG_FD);
        budget_review(&budget, collector);
        next_round = deadline_in(gap_ms(collector, round_gap_ms(collector)));
        if (request && answer(collector, err) < 0)
            return -1;
    }
}

int main(int argc, char **argv)
{
    struct collector_settings settings;
    struct collector *collector = NULL;
    struct error err;
    int result = -1;

    (void)argc;
    /* It may lie outside the job's cgroup, so its user must not take it over by ptrace. */
    prctl(PR_SET_DUMPABLE, 0);
    raise_limits();
    if (collector_settings_parse(&settings, argv, &err) == 0
        && (collector = collector_create(&settings, &err)))
        result = serve(collector, &err);
    if (result < 0)
        fprintf(stderr, "siteprof-collector: %s\n", err.text);
    collector_destroy(collector);
    return result < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
