/* All that the collector has learnt, in a mapped file, so that a collector that was killed is
 * simply started again. The job cannot open that file: see common/site/collector_link.c.
 *
 * Tables only grow. A row is written whole before its table's count is raised, and refers only to
 * rows that are counted, so the file is sound at every instruction. Rows never move. They are
 * numbered from 1; 0 means none, or no room. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_STATE_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_STATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/limits.h"
#include "common/format/metrics.h"
#include "sampler/collector/core/map.h"

struct stored_module {
    uint64_t key;
    uint32_t path;        /* texts are numbers for state_text() */
    uint32_t reads_begun; /* of its symbols, and not finished: each one ended a collector */
    uint32_t build_id_size;
    uint8_t build_id[28];
    uint64_t content_id; /* only without a build id; 0 if not known */
};

/* As ProfileSource has it. */
struct stored_source {
    uint32_t language; /* 0 for a function that has no source */
    uint32_t library;
    uint32_t file;
    uint32_t line;
    uint8_t role;
    bool internal;
};

struct stored_function {
    uint64_t offset;
    uint32_t module;
    uint32_t name;
    uint8_t kind;
    bool openmp_region;
    bool restored; /* stands for a frame that a tail call took off the stack */
    struct stored_source source;
};

struct stored_call {
    uint32_t parent;
    uint32_t function;
    uint16_t depth;    /* in frames that were on the stack */
    uint16_t restored; /* the frames that were put back among those */
};

/* What was measured of a thread with one call innermost. */
struct stored_time {
    uint32_t thread;
    uint32_t call;
    uint64_t values[METRIC_COUNT]; /* times are in nanoseconds */
};

/* What a thread's row held before the task that is being added to it. All 0 outside a sum. */
struct earlier_threads {
    uint64_t wall_ns;
    uint64_t cpu_ns;
    uint64_t core_wait_ns;
    uint64_t dropped;
    uint64_t handler_ns;
    uint32_t threads;
};

struct stored_thread {
    uint32_t process;
    uint32_t slot;
    /* The last sample's call << 32 | the ring's tail: one store moves both. */
    _Atomic uint64_t cursor;
    uint64_t wall_ns;
    uint64_t cpu_ns;
    uint64_t core_wait_ns;
    uint64_t suspended_ns;        /* part of core_wait_ns */
    uint64_t unseen_wait_ns;      /* likewise: estimated, for after threads' last looks */
    int64_t taken_ns;             /* likewise: by interrupts or a hypervisor; see stretch.h */
    uint64_t core_wait_ns_before; /* of the program that was here before an exec */
    bool core_wait_based;
    uint32_t threads;
    uint64_t samples;
    uint64_t dropped_by_process;
    uint64_t dropped_by_collector;
    uint64_t cut;
    uint64_t stopped_samples; /* part of samples */
    uint64_t blocked_samples;
    uint64_t handler_ns;
    uint64_t outside_ns;      /* of its CPU time, what was sampled from outside */
    _Atomic uint64_t started; /* the id of the last process whose start was charged to it */

    /* In a sum of brief tasks: the id of the latest, whose ring the cursor is in. */
    _Atomic uint64_t task;
    struct earlier_threads earlier;
};

/* Of processes that were too brief for rows of their own. */
struct brief_figures {
    uint64_t count;
    uint64_t failed;
    uint64_t total_ns; /* of their lives, as are the next two */
    uint64_t shortest_ns;
    uint64_t longest_ns;
    uint64_t cpu_ns; /* of their threads */
    uint64_t user_us;
    uint64_t system_us;
};

/* The probes' records of the process follow it in its row. */
struct stored_process {
    uint64_t id;
    uint64_t pid_namespace;
    uint64_t word_breaks; /* of its command */
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t program;
    uint32_t command;
    uint32_t launch;
    uint32_t launcher;
    uint32_t rank;
    uint32_t launch_ranks;
    uint32_t forked_from;
    uint32_t parent;   /* its nearest ancestor that had a row when it got its own */
    uint32_t leader;   /* the first process of its run on this node; 0 until it is known */
    uint32_t obstacle; /* to the sampler; it may be sampled from outside all the same */
    uint32_t refusal;  /* an OutsideRefusal */
    uint32_t mpi_library;
    uint32_t threads_not_sampled;
    uint32_t threads_attached;
    uint32_t threads_refused;
    bool has_children;
    bool task;
    bool plumbing;
    bool cpu_known;
    bool died_in_memory_kill; /* it died without a word while its cgroup's count of those rose */
    uint32_t ending;
    uint32_t ending_code;
    uint64_t start_ns;
    uint64_t end_ns; /* the last time that it is known to have lived */
    uint64_t user_us;
    uint64_t system_us;
    uint64_t threads_cpu_ns; /* often more recent than those two */
    uint64_t user_us_before;
    uint64_t system_us_before;
    uint64_t peak_rss_kib;
    uint32_t oom_file;          /* where its cgroup counts kills for lack of memory */
    uint64_t oom_kills;         /* that count, while it lived */
    struct brief_figures brief; /* if the row is a sum */
};

/* The probes' tables are numbered on from these. */
enum state_table {
    TABLE_TEXT,
    TABLE_MODULES,
    TABLE_FUNCTIONS,
    TABLE_CALLS,
    TABLE_TIMES,
    TABLE_THREADS,
    TABLE_PROCESSES,
    CORE_TABLES,
    TABLES_MAX = 48
};

struct table_shape {
    size_t row_bytes;
    size_t rows_max;                  /* it also keeps a profile within what readers accept */
    uint64_t (*key)(const void *row); /* NULL for a table that is only appended to */
};

static inline uint64_t key_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* What the probes add to the state. */
struct state_layout {
    size_t record_bytes; /* after each process; a multiple of 8 */
    size_t table_count;
    struct table_shape tables[TABLES_MAX - CORE_TABLES];
};

struct mapped_table {
    struct table_shape shape;
    size_t stride; /* from one row to the next */
    char *rows;
    size_t reserved; /* bytes */
    struct map index;
};

struct totals {
    uint64_t epoch_offset_ns;     /* from the monotonic clock to the calendar's */
    struct brief_figures counted; /* those that are in no sum */
    uint32_t sums;

    /* The brief process that is being added, if any; see brief.h. */
    _Atomic uint64_t adding_id;
    uint32_t adding_to; /* a sum's row, or 0 for `counted` */
    struct brief_figures after_adding;

    uint64_t processes_lost;
    uint64_t collector_cpu_ns;
    uint64_t interruptions_ns; /* what sampling from outside has cost the threads */
    uint64_t task_notes_applied;
    uint32_t restarts;
    uint32_t greatest_slowdown;
};

struct state {
    struct totals *totals;
    char *texts;
    struct stored_module *modules;
    struct stored_function *functions;
    struct stored_call *calls;
    struct stored_time *times;
    struct stored_thread *threads;

    /* Private to state.c. */
    struct state_header *header;
    int fd;
    size_t budget;
    size_t file_bytes;
    size_t table_count;
    struct mapped_table tables[TABLES_MAX];
};

/* Takes up what the file holds, or begins afresh. With -1 for `fd` it is in plain memory.
 * Rows and their indexes get `budget` bytes. */
struct state *state_open(int fd, size_t budget, const struct state_layout *layout);
void state_close(struct state *state);

/* Forgets all rows, and counts their processes as lost. */
void state_begin_afresh(struct state *state);

/* The number of the table's last row. */
uint32_t state_count(const struct state *state, enum state_table table);

static inline void *state_row(const struct state *state, enum state_table table, size_t number)
{
    return state->tables[table].rows + number * state->tables[table].stride;
}

static inline struct stored_process *state_process(const struct state *state, size_t number)
{
    return state_row(state, TABLE_PROCESSES, number);
}

/* Rows have keys: a module its `key`, a function its module, offset and
 * `restored`, a call its parent and
 * function, a time its thread and call, a thread its process and slot, a process its id. `row`
 * needs only those fields for state_find. */
uint32_t state_find(const struct state *state, enum state_table table, const void *row);
uint32_t state_find_or_add(struct state *state, enum state_table table, const void *row);

/* The process is found by this id from now on. */
void state_rename_process(struct state *state, uint32_t process, uint64_t id);

uint32_t state_add_text(struct state *state, const char *text);
const char *state_text(const struct state *state, uint32_t text);

/* For a table without a key. Returns the number of the first of the rows. */
uint32_t state_append(struct state *state, enum state_table table, const void *rows, size_t count);

/* Adds to what a thread has of a metric at a call. Returns whether there was room. */
bool state_charge(struct state *state, uint32_t thread, uint32_t call, enum metric metric,
                  uint64_t amount);

/* Whether what room is left should be kept for short stacks and for processes. */
bool state_is_tight(const struct state *state);

#endif
