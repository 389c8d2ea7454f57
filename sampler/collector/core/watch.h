/* One file in the segment folder, and the process behind it.
 *
 * A process gets a row in the state only once it has proved not to be brief. Until then its samples
 * wait in its rings, so a script's million small commands cost the state nothing. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_WATCH_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_WATCH_H

#include "common/base/bounds.h"
#include "sampler/collector/core/collector.h"
#include "sampler/collector/core/details.h"
#include "sampler/collector/core/identity.h"
#include "sampler/collector/core/procfs.h"
#include "sampler/collector/outside/blocked_samples.h"

#define WATCH_NAME_LENGTH 16

/* What is known of the thread that now lives in a slot. */
struct thread_watch {
    uint32_t row;
    uint32_t turn; /* the slot's, when the rest was set */
    pid_t tid;     /* as we know it; 0 for none */
    int schedstat_fd;
    int syscall_fd;
    struct schedule schedule;
    uint64_t looked_ns;
    uint64_t gap_ns; /* until the next look */
    int64_t blocked_ns;
    struct blocked_samples blocked_samples;
    uint32_t blocked_call; /* where it was at the last look; 0 if not blocked */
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

    bool ended;
    bool replaced;      /* by an exec that we saw */
    uint64_t alive_ns;  /* when it was last seen */
    uint64_t polled_ns; /* when its figures in /proc were last read */
    uint64_t oom_kills;
    struct process_row *row;

    /* For a living process with a row. */
    struct loader loader;
    struct remote *remote;
    struct outside *outside;
    uint32_t modules_when_listed;
    struct details details;

    struct thread_watch *threads;
    uint32_t thread_count;
    uint16_t *modules; /* from the segment's indexes to the state's */
};

enum watch_outcome {
    WATCH_OPENED,
    WATCH_NOT_READY,
    WATCH_USELESS,
};

enum watch_outcome watch_open(struct collector *collector, const char *name, struct watch **opened);
void watch_close(struct watch *watch);

void watch_update(struct collector *collector, struct watch *watch);

static inline struct slot *watch_slot(const struct watch *watch, uint32_t index)
{
    return (struct slot *)((char *)watch->header + segment_slot_offset(index));
}

#endif
