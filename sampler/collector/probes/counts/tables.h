/* What the probe of mode counts keeps in the state. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_COUNTS_TABLES_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_COUNTS_TABLES_H

#include "sampler/call_counts.h"
#include "sampler/collector/core/probe.h"

enum counts_table {
    COUNTS_ENTRIES,
    COUNTS_CALLS,
    COUNTS_SIZES,
    COUNTS_WISHES,
};

/* A counted function's entry, for all processes of the node. Its key is the first three fields. */
struct stored_entry {
    uint64_t address;
    uint32_t module;
    uint32_t name;
    uint32_t frame; /* the state's function at that address, or 0 */
    uint8_t flags;  /* a sum of enum counted_flag */
    bool is_judged; /* set after the next */
    uint8_t doubt;  /* that its debug information leaves */
};

/* The next three begin with their key: a process, and an index in its listing. */
struct stored_calls {
    uint32_t process;
    uint32_t index;
    uint32_t entry;
    uint32_t doubt;
    uint64_t calls;
};

/* Here the key goes on to the sizes, and the index is a shape's key. */
struct stored_sizes {
    uint32_t process;
    uint32_t key;
    uint32_t sizes[SHAPE_DIMENSIONS];
    uint64_t calls;
};

/* One that had found nothing when it was first read. */
struct stored_wish {
    uint32_t process;
    uint32_t index;
    uint32_t text;
    uint32_t doubt; /* none once it has found something */
};

struct counts_record {
    uint8_t state; /* a ProfileCounts__State */
    uint8_t doubt_of_all;
    uint8_t wishes;
    bool overflowed;
};

static inline enum state_table counts_table(const struct active_probe *self,
                                            enum counts_table table)
{
    return (enum state_table)(self->table + table);
}

static inline uint32_t counts_row_count(const struct active_probe *self, enum counts_table table)
{
    return state_count(self->collector->state, counts_table(self, table));
}

static inline void *counts_row(const struct active_probe *self, enum counts_table table,
                               uint32_t number)
{
    return state_row(self->collector->state, counts_table(self, table), number);
}

#endif
