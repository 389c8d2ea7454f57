/* The state's rows for what is measured beside the time in functions. The rules of state.h hold. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_DETAIL_ROWS_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_DETAIL_ROWS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/limits.h"

struct io_counts {
    uint64_t read_bytes;
    uint64_t written_bytes;
    uint64_t calls;
};

/* Part of a process's row. */
struct process_details {
    uint32_t leader; /* the first process of its run on this node */
    uint32_t gpu_library;
    uint32_t cpus;
    uint32_t cpu_count;
    uint32_t job_nodes;
    bool io_known;
    struct io_counts io;

    uint64_t node_peak_kib;
    uint64_t memory_limit_kib;
    uint64_t limited_peak_kib;
    uint64_t energy_uj;
    uint64_t energy_ns; /* during which that was drawn */

    uint32_t no_counters;
    uint32_t counter_names; /* comma-separated */
    uint64_t counts[LIMIT_COUNTERS];
    uint64_t counted_ns;

    uint32_t latest_call;
    bool latest_blocked;
    uint32_t crash_signal;
    uint32_t crash_call;
    uint32_t crash_address;

    uint64_t stopped_us;
    uint64_t region_calls_dropped;
    uint64_t region_calls_unmatched;

    uint32_t tag;
    uint32_t loaded_modules;
    bool stdin_unseen;
    uint64_t stdin_hash;
    uint64_t inputs_hash;
};

/* A region that a process named. */
struct named_region_row {
    uint32_t process;
    uint32_t index; /* in its segment */
    uint32_t name;
    uint64_t calls;
    uint64_t total_us;
    uint64_t self_us;
    uint64_t other_threads_calls;
    uint64_t other_threads_us;
};

/* One instruction in which a run's samples fell. */
struct address_row {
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

#define TIMELINE_MARKS (LIMIT_TICKS / TICKS_PER_MARK)

struct timeline_bank {
    uint32_t ticks[LIMIT_TICKS];
    uint64_t rss_kib[TIMELINE_MARKS];
    uint64_t read_kib[TIMELINE_MARKS];
    uint64_t written_kib[TIMELINE_MARKS];
};

/* A full bank is thinned into the other one, and one store of `extent` switches over. */
struct timeline_row {
    uint32_t process;
    _Atomic uint32_t extent; /* halvings << 16 | ticks; the bank in use is halvings % 2 */
    struct timeline_bank banks[2];
};

#endif
