/* The file on tmpfs that one process shares with the collector. Samples are in it from the moment
 * they are taken, so they survive any death of the process.
 *
 *     header | main thread's slot | events | modules | areas | other slots ... | far areas
 *
 * Rules:
 * - The file is sparse. The process makes a page real before it publishes anything on it, and the
 *   collector reads only what was published: touching a hole on a full tmpfs raises SIGBUS.
 * - Nobody waits. What finds no room is dropped and counted.
 * - The process holds an open-file lock through its mapping, with no descriptor. The lock goes when
 *   the mapping does, which tells the collector of an exit or exec without trusting a pid.
 * - The program can scribble on any of this: the collector checks all that it reads. */
#ifndef SITEPROF_SAMPLER_SEGMENT_H
#define SITEPROF_SAMPLER_SEGMENT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/base/limits.h"
#include "common/inject/process_info.h"
#include "sampler/frame.h"
#include "sampler/jit_hints.h"
#include "sampler/stopwatch.h"

#define SEGMENT_PAGE 4096UL
#define SEGMENT_EVENTS 512
#define SEGMENT_MODULES 1000
#define SEGMENT_SLOT_BYTES (32 * KIB)
#define SEGMENT_AREA_BYTES (32 * KIB)

/* A fork makes its segment at its first sample, or as it exits if it has used this much CPU time.
 */
#define SEGMENT_FORK_CPU_NS 2000000

_Static_assert(SEGMENT_MODULES <= 1 << FRAME_INDEX_BITS, "a frame must be able to name any module");

/* A sample in a ring: these words, then `fresh` frames, outermost first. They continue the `kept`
 * outermost frames of the ring's previous sample. */
enum sample_word {
    SAMPLE_SHAPE,   /* kept << 32 | fresh */
    SAMPLE_CPU_NS,  /* the thread's CPU time that this sample stands for; see timer.c */
    SAMPLE_TIME_NS, /* when it was taken, by the monotonic clock */
    SAMPLE_WORDS
};

/* A thread's figures and the ring of its samples. When the thread ends, the next one takes over. */
struct slot {
    _Atomic uint32_t head; /* words written, modulo the ring's size; by the thread alone */
    _Atomic uint32_t tail; /* words read; by the collector alone */

    /* Odd while a thread lives here. It changes after the fields below when a thread comes, and
     * before them when it goes. */
    _Atomic uint32_t turn;
    uint32_t tid;
    uint64_t pthread; /* by which an interpreter knows it */
    uint32_t outside; /* the collector claimed the slot, and writes these figures in its own ids */
    uint64_t start_ns;
    uint64_t cpu_ns_before; /* the thread's CPU clock at start_ns */
    uint64_t cpu_ns;        /* since then, as of seen_ns */
    uint64_t seen_ns;
    uint64_t core_wait_ns; /* the kernel's count at exit or at the collector's last look, or 0 */

    /* Of the threads that have left. */
    uint64_t past_wall_ns;
    uint64_t past_cpu_ns;
    uint64_t past_core_wait_ns;

    uint64_t dropped;
    uint64_t handler_ns;
    _Atomic uint32_t crash_signal; /* if set, the last sample is where the thread crashed */
    uint64_t scratch;              /* written to make the page real */
    uint64_t
        owner; /* the segment's id, by which the process knows that the mapping is still this */
    uint64_t ring[];
};

static inline void slot_leave(struct slot *slot)
{
    slot->turn++;
    slot->past_wall_ns += slot->seen_ns - slot->start_ns;
    slot->past_cpu_ns += slot->cpu_ns;
    slot->past_core_wait_ns += slot->core_wait_ns;
    slot->core_wait_ns = 0;
}

/* A child that the process reaped. Any thread claims the next place; `number` publishes it. */
struct event {
    _Atomic uint32_t number; /* its place in the sequence, plus one */
    uint32_t pid;
    uint16_t wait_status;
    uint16_t cpu_known;
    uint32_t scratch; /* written to make the page real */
    uint64_t user_us;
    uint64_t system_us;
};

/* A file with code, listed when a stack first passes through it. */
struct module {
    uint32_t build_id_size;
    uint8_t build_id[28];
    uint64_t head_at;   /* where its first page is in the process; 0 if not known */
    uint64_t head_hash; /* of that, by unwind/stamp.h */
    char path[464];     /* as the loader has it; empty for the program itself */
};

/* A measurement's own part of the segment, laid out by a header of its own. The first ones have
 * SEGMENT_AREA_BYTES each and are mapped with the segment. A far one lies beyond the last slot, and
 * is mapped by whoever needs it. */
enum area {
    AREA_NAMED_REGIONS,
    AREA_FIRST_FAR,
    AREA_TRAFFIC = AREA_FIRST_FAR,
    AREA_SOURCES,
    AREA_FIRST_ADDON, /* addon.h */
    AREA_COUNTS = AREA_FIRST_ADDON,
    AREA_HEAP,
    AREA_TRACE,
    AREA_KERNELS,
    AREAS
};

enum area_state {
    AREA_UNUSED, /* it may be a hole */
    AREA_OPEN,
    AREA_INCOMPLETE, /* something could not be recorded, so none of it may be shown */
};

/* On the header's page, which is always real: its words can count what found no room. */
struct area_entry {
    _Atomic uint32_t state; /* an enum area_state */
    _Atomic uint64_t words[2];
};

struct segment_header {
    struct process_info info;
    uint64_t address; /* of this header in the process, to prove whose a pid is */

    _Atomic uint64_t interval_ns; /* the collector lengthens it to keep within the budget */
    _Atomic uint32_t slots;       /* in use; the main thread's is the first */
    _Atomic uint32_t modules;     /* claimed; a frame names one only once it is filled in */
    _Atomic uint32_t event_head;
    _Atomic uint32_t event_tail;
    _Atomic uint32_t threads_not_sampled;
    shared_stopwatch stopped; /* runs while the program has stopped sampling */
    struct area_entry areas[AREAS];
    struct jit_hints jit;

    /* Refinements from a process that ends in an orderly way. Nothing depends on them. */
    _Atomic uint32_t exited;
    uint32_t exit_status;
    uint64_t exit_ns;
    uint64_t user_us;
    uint64_t system_us;
    uint64_t peak_rss_kib;
    char io[128]; /* the start of /proc/self/io */
};

/* The main slot begins on the header's page, so a brief process touches one page in all. */
#define SEGMENT_MAIN_SLOT_AT 2304UL
#define SEGMENT_EVENTS_AT (256 * KIB)
#define SEGMENT_MODULES_AT (SEGMENT_EVENTS_AT + SEGMENT_EVENTS * sizeof(struct event))
#define SEGMENT_AREAS_AT (SEGMENT_MODULES_AT + SEGMENT_MODULES * sizeof(struct module))
#define SEGMENT_SLOTS_AT (SEGMENT_AREAS_AT + AREA_FIRST_FAR * SEGMENT_AREA_BYTES)

_Static_assert(sizeof(struct segment_header) <= SEGMENT_MAIN_SLOT_AT, "the header is too large");
_Static_assert(SEGMENT_SLOTS_AT % SEGMENT_PAGE == 0, "slots are mapped one by one");

static inline size_t segment_slot_offset(uint32_t index)
{
    return index == 0 ? SEGMENT_MAIN_SLOT_AT : SEGMENT_SLOTS_AT + (index - 1) * SEGMENT_SLOT_BYTES;
}

/* The bytes that hold `slots` slots, the main one included. */
static inline size_t segment_size(uint32_t slots)
{
    return segment_slot_offset(slots);
}

static inline uint32_t segment_ring_words(uint32_t index)
{
    size_t bytes = index == 0 ? SEGMENT_EVENTS_AT - SEGMENT_MAIN_SLOT_AT : SEGMENT_SLOT_BYTES;

    return (uint32_t)((bytes - sizeof(struct slot)) / sizeof(uint64_t));
}

static inline uint32_t ring_used(uint32_t head, uint32_t tail, uint32_t words)
{
    return head >= tail ? head - tail : words - tail + head;
}

static inline struct event *segment_event(struct segment_header *header, uint32_t number)
{
    return (struct event *)((char *)header + SEGMENT_EVENTS_AT) + number % SEGMENT_EVENTS;
}

static inline struct module *segment_module(struct segment_header *header, uint32_t index)
{
    return (struct module *)((char *)header + SEGMENT_MODULES_AT) + index;
}

static inline void *segment_area(struct segment_header *header, enum area area)
{
    return (char *)header + SEGMENT_AREAS_AT + area * SEGMENT_AREA_BYTES;
}

static inline bool segment_is_stopped(const struct segment_header *header)
{
    return stopwatch_running(header->stopped) != 0;
}

#endif
