#include "analysis/core/delegation.h"

#include <math.h>

#include "analysis/core/stats.h"
#include "common/base/bounds.h"

#define DELEGATED_MIN_SHARE 0.25 /* of the main thread's life */
#define WORKER_MIN_SHARE 0.02    /* likewise, on a CPU */

bool delegation_may_replace(const struct threads_view *view, uint32_t call)
{
    uint32_t function = view->calls[view->calls[call].charged].function;

    return activity_of(view->functions[function].group, true) == ACTIVITY_BLOCKED;
}

static bool is_worker(const ProfileProcess *process, size_t thread)
{
    return (double)process->threads[thread]->cpu_us
           >= WORKER_MIN_SHARE * (double)process->threads[0]->wall_us;
}

/* On a CPU, or blocked in what cannot be replaced. */
static uint64_t busy_us(const struct threads_view *view, size_t thread)
{
    uint64_t us = view->process->threads[thread]->cpu_us;

    for_each_sample(sample, view->process->threads[thread]) {
        if (!delegation_may_replace(view, sample.call))
            us += sample.values[METRIC_BLOCKED];
    }
    return us;
}

static uint64_t replaceable_us(const struct threads_view *view)
{
    const ProfileThread *thread = view->process->threads[0];
    uint64_t us = thread_blocked_us(thread);

    for_each_sample(sample, thread) {
        if (!delegation_may_replace(view, sample.call))
            us = excess(us, sample.values[METRIC_BLOCKED]);
    }
    return us;
}

/* Of the timeline's ticks in the main thread's wait, the share at which a worker was sampled. */
static double share_seen_covered(const struct threads_view *view)
{
    const ProfileTimeline *timeline = view->process->timeline;
    double waiting = 0;
    double covered = 0;

    for (size_t i = 0; timeline && i < lesser(timeline->n_ticks, timeline->n_worker_ticks); i++) {
        uint32_t tick = timeline->ticks[i];

        if (tick % 2 && delegation_may_replace(view, tick / 2)) {
            waiting++;
            covered += timeline->worker_ticks[i] != 0;
        }
    }
    return waiting > 0 ? covered / waiting : 0;
}

struct worker_times {
    uint64_t busiest_us;
    uint64_t longest_us; /* busy or waiting for a core */
    double busy_us;      /* these two are sums */
    double core_wait_us;
};

static struct worker_times survey_workers(const struct threads_view *view)
{
    struct worker_times workers = {0};

    for (size_t i = 1; i < view->process->n_threads; i++) {
        uint64_t us = is_worker(view->process, i) ? busy_us(view, i) : 0;
        uint64_t wait_us = us > 0 ? thread_core_wait_us(view->process->threads[i]) : 0;

        workers.busiest_us = greater(workers.busiest_us, us);
        workers.longest_us = greater(workers.longest_us, us + wait_us);
        workers.busy_us += (double)us;
        workers.core_wait_us += (double)wait_us;
    }
    return workers;
}

struct delegation delegation_of(const struct threads_view *view)
{
    const ProfileThread *main_thread = view->process->threads[0];
    struct worker_times workers = survey_workers(view);
    double runnable_us = workers.busy_us + workers.core_wait_us;
    double waiting_us;
    double covered_us;
    double seen_us;
    double worked_us;

    if (workers.busiest_us == 0)
        return (struct delegation){0};
    waiting_us = (double)replaceable_us(view);
    covered_us =
        (double)excess(workers.longest_us, busy_us(view, 0) + thread_core_wait_us(main_thread));
    covered_us = fmin(covered_us, waiting_us);
    worked_us = covered_us * (double)workers.busiest_us / (double)workers.longest_us;
    seen_us = fmin(share_seen_covered(view) * waiting_us, runnable_us);
    if (seen_us > covered_us) {
        worked_us += (seen_us - covered_us) * workers.busy_us / runnable_us;
        covered_us = seen_us;
    }
    if (covered_us <= DELEGATED_MIN_SHARE * (double)main_thread->wall_us)
        return (struct delegation){0};
    return (struct delegation){
        .replaced_share = (float)(covered_us / waiting_us),
        .worker_weight = (float)(worked_us / workers.busy_us),
        .seconds = (float)seconds_of((uint64_t)worked_us),
        .core_wait_s = (float)seconds_of((uint64_t)fmax(0, covered_us - worked_us)),
    };
}

bool delegation_counts_thread(const struct delegation *delegation, const ProfileProcess *process,
                              size_t thread)
{
    return thread == 0 || (delegation->worker_weight > 0 && is_worker(process, thread));
}

static uint64_t scaled(uint64_t us, double factor)
{
    return (uint64_t)llround((double)us * factor);
}

void delegation_scale(const struct delegation *delegation, const struct threads_view *view,
                      size_t thread, struct sample *sample)
{
    uint64_t *blocked_us = &sample->values[METRIC_BLOCKED];

    if (thread > 0) {
        bool busy = !delegation_may_replace(view, sample->call);

        sample->values[METRIC_CPU] = scaled(sample->values[METRIC_CPU], delegation->worker_weight);
        *blocked_us = busy ? scaled(*blocked_us, delegation->worker_weight) : 0;
    } else if (delegation_may_replace(view, sample->call)) {
        *blocked_us = scaled(*blocked_us, 1 - (double)delegation->replaced_share);
    }
}
