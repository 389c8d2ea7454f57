/* What the call tree measures, and the one way to read a thread's share of it.
 *
 * A thread lists the calls that were ever innermost on its stack, and beside that list has one of
 * values for each metric. A metric whose list is empty was not measured, and reads as zeros. */
#ifndef SITEPROF_COMMON_FORMAT_METRICS_H
#define SITEPROF_COMMON_FORMAT_METRICS_H

#include <stdbool.h>
#include <stddef.h>

#include "common/base/bounds.h"
#include "profile.pb-c.h"

enum metric {
    METRIC_CPU,     /* microseconds on a CPU */
    METRIC_BLOCKED, /* microseconds blocked */
    METRIC_COUNT
};

struct metric_type {
    const char *name;
    const char *unit;
    size_t length_offset; /* of its list in ProfileThread */
    size_t values_offset;
};

#define METRIC_LIST(field) offsetof(ProfileThread, n_##field), offsetof(ProfileThread, field)

/* Here, so that the compiler can work the offsets into every loop over samples. */
static const struct metric_type metric_types[METRIC_COUNT] = {
    [METRIC_CPU] = {"cpu", "microseconds", METRIC_LIST(call_cpu_us)},
    [METRIC_BLOCKED] = {"blocked", "microseconds", METRIC_LIST(call_blocked_us)},
};

/* A metric's list in a thread, and its length; for those who write or check one. */
static inline uint64_t **metric_values(const ProfileThread *thread, enum metric metric)
{
    return (uint64_t **)((char *)thread + metric_types[metric].values_offset);
}

static inline size_t *metric_length(const ProfileThread *thread, enum metric metric)
{
    return (size_t *)((char *)thread + metric_types[metric].length_offset);
}

/* One stack of a thread, with what was measured while it was the thread's whole stack. */
struct sample {
    uint32_t call; /* the innermost */
    uint64_t values[METRIC_COUNT];
    size_t next; /* one more than its index in the thread's lists */
};

/* Moves on from {0} through the thread's stacks, by rising call number. */
static inline bool sample_next(struct sample *sample, const ProfileThread *thread)
{
    size_t index = sample->next;

    if (index >= thread->n_call_step)
        return false;
    sample->next++;
    sample->call += thread->call_step[index];
#pragma GCC unroll 8
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        sample->values[metric] =
            index < *metric_length(thread, metric) ? (*metric_values(thread, metric))[index] : 0;
    return true;
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `name` */
#define for_each_sample(name, thread) for (struct sample name = {0}; sample_next(&name, thread);)

/* On a CPU and blocked. */
static inline uint64_t sample_wall_us(const struct sample *sample)
{
    return sample->values[METRIC_CPU] + sample->values[METRIC_BLOCKED];
}

/* 0 if it is not known. */
static inline uint64_t thread_core_wait_us(const ProfileThread *thread)
{
    return thread->core_wait_known ? thread->core_wait_us : 0;
}

/* The rest of its life, whether or not a sample tells where. */
static inline uint64_t thread_blocked_us(const ProfileThread *thread)
{
    return excess(thread->wall_us, thread->cpu_us + thread_core_wait_us(thread));
}

#endif
