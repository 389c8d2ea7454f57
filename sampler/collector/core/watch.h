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
#include "sampler/collector/core/stretch.h"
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
    struct running_stretch stretch;
    uint32_t blocked_call; /* where it was at the last look; 0 if not blocked */
    uint32_t last_wait;    /* the latest such call that was not 0 */
    uint64_t last_wait_ns;
    struct attachment *attachment; /* while it is sampled from outside */
    uint64_t outside_ns;           /* charged from outside since the sampler's last sample */
    uint64_t silent_user_us;       /* its user time when it was first found to give no samples */
    bool refused;                  /* no event could be had for it */
    bool gone;                     /* a look found it no more */
    bool suspended;
    bool look_again; /* that stack may pass through a file that was just loaded */
};

struct unslotted_thread {
    pid_t tid;
    uint64_t cpu_ns;        /* when it was first seen */
    uint64_t cpu_ns_before; /* what a slot has counted already */
};

/* What unslotted.h remembers of a process between its looks. */
struct unslotted {
    VECTOR(struct unslotted_thread) threads;
    uint64_t next_look_ns;
};

struct watch {
    struct process_info info; /* our own copy, made safe */
    struct identity identity;
    char name[WATCH_NAME_LENGTH + 1];
    int fd;
    struct segment_header *header; /* NULL for process info alone */
    uint32_t slots;                /* mapped */
    uint32_t events_seen;          /* at the start of this round */

    /* These are startup.h's. The first is set only in the round in which the file is opened. */
    const struct watch *before_exec;
    bool has_start;
    uint64_t startup_ns; /* the CPU time that went before the sampler's start */

    bool plumbing;        /* a shell, a launcher or a wrapper, by the site's rules */
    struct watch *parent; /* these two are ancestry.h's */
    uint32_t ancestor;
    bool has_children;
    bool needed; /* as the parent of a process with a row */

    bool declined;  /* adoption.h has decided */
    bool forbidden; /* and the kernel allows no sampling from outside */

    bool lived_on; /* it may be starting, and still lived after this round had read the folder */

    bool ended;
    bool waiting;             /* ended, but what to add it to is not yet known */
    bool summed;              /* `number` is that of a sum of brief tasks, and there is no `row` */
    uint32_t killed_by;       /* the signal, if it has no row and its parent told */
    bool replaced;            /* by an exec that we saw */
    uint64_t alive_ns;        /* when it was last seen */
    uint64_t cpu_ns;          /* as its segment told in this round */
    struct process_stat stat; /* without a sampler: the last that was of this program */
    uint64_t polled_ns;       /* when its figures in /proc were last read */
    uint64_t oom_kills;
    struct stored_process *row;
    uint32_t number; /* of that row */

    /* For a living process with a row. */
    pid_t pid; /* as we know it */
    struct loader loader;
    struct remote *remote;
    uint32_t modules_when_listed;
    bool met;             /* the probes have been told of its start */
    uint64_t probed_ns;   /* when they last polled it */
    uint64_t images_seen; /* the remote's generation when they were last told of its libraries */

    struct freezer freezer;
    struct thread_watch *threads;
    uint32_t thread_count;
    struct compiler *compiler;         /* jit/jit.h's */
    uint16_t *modules;                 /* from the segment's indexes to the state's */
    struct interpreters *interpreters; /* sources/interpreted.c's */
    struct unslotted unslotted;

    _Alignas(max_align_t) char probe_memory[];
};

static inline struct slot *watch_slot(const struct watch *watch, uint32_t index)
{
    return (struct slot *)((char *)watch->header + segment_slot_offset(index));
}

/* Whether the sampler is in the process. Otherwise its segment, if it has one, is our own work. */
static inline bool watch_is_preloaded(const struct watch *watch)
{
    return watch->info.obstacle == OBSTACLE_NONE;
}

/* Whether the sampler may yet start in it: the loader, or a constructor, may just take long. */
static inline bool watch_may_be_starting(const struct watch *watch)
{
    return watch->info.obstacle == OBSTACLE_UNEXPLAINED;
}

/* The sampler's lock on it goes with an exec or an exit. */
bool watch_holds_its_segment(const struct watch *watch);

bool watch_is_same_program(const struct watch *watch, const struct process_stat *stat);

/* After an exec, what /proc tells is of the next program. So read first, and then ask this. */
bool watch_runs_its_program(const struct watch *watch);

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
