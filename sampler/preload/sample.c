#include "sampler/preload/sample.h"

#include <sys/resource.h>

#include "sampler/preload/delivery.h"
#include "sampler/preload/guard.h"
#include "sampler/preload/opening.h"
#include "sampler/preload/process.h"
#include "sampler/preload/thread.h"
#include "sampler/preload/wrappers.h"
#include "sampler/unwind/resident.h"

/* Longer than this, the handler was put off its core: that is not our cost. */
#define HANDLER_NS_MAX (500 * NS_PER_US)

struct sampling {
    struct thread *thread;
    const ucontext_t *context;
    int crash_signal;
    uint64_t entered_ns;
};

static void follow_interval(struct thread *thread, uint64_t interval_ns)
{
    if (interval_ns != thread->interval_ns && interval_ns >= process.interval_ns) {
        thread->interval_ns = interval_ns;
        timer_set_interval(&thread->timer, interval_ns);
    }
}

static unsigned walk(struct thread *thread, const ucontext_t *context,
                     const struct segment_header *header)
{
    struct interpreted_room *room = &thread->interpreted;
    uint64_t *frames = thread->frames;
    unsigned depth;

    if (!guard_has_handler())
        resident_forget();
    depth = walker_walk(context, interpreted_module_index, &header->jit, frames, room->positions);
    depth = interpreted_add_frames(room, frames, depth);
    return wrappers_hide ? wrappers_hide(frames, depth) : depth;
}

/* A crash is recorded even while the program has stopped sampling. */
static unsigned find_frames(const struct sampling *sampling, const struct segment_header *header)
{
    const ucontext_t *context = sampling->context;

    if (sampling->crash_signal)
        return walk(sampling->thread, context, header);
    if (segment_is_stopped(header)) {
        sampling->thread->frames[0] = frame_mark(FRAME_STOPPED);
        return 1;
    }
    return walk(sampling->thread, delivery_context_at_work(context), header);
}

static void write_sample(const struct sampling *sampling, unsigned depth, uint64_t cpu_ns)
{
    struct thread *thread = sampling->thread;
    struct slot *slot = thread->ring.slot;
    uint64_t weight_ns =
        timer_weigh(&thread->timer, cpu_ns - thread->sampled_cpu_ns, thread->interval_ns);

    /* The collector takes the last sample that it reads after this mark. */
    if (sampling->crash_signal)
        slot->crash_signal = (uint32_t)sampling->crash_signal;
    if (!ring_write(&thread->ring, thread->frames, depth, weight_ns, sampling->entered_ns)) {
        slot->crash_signal = 0;
        slot->dropped++;
    }
    thread->sampled_cpu_ns = cpu_ns;
    slot->dropped += thread->missed;
    thread->missed = 0;
}

/* A process can fill its memory and be killed between two of the collector's polls. */
static void note_peak_memory(struct segment_header *header)
{
    struct rusage usage = {0};

    RAW_SYSCALL(SYS_getrusage, RUSAGE_THREAD, &usage);
    if ((uint64_t)usage.ru_maxrss > header->peak_rss_kib)
        header->peak_rss_kib = (uint64_t)usage.ru_maxrss;
}

static void count_cost(struct slot *slot, uint64_t spent_ns)
{
    slot->handler_ns += spent_ns < HANDLER_NS_MAX ? spent_ns : HANDLER_NS_MAX;
}

static void record(void *argument)
{
    const struct sampling *sampling = argument;
    struct segment_header *header = writer_header_unchecked();
    struct thread *thread = sampling->thread;
    struct slot *slot = thread->ring.slot;
    unsigned depth = find_frames(sampling, header);
    uint64_t cpu_ns = kernel_clock(CLOCK_THREAD_CPUTIME_ID);

    write_sample(sampling, depth, cpu_ns);
    follow_interval(thread, header->interval_ns);
    process_catch_up(header);
    note_peak_memory(header);
    slot->cpu_ns = cpu_ns - thread->cpu_ns_before;
    slot->seen_ns = kernel_clock(CLOCK_MONOTONIC);
    count_cost(slot, slot->seen_ns - sampling->entered_ns);
}

/* Its time must not be charged to the next sample's stack. */
static void miss(struct thread *thread)
{
    thread->missed++;
    thread->sampled_cpu_ns = kernel_clock(CLOCK_THREAD_CPUTIME_ID);
    ring_restart(&thread->ring);
}

void sample_take(const ucontext_t *context, int crash_signal)
{
    struct sampling sampling = {thread_self(), context, crash_signal,
                                kernel_clock(CLOCK_MONOTONIC)};

    if (!sampling.thread)
        return;
    opening_ensure();
    if (!sampling.thread->ring.slot)
        return;
    if (!ring_can_take_sample(&sampling.thread->ring)) {
        miss(sampling.thread);
    } else if (!guard_run(record, &sampling)) {
        resident_forget();
        miss(sampling.thread);
    }
}

struct loan {
    struct thread *thread;
    const ucontext_t *context;
    stack_user use;
    void *argument;
};

static void lend(void *argument)
{
    const struct loan *loan = argument;
    uint64_t entered_ns = kernel_clock(CLOCK_MONOTONIC);
    unsigned depth = walk(loan->thread, loan->context, writer_header_unchecked());
    unsigned own = depth > 1;

    loan->use(loan->thread->frames + own, depth - own, loan->argument);
    count_cost(loan->thread->ring.slot, kernel_clock(CLOCK_MONOTONIC) - entered_ns);
}

bool sample_lend_stack(const ucontext_t *context, stack_user use, void *argument)
{
    struct loan loan = {thread_self(), context, use, argument};

    opening_ensure();
    if (!loan.thread->ring.slot || !ring_can_take_sample(&loan.thread->ring))
        return false;
    if (guard_run(lend, &loan))
        return true;
    resident_forget();
    return false;
}
