/* What the collector has in memory of one file in the segment folder, and of the process behind
 * it. processes.h keeps it up to date. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_WATCH_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_WATCH_H

#include "common/base/bounds.h"
#include "common/base/clock.h"
#include "sampler/collector/core/collector.h"
#include "sampler/collector/core/freezer.h"
#include "sampler/collector/core/identity.h"
#include "sampler/collector/core/procfs.h"
#include "sampler/collector/outside/blocked_samples.h"

#define WATCH_NAME_LENGTH 16

/* What the looks at a slot's threads have seen, for the time that they have not. */
struct contention {
    uint64_t cpu_ns; /* these two are the slot's totals, as far as they are explained */
    uint64_t blocked_ns;
    uint64_t recent_cpu_ns; /* these two fade with each look */
    uint64_t recent_wait_ns;
};

/* What is known of the thread that now lives in a slot. */
struct thread_watch {
    uint32_t row;
    struct contention contention;
    uint32_t turn;     /* the slot's, when the rest was set */
    pid_t tid;         /* as we know it; 0 for none */
    uintptr_t pthread; /* 0 if not known */
    uintptr_t interpreter_hint;
    int schedstat_fd;
    int syscall_fd;
    struct schedule schedule;
    uint64_t looked_ns;
    uint64_t gap_ns; /* until the next look */
    int64_t blocked_ns;
    struct blocked_samples blocked_samples;
    uint32_t blocked_call; /* where it was at the last look; 0 if not blocked */
    uint32_t last_wait;    /* the latest such call that was not 0 */
    uint64_t last_wait_ns;
    bool suspended;
    bool look_again; /* that stack may pass through a file that was just loaded */
};

struct watch {
    struct process_info info; /* our own copy, made safe */
    struct identity identity;
    char name[WATCH_NAME_LENGTH + 1];
    int fd;
    struct segment_header *header; /* NULL for process info alone */
    uint32_t slots;                /* mapped */
    uint32_t events_seen;          /* at the start of this round */

    bool plumbing;        /* a shell, a launcher or a wrapper, by the site's rules */
    struct watch *parent; /* these two are ancestry.h's */
    uint32_t ancestor;
    bool needed; /* as the parent of a process with a row */

    bool ended;
    bool waiting;       /* ended, but what to add it to is not yet known */
    bool summed;        /* `number` is that of a sum of brief tasks, and there is no `row` */
    uint32_t killed_by; /* the signal, if it has no row and its parent told */
    bool replaced;      /* by an exec that we saw */
    uint64_t alive_ns;  /* when it was last seen */
    uint64_t cpu_ns;    /* as its segment told in this round */
    uint64_t polled_ns; /* when its figures in /proc were last read */
    uint64_t oom_kills;
    struct stored_process *row;
    uint32_t number; /* of that row */

    /* For a living process with a row. */
    struct loader loader;
    struct remote *remote;
    uint32_t modules_when_listed;
    bool met;             /* the probes have been told of its start */
    uint64_t probed_ns;   /* when they last polled it */
    uint64_t images_seen; /* the remote's generation when they were last told of its libraries */

    struct freezer freezer;
    struct thread_watch *threads;
    uint32_t thread_count;
    uint16_t *modules;                 /* from the segment's indexes to the state's */
    struct interpreters *interpreters; /* sources/interpreted.c's */

    _Alignas(max_align_t) char probe_memory[];
};

static inline struct slot *watch_slot(const struct watch *watch, uint32_t index)
{
    return (struct slot *)((char *)watch->header + segment_slot_offset(index));
}

/* Whether it is dropped at the end of this round. */
static inline bool watch_is_done(const struct watch *watch)
{
    return watch->ended && !watch->waiting;
}

/* When to read the stopwatches of a process with a row: they stand still once it has ended. */
static inline uint64_t watch_now_us(const struct watch *watch)
{
    return (watch->ended ? watch->row->end_ns : clock_ns(CLOCK_MONOTONIC)) / NS_PER_US;
}

#endif
