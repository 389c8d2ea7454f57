/* A probe measures one thing beside the call tree. It is a folder of sampler/collector/probes/ that
 * defines a `struct probe`, and a row of probes/table.c. The core knows it by that row alone.
 *
 * It declares its room, which the core gives it zeroed:
 * - memory, for the node and for each process, which is lost if the collector is killed;
 * - a record of each process, and tables, in the state. The rules of state.h hold for those. A
 *   record comes with its process's row, so it is always there; a table may have no room.
 *
 * Every hook is optional. Those that take a watch are called only for a sampled process that has a
 * row, except release_process and as sums_samples says. Probes are called in the order of the
 * table, so one may read what an earlier one has just measured: see probe_find(). */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_PROBE_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_PROBE_H

#include "common/base/arena.h"
#include "common/base/buffer.h"
#include "sampler/collector/core/watch.h"

#define PROBE_TABLES_MAX 4

struct active_probe;

/* A sample of CPU time, charged to a call. */
struct cpu_sample {
    uint32_t slot; /* of its thread; 0 is the main thread's */
    uint32_t call;
    uint64_t address; /* of its innermost frame */
    uint64_t cpu_ns;
    uint64_t time_ns;      /* when it was taken, as the process tells; 0 if not known */
    uint32_t crash_signal; /* if set, the thread's last sample is where it crashed */
};

/* Two looks in a row at a thread. A call is where it was blocked then, or 0 if it was not. */
struct looks {
    uint32_t slot;
    uint32_t call_before;
    uint32_t call;
    uint64_t before_ns;
    uint64_t now_ns;
    uint64_t blocked_ns; /* of the time between them */
};

struct probe {
    size_t node_bytes;
    size_t process_bytes;
    size_t record_bytes;
    struct table_shape tables[PROBE_TABLES_MAX];

    bool sums_samples; /* on_sample is also for brief tasks, whose watch has their sum's number */
    void (*on_sample)(const struct active_probe *self, struct watch *watch,
                      const struct cpu_sample *sample);
    /* If either look found the thread blocked. */
    void (*on_blocked)(const struct active_probe *self, struct watch *watch,
                       const struct looks *looks);

    /* These follow a process's samples in each round, in this order. The first three come only
     * while it lives and can be read from outside. */

    /* Once for each collector. `environment` is for probe_variable(). */
    void (*on_start)(const struct active_probe *self, struct watch *watch,
                     const struct buffer *environment);
    /* When probe_poll_is_due(). */
    void (*on_poll)(const struct active_probe *self, struct watch *watch);
    /* When the list of its loaded files has been read again. */
    void (*on_libraries)(const struct active_probe *self, struct watch *watch);
    /* In every round, the last included, if its main thread has a row. */
    void (*on_update)(const struct active_probe *self, struct watch *watch);
    /* When its figures must be in the state: it has ended, or a snapshot follows. */
    void (*on_settle)(const struct active_probe *self, struct watch *watch);
    /* Its segment is about to go. A collector that is killed here leaves it to the next one. */
    void (*on_end)(const struct active_probe *self, struct watch *watch);

    /* The processes that ended are gone from the collector's watches. */
    void (*after_round)(const struct active_probe *self);

    /* Between rounds, while the collector is hurried. */
    void (*on_glance)(const struct active_probe *self);

    /* The last chance to add to the state. */
    void (*before_snapshot)(const struct active_probe *self);
    /* Process i of the profile is number i + 1 of the state. What is added may point into the state
     * and `arena`. Returns false if, for lack of memory, the profile would be wrong. */
    bool (*to_snapshot)(const struct active_probe *self, NodeProfile *profile, struct arena *arena);

    /* For what the probe's memory points to. */
    void (*release_process)(const struct active_probe *self, struct watch *watch);
    void (*release)(const struct active_probe *self);
};

/* Ends with NULL. */
extern const struct probe *const probe_table[];

/* A probe in one collector, with the places of its room. */
struct active_probe {
    const struct probe *probe;
    struct collector *collector;
    void *node;             /* its memory for the node */
    enum state_table table; /* its first; the others follow */
    size_t memory_offset;
    size_t record_offset;
};

static inline void *probe_memory(const struct active_probe *self, const struct watch *watch)
{
    return (char *)watch->probe_memory + self->memory_offset;
}

/* `process` is a number in the state, as a watch's is. */
static inline void *probe_record(const struct active_probe *self, size_t process)
{
    return (char *)(state_process(self->collector->state, process) + 1) + self->record_offset;
}

/* Another probe of the table. */
const struct active_probe *probe_find(const struct collector *collector, const struct probe *probe);

/* The value of a process's variable, or NULL. */
const char *probe_variable(const struct buffer *environment, const char *name);

/* A young process is polled more often, so that a short run has a timeline too. */
bool probe_poll_is_due(const struct collector *collector, uint64_t polled_ns, uint64_t start_ns);

#endif
