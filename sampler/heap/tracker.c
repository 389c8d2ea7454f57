#include "sampler/heap/tracker.h"

#include <pthread.h>

#include "sampler/addon.h"
#include "sampler/heap/mappings.h"
#include "sampler/heap/rows.h"
#include "sampler/preload/kernel.h"

/* A fault in the area must reach the sampler's handler. */
#define BLOCKED_SIGNALS (~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS)))
#define LOCK_SPINS 200

enum lock_state {
    LOCK_FREE,
    LOCK_TAKEN,
    LOCK_AWAITED,
};

struct hold {
    uint64_t mask;
    uint64_t now_ns;
};

THREAD_LOCAL struct heap_thread heap_thread;

static struct {
    _Atomic uint32_t lock;
    _Atomic long pid; /* whose tables these are */
    _Atomic uint64_t births;
    _Atomic bool started;
    _Atomic bool interrupted;
} tracker;

static struct segment_header *find_segment(void)
{
    return &siteprof_sampler_services ? siteprof_sampler_services.segment() : NULL;
}

static void give_up(struct segment_header *header, enum heap_obstacle obstacle)
{
    allocator_stand_aside();
    header->areas[AREA_HEAP].words[0] = obstacle;
    header->areas[AREA_HEAP].state = AREA_INCOMPLETE;
}

/* If the segment is out of reach now, the next change tells of this. */
static void interrupt(void)
{
    struct segment_header *header = find_segment();

    tracker.interrupted = true;
    if (header)
        give_up(header, HEAP_INTERRUPTED);
}

/* In a fork's child the holder may be gone: before our handler has run, or if none runs. */
static bool take_lock(void)
{
    for (int spin = 0; spin < LOCK_SPINS; spin++) {
        uint32_t expected = LOCK_FREE;

        if (tracker.lock == LOCK_FREE
            && atomic_compare_exchange_strong(&tracker.lock, &expected, LOCK_TAKEN))
            return true;
    }
    if (RAW_SYSCALL(SYS_getpid) != tracker.pid)
        return false;
    while (atomic_exchange(&tracker.lock, LOCK_AWAITED) != LOCK_FREE)
        RAW_SYSCALL(SYS_futex, &tracker.lock, FUTEX_WAIT_PRIVATE, LOCK_AWAITED);
    return true;
}

static void end_change(const struct hold *hold)
{
    if (atomic_exchange(&tracker.lock, LOCK_FREE) == LOCK_AWAITED)
        RAW_SYSCALL(SYS_futex, &tracker.lock, FUTEX_WAKE_PRIVATE, 1);
    heap_thread.holds_lock = false;
    kernel_set_mask(hold->mask);
}

/* A fork's child has an area of its own. Until our handler has run, the rows are its parent's. */
static bool reach_area(struct segment_header *header, uint64_t now_ns)
{
    struct heap_area *area = siteprof_sampler_services.area(AREA_HEAP, sizeof *area);

    if (area && !rows_are_open()) {
        rows_open(area, now_ns);
        header->areas[AREA_HEAP].state = AREA_OPEN;
    }
    return area && rows_are_in(area);
}

/* A process that has confined itself has no segment for us, and must see no system call of ours. */
static bool begin_change(struct hold *hold)
{
    struct segment_header *header = find_segment();

    if (heap_thread.holds_lock)
        return false;
    if (tracker.interrupted || (!header && (tracker.started || rows_are_open()))) {
        interrupt();
        return false;
    }
    hold->mask = kernel_change_mask(SIG_BLOCK, BLOCKED_SIGNALS);
    hold->now_ns = kernel_clock(CLOCK_MONOTONIC);
    if (!tracker.pid)
        tracker.pid = RAW_SYSCALL(SYS_getpid);
    if (!take_lock()) {
        kernel_set_mask(hold->mask);
        return false;
    }
    heap_thread.holds_lock = true;
    if (header && !reach_area(header, hold->now_ns)) {
        end_change(hold);
        interrupt();
        return false;
    }
    rows_set_time(hold->now_ns);
    return true;
}

uint64_t tracker_latest_birth(void)
{
    return tracker.births;
}

void tracker_drop_block(const void *block, uint64_t latest_birth)
{
    struct share share;
    struct hold hold;

    if (!blocks_seem_to_have(block) || !begin_change(&hold))
        return;
    if (blocks_take(block, latest_birth, &share))
        rows_release(&share);
    end_change(&hold);
}

static bool add_mapping(struct address_range range, const struct share *share)
{
    return mappings_cut(range, ANY_BIRTH, rows_release)
           && mappings_add(range, share, ++tracker.births);
}

static bool add_block(struct address_range range, const struct share *share)
{
    return blocks_add((const void *)range.start, share, ++tracker.births);
}

/* Returns the time, or 0. It is apart, so that other calls need no room for a stack. */
__attribute__((noinline)) static uint64_t record(struct address_range range, struct share *share,
                                                 __typeof__(add_block) *add)
{
    struct heap_stack stack;
    struct hold hold;
    bool added;

    stack.depth = 0;
    if (share->counted.bytes > 0 && find_segment())
        stack_take(&stack);
    if (!begin_change(&hold))
        return 0;
    rows_note_interval(heap_thread.sampling.counted.stretch);
    share->row = rows_find(&stack);
    added = add(range, share);
    if (added)
        rows_add(share);
    end_change(&hold);
    if (!added)
        interrupt();
    return hold.now_ns;
}

static void record_sample(struct address_range range, struct share *share,
                          __typeof__(add_block) *add)
{
    uint64_t now_ns = record(range, share, add);

    if (now_ns && share->counted.bytes > 0)
        sampling_keep_pace(&heap_thread.sampling, now_ns);
}

/* A signal handler that maps memory must not find the draws half made. */
static struct share weigh(size_t size)
{
    struct share share = {{0, 0}, 0, 0};

    if (sampling_passes_over(&heap_thread.sampling, size))
        return share;
    heap_thread.in_allocator = true;
    share = sampling_weigh(&heap_thread.sampling, size, rows_live_bytes());
    heap_thread.in_allocator = false;
    return share;
}

void tracker_note_block(const void *block, size_t size)
{
    struct address_range range = {(uintptr_t)block, (uintptr_t)block + size};
    struct share share = weigh(size);

    if (!share_is_empty(&share))
        record_sample(range, &share, add_block);
}

void tracker_note_exact_block(const void *block, size_t size)
{
    struct address_range range = {(uintptr_t)block, (uintptr_t)block + size};

    record(range, &(struct share){.counted = {size, 0}, .gauged_bytes = size}, add_block);
}

void tracker_note_mapping(struct address_range range)
{
    struct share share = weigh(range.end - range.start);

    record_sample(range, &share, add_mapping);
}

void tracker_drop_mappings(struct address_range range, uint64_t latest_birth)
{
    struct hold hold;
    bool dropped;

    if (!mappings_exist() || !begin_change(&hold))
        return;
    dropped = mappings_cut(range, latest_birth, rows_release);
    end_change(&hold);
    if (!dropped)
        interrupt();
}

bool tracker_has_mapping_at(uintptr_t address)
{
    struct hold hold;
    bool found;

    if (!mappings_exist() || !begin_change(&hold))
        return false;
    found = mappings_have(address);
    end_change(&hold);
    return found;
}

/* What the child inherits is its parent's to answer for. */
static void restart_in_child(void)
{
    tracker.lock = LOCK_FREE;
    tracker.pid = 0;
    tracker.interrupted = false;
    blocks_forget();
    mappings_forget();
    rows_forget();
}

/* The sampler has started by now, if it does at all: it is behind us in LD_PRELOAD. */
__attribute__((constructor)) static void start(void)
{
    struct segment_header *header = find_segment();
    enum heap_obstacle obstacle;
    bool visible = allocator_is_visible(&obstacle);
    struct hold hold;

    tracker.started = true;
    if (!header) {
        allocator_stand_aside();
        return;
    }
    if (!visible) {
        give_up(header, obstacle);
        return;
    }
    siteprof_sampler_services.add_code(AREA_HEAP, allocator_own_code());
    pthread_atfork(NULL, NULL, restart_in_child);
    if (begin_change(&hold))
        end_change(&hold);
}
