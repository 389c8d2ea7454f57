/* Finds the source lines of the addresses that samples fell in.
 *
 * Debug information can be huge or damaged, so a child reads it, within limits on time and memory.
 * What it does not get to is tried again for the next profile. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_LINES_LOOK_UP_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_LINES_LOOK_UP_H

#include "sampler/collector/core/probe.h"

/* One instruction in which a run's samples fell. */
struct stored_address {
    uint64_t address;
    uint32_t leader;
    uint32_t function;
    uint64_t cpu_ns;

    bool looked_up; /* set after the rest: only then do they count */
    uint32_t file;
    uint32_t line;
    uint32_t inlined;
    uint32_t call_file;
    uint32_t call_line;
};

struct lines_record {
    uint32_t crash_address; /* the number of a row, or 0 */
};

/* The probe's table, to be indexed by a row's number. */
static inline struct stored_address *lines_rows(const struct active_probe *self)
{
    return state_row(self->collector->state, self->table, 0);
}

extern const struct probe lines_probe;

void lines_look_up(const struct active_probe *self);

#endif
