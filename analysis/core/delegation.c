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

static uint64_t core_wait_us(const ProfileThread *thread)
{
    return thread->core_wait_known ? thread->core_wait_us : 0;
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
    uint64_t us = excess(thread->wall_us, thread->cpu_us + core_wait_us(thread));

    for_each_sample(sample, thread) {
        if (!delegation_may_replace(view, sample.call))
            us = excess(us, sample.values[METRIC_BLOCKED]);
    }
    return us;
}

struct delegation delegation_of(const struct threads_view *view)
{
    const ProfileProcess *process = view->process;
    uint64_t longest_us = 0;
    double workers_busy_us = 0;
    double busy_share = 0; /* of longest_us */
    double waiting_us;
    double covered_us;
    double worked_us;

    for (size_t i = 1; i < process->n_threads; i++) {
        uint64_t us = is_worker(process, i) ? busy_us(view, i) : 0;

        if (us == 0)
            continue;
        workers_busy_us += (double)us;
        if (us + core_wait_us(process->threads[i]) > longest_us) {
            longest_us = us + core_wait_us(process->threads[i]);
            busy_share = (double)us / (double)longest_us;
        }
    }
    if (longest_us == 0)
        return (struct delegation){0};
    waiting_us = (double)replaceable_us(view);
    covered_us = (double)excess(longest_us, busy_us(view, 0) + core_wait_us(process->threads[0]));
    covered_us = fmin(covered_us, waiting_us);
    if (covered_us <= DELEGATED_MIN_SHARE * (double)process->threads[0]->wall_us)
        return (struct delegation){0};
    worked_us = covered_us * busy_share;
    return (struct delegation){
        .replaced_share = (float)(covered_us / waiting_us),
        .worker_weight = (float)(worked_us / workers_busy_us),
        .seconds = (float)seconds_of((uint64_t)worked_us),
        .core_wait_s = (float)seconds_of((uint64_t)(covered_us - worked_us)),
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

struct sample delegation_weigh(const struct delegation *delegation, const struct threads_view *view,
                               size_t thread, struct sample sample)
{
    uint64_t *blocked_us = &sample.values[METRIC_BLOCKED];

    if (thread > 0) {
        bool busy = !delegation_may_replace(view, sample.call);

        sample.values[METRIC_CPU] = scaled(sample.values[METRIC_CPU], delegation->worker_weight);
        *blocked_us = busy ? scaled(*blocked_us, delegation->worker_weight) : 0;
    } else if (delegation->replaced_share > 0 && delegation_may_replace(view, sample.call)) {
        *blocked_us = scaled(*blocked_us, 1 - (double)delegation->replaced_share);
    }
    return sample;
}
