#include "sampler/collector/core/attachments.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/format/marks.h"
#include "sampler/collector/core/ending.h"
#include "sampler/collector/core/samples.h"
#include "sampler/collector/outside/task_clock.h"

/* Rings are locked memory. So many for each CPU may go to threads that have yet to work. */
#define IDLE_PER_CPU 2
#define IDLE_SPARE 8
#define ATTACHMENTS_MAX 1024

#define WORKING_CPU_NS (2 * NS_PER_MS)
#define SILENT_INTERVALS 3
#define SILENT_NS_LEAST (20 * NS_PER_MS)

/* A program that ends early leaves no list of its files, so its first samples are read soon. */
#define YOUNG_NS (300 * NS_PER_MS)

#define EVENTS_AT_ONCE 64

struct attachments {
    int epoll_fd;
    unsigned count;
    unsigned cpus;
    unsigned roomy_max;
    bool tried;
    struct task_clock_rights rights;
};

/* Its times are of the thread's CPU clock, from the moment of attaching. */
struct attachment {
    struct attachments *all;
    struct task_clock clock;
    uint64_t attached_ns;   /* by the monotonic clock */
    uint64_t cpu_ns_before; /* the thread's clock then */
    uint64_t period_ns;
    uint64_t explained_ns; /* by samples, lost samples and system time */
    uint64_t counted_ns;   /* by the event, at its last sample */
    uint64_t stolen_ns;    /* what the event counted of a virtual machine's stolen time */
    uint64_t other_cuts;
    bool outgrown; /* a stack went on beyond a full copy */
    bool with_kernel;
    bool has_sampled;
    bool hung_up;
};

struct attachments *attachments_create(void)
{
    struct attachments *attachments = calloc(1, sizeof *attachments);

    if (attachments)
        attachments->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    return attachments;
}

void attachments_destroy(struct attachments *attachments)
{
    if (attachments)
        close_if_open(attachments->epoll_fd);
    free(attachments);
}

int attachments_fd(const struct attachments *attachments)
{
    return attachments->epoll_fd;
}

bool attachments_are_allowed(const struct collector *collector)
{
    struct attachments *all = collector->attachments;

    if (!all->tried) {
        all->rights = task_clock_try();
        all->cpus = (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
        all->roomy_max = task_clock_count_roomy(all->cpus);
    }
    all->tried = true;
    return all->rights.may_sample;
}

void attachment_release(struct thread_watch *thread)
{
    if (!thread->attachment)
        return;
    thread->attachment->all->count--;
    task_clock_close(&thread->attachment->clock);
    free(thread->attachment);
    thread->attachment = NULL;
}

/* A little longer than asked, so as not to fall in step with a program's own rhythm. */
static uint64_t wanted_period_ns(const struct collector *collector)
{
    uint64_t interval_ns = NS_PER_S * collector->slowdown / collector->settings.rate_hz;

    return interval_ns + interval_ns / 211;
}

static OutsideRefusal attach(struct collector *collector, struct thread_watch *thread,
                             bool with_kernel, enum task_clock_size least)
{
    struct attachments *all = collector->attachments;
    struct attachment *attachment;
    struct schedule schedule = thread->schedule;
    struct task_clock_plan plan = {.tid = thread->tid, .period_ns = wanted_period_ns(collector)};

    if (!attachments_are_allowed(collector))
        return OUTSIDE_REFUSAL__NOT_PERMITTED;
    plan.with_kernel = with_kernel && all->rights.may_sample_kernel;
    plan.size = least;
    if (least == TASK_CLOCK_SMALL && all->count < all->roomy_max)
        plan.size = TASK_CLOCK_ROOMY;
    attachment = all->count < ATTACHMENTS_MAX ? calloc(1, sizeof *attachment) : NULL;
    if (!attachment)
        return OUTSIDE_REFUSAL__NO_LOCKED_MEMORY;
    if (task_clock_open(&attachment->clock, plan) < 0) {
        bool lacks_memory = errno == ENOMEM;

        free(attachment);
        return lacks_memory ? OUTSIDE_REFUSAL__NO_LOCKED_MEMORY : OUTSIDE_REFUSAL__NOT_REFUSED;
    }
    procfs_schedule(thread->schedstat_fd, &schedule);
    attachment->all = all;
    attachment->attached_ns = clock_ns(CLOCK_MONOTONIC);
    attachment->cpu_ns_before = schedule.cpu_ns;
    attachment->period_ns = plan.period_ns;
    attachment->with_kernel = plan.with_kernel;
    epoll_ctl(all->epoll_fd, EPOLL_CTL_ADD, attachment->clock.fd,
              &(struct epoll_event){.events = EPOLLIN, .data.ptr = attachment});
    all->count++;
    thread->attachment = attachment;
    return OUTSIDE_REFUSAL__NOT_REFUSED;
}

/* A signal waits for the end of a system call, so a long one is silent too. But it takes no user
 * time. */
static bool has_fallen_silent(const struct collector *collector, const struct watch *watch,
                              struct thread_watch *thread, const struct slot *slot)
{
    uint64_t silent_ns = excess(thread->schedule.cpu_ns, slot->cpu_ns_before + slot->cpu_ns);
    struct process_stat stat;

    if (silent_ns < SILENT_INTERVALS * wanted_period_ns(collector) + SILENT_NS_LEAST
        || !procfs_thread_stat(watch->loader.process_fd, thread->tid, &stat)) {
        thread->silent_user_us = 0;
        return false;
    }
    if (!thread->silent_user_us)
        thread->silent_user_us =
            1 + (slot->cpu_ns ? stat.user_us : slot->cpu_ns_before / NS_PER_US);
    return stat.user_us >= thread->silent_user_us + SILENT_NS_LEAST / NS_PER_US;
}

static bool is_working(const struct thread_watch *thread, const struct slot *slot)
{
    return excess(thread->schedule.cpu_ns, slot->cpu_ns_before) >= WORKING_CPU_NS;
}

static bool needs_attachment(const struct collector *collector, const struct watch *watch,
                             struct thread_watch *thread, const struct slot *slot)
{
    const struct attachments *all = collector->attachments;

    if (!slot->outside)
        return has_fallen_silent(collector, watch, thread, slot);
    return is_working(thread, slot) || all->count < IDLE_PER_CPU * all->cpus + IDLE_SPARE;
}

/* A slot of ours gets the figures that a sampler would write. */
static void note_times(struct slot *slot, uint64_t cpu_ns, uint64_t now_ns)
{
    if (!slot->outside || slot->turn % 2 == 0)
        return;
    slot->cpu_ns = greater(slot->cpu_ns, excess(cpu_ns, slot->cpu_ns_before));
    slot->seen_ns = greater(slot->seen_ns, now_ns);
}

/* The main thread's slot stays its own. */
static void note_thread_end(struct watch *watch, uint32_t index)
{
    struct slot *slot = watch_slot(watch, index);

    watch->threads[index].gone = true;
    if (index > 0 && slot->outside && slot->turn % 2)
        slot_leave(slot);
}

void attachment_review(struct collector *collector, struct watch *watch, uint32_t index)
{
    struct thread_watch *thread = &watch->threads[index];
    struct slot *slot = watch_slot(watch, index);
    OutsideRefusal refusal;

    if (thread->turn % 2 == 0 || slot->turn != thread->turn || thread->attachment)
        return;
    note_times(slot, thread->schedule.cpu_ns, thread->looked_ns);
    if (thread->gone)
        note_thread_end(watch, index);
    if (thread->gone || thread->refused || watch->plumbing || thread->schedstat_fd < 0
        || !needs_attachment(collector, watch, thread, slot))
        return;
    refusal = attach(collector, thread, slot->outside, TASK_CLOCK_SMALL);
    collector->hurried = true;
    if (thread->attachment || !is_working(thread, slot))
        return;
    thread->refused = true;
    watch->row->threads_refused++;
    watch->row->refusal = refusal ?: watch->row->refusal;
}

/* The kernel's copy ends at the first page that the thread has never used, as in a large frame's
 * buffer. Reading such a page maps the page of zeros there, which costs the program no memory.
 * Other causes of a cut go on for ever, so this is tried less and less often. */
static void note_cut(struct attachment *attachment, struct remote *remote,
                     const struct task_clock_sample *taken)
{
    static uint8_t ignored[TASK_CLOCK_STACK_BYTES_MAX];
    const struct stack_copy *copy = &taken->copy;

    if (taken->copy_is_full)
        attachment->outgrown = true;
    else if (__builtin_popcountll(++attachment->other_cuts) == 1)
        remote_read(remote, copy->registers[REGISTER_SP] + copy->size, ignored,
                    sizeof ignored - copy->size);
}

/* Returns false if nothing can be said of where the thread was. */
static bool find_frames(const struct collector *collector, struct watch *watch,
                        const struct task_clock_sample *taken, struct stack_sample *sample)
{
    static struct stack stack;
    const struct stack_copy *copy = &taken->copy;
    uintptr_t pc = copy->registers[REGISTER_PC];

    if (segment_is_stopped(watch->header)) {
        sample->frames[0] = (struct frame){.kind = FRAME_STOPPED};
        sample->fresh = 1;
        return true;
    }
    outside_unwind_copy(collector->outside, watch->remote, copy, &stack);
    if (!stack.whole)
        note_cut(watch->threads[sample->slot].attachment, watch->remote, taken);
    sample->fresh = frames_of_stack(&stack, sample->frames);
    if (stack.depth > 0)
        return true;
    sample->frames[sample->fresh++] = (struct frame){.kind = FRAME_NO_FILE, .address = pc};
    return remote_has_generated_code(watch->remote, pc);
}

static void charge(struct collector *collector, struct watch *watch,
                   const struct stack_sample *sample, uint32_t call)
{
    struct thread_watch *thread = &watch->threads[sample->slot];

    sample_charge(collector, watch, sample, call);
    thread->outside_ns += sample->cpu_ns;
    collector->state->threads[thread->row].outside_ns += sample->cpu_ns;
}

static void take_sample(struct collector *collector, struct watch *watch, uint32_t index,
                        const struct task_clock_sample *taken)
{
    static struct stack_sample sample;
    struct thread_watch *thread = &watch->threads[index];
    struct attachment *attachment = thread->attachment;
    struct stored_thread *row = &collector->state->threads[thread->row];
    uint32_t reached = 0;

    watch->row->threads_attached += !attachment->has_sampled;
    attachment->has_sampled = true;
    collector->handler_ns += attachment->all->rights.sample_cost_ns;
    collector->state->totals->interruptions_ns += attachment->all->rights.sample_cost_ns;
    row->dropped_by_collector += taken->lost;
    sample.slot = index;
    sample.cpu_ns = attachment->period_ns;
    sample.time_ns = taken->time_ns;
    if (taken->has_stack && find_frames(collector, watch, taken, &sample))
        charge(collector, watch, &sample, sample_place(collector, watch, &sample, &reached));
    else
        row->dropped_by_collector++;
}

/* Where the kernel gives no samples of its own work, that is the periods which brought none. A
 * thread whose sampler is only silent may be in one long call, which its next sample will show. */
static void charge_system_time(struct collector *collector, struct watch *watch, uint32_t index,
                               uint64_t cpu_ns)
{
    static struct stack_sample sample = {.fresh = 1};
    struct attachment *attachment = watch->threads[index].attachment;

    if (attachment->with_kernel || !(watch_slot(watch, index)->outside || attachment->has_sampled)
        || segment_is_stopped(watch->header))
        return;
    sample.slot = index;
    sample.cpu_ns = attachment->period_ns;
    for (; attachment->explained_ns + attachment->period_ns * 3 / 2 <= cpu_ns;
         attachment->explained_ns += attachment->period_ns)
        charge(collector, watch, &sample,
               symbolizer_mark(collector->symbolizer, 0, FUNCTION_KIND__NAMED, NAME_SYSTEM_TIME));
}

/* If the sampler is heard again, its sample stands for all the time since it began. */
static void read_samples(struct collector *collector, struct watch *watch, uint32_t index,
                         uint64_t end, bool sampler_is_back)
{
    struct attachment *attachment = watch->threads[index].attachment;
    uint64_t samplers_start_ns = watch_slot(watch, index)->cpu_ns_before;
    struct task_clock_sample taken;

    while (task_clock_next(&attachment->clock, end, &taken)) {
        attachment->counted_ns = taken.count_ns;
        attachment->explained_ns += (taken.lost + 1) * attachment->period_ns;
        if (!sampler_is_back || attachment->cpu_ns_before + taken.count_ns <= samplers_start_ns)
            take_sample(collector, watch, index, &taken);
    }
}

/* The thread's CPU time since we attached. Once it has gone only the event tells. */
static uint64_t read_cpu_time(const struct thread_watch *thread, struct slot *slot)
{
    struct attachment *attachment = thread->attachment;
    struct schedule schedule;
    uint64_t cpu_ns;

    if (!procfs_schedule(thread->schedstat_fd, &schedule))
        return excess(task_clock_count_ns(&attachment->clock), attachment->stolen_ns);
    if (slot->outside && slot->turn == thread->turn)
        slot->core_wait_ns = schedule.core_wait_ns;
    cpu_ns = excess(schedule.cpu_ns, attachment->cpu_ns_before);
    attachment->stolen_ns = greater(attachment->stolen_ns, excess(attachment->counted_ns, cpu_ns));
    return cpu_ns;
}

static void follow_rate(const struct collector *collector, struct attachment *attachment)
{
    if (attachment->period_ns == wanted_period_ns(collector))
        return;
    attachment->period_ns = wanted_period_ns(collector);
    task_clock_set_period(&attachment->clock, attachment->period_ns);
}

void attachments_note_ends(const struct attachments *all)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = all->count ? epoll_wait(all->epoll_fd, events, EVENTS_AT_ONCE, 0) : 0;

    for (int i = 0; i < count; i++) {
        struct attachment *attachment = events[i].data.ptr;

        if (events[i].events & EPOLLHUP) {
            attachment->hung_up = true;
            epoll_ctl(all->epoll_fd, EPOLL_CTL_DEL, attachment->clock.fd, NULL);
        }
    }
}

/* An event's copies cannot change their size, so it is replaced. OpenBLAS's dgemm for AVX2 alone
 * has a frame of up to 32 KiB. */
static void deepen_if_outgrown(struct collector *collector, struct thread_watch *thread)
{
    bool with_kernel = thread->attachment->with_kernel;
    enum task_clock_size size = thread->attachment->clock.size;

    if (!thread->attachment->outgrown || size == TASK_CLOCK_SMALL || size == TASK_CLOCK_DEEPEST)
        return;
    attachment_release(thread);
    attach(collector, thread, with_kernel, size + 1);
    if (thread->attachment)
        thread->attachment->has_sampled = true;
}

static bool is_young(const struct collector *collector, const struct attachment *attachment)
{
    return collector->now_ns < attachment->attached_ns + YOUNG_NS;
}

void attachment_drain(struct collector *collector, struct watch *watch, uint32_t index)
{
    struct thread_watch *thread = &watch->threads[index];
    struct attachment *attachment = thread->attachment;
    struct slot *slot = watch_slot(watch, index);
    struct task_clock_outlook outlook;
    bool sampler_is_back;
    uint64_t cpu_ns;

    if (!attachment)
        return;
    sampler_is_back = slot->head != (uint32_t)collector->state->threads[thread->row].cursor;
    cpu_ns = read_cpu_time(thread, slot);
    outlook = task_clock_look_ahead(&attachment->clock);
    watch->replaced |= outlook.execs;
    if (index == 0 && attachment->hung_up && !watch->replaced && !watch_is_preloaded(watch))
        ending_catch(collector->state, watch);
    if (watch->replaced || watch->ended)
        remote_leave(watch->remote);
    if (outlook.maps_file)
        remote_refresh(watch->remote);
    remote_begin_visit(watch->remote);
    read_samples(collector, watch, index, outlook.end, sampler_is_back);
    /* After an exec, the rest is another program's. */
    if (watch->replaced)
        cpu_ns = excess(attachment->counted_ns, attachment->stolen_ns);
    if (!sampler_is_back && !attachment->clock.is_losing)
        charge_system_time(collector, watch, index, cpu_ns);
    note_times(slot, attachment->cpu_ns_before + cpu_ns, collector->now_ns);
    follow_rate(collector, attachment);
    collector->hurried |= is_young(collector, attachment);
    if (attachment->hung_up || watch->replaced)
        note_thread_end(watch, index);
    if (sampler_is_back || thread->gone)
        attachment_release(thread);
    else if (!watch->ended)
        deepen_if_outgrown(collector, thread);
}

/* One ring that fills has all emptied, so that the collector wakes seldom. */
static bool is_worth_draining(const struct collector *collector,
                              const struct attachment *attachment, bool woken)
{
    return attachment
           && (attachment->hung_up
               || (task_clock_has_records(&attachment->clock)
                   && (woken || is_young(collector, attachment))));
}

/* Only a round sees whether the sampler has started, after which these samples would count twice.
 */
bool attachments_drain_between_rounds(struct collector *collector, bool woken)
{
    bool whole = true;

    if (collector->attachments->count == 0)
        return true;
    collector->now_ns = clock_ns(CLOCK_MONOTONIC);
    if (woken)
        attachments_note_ends(collector->attachments);
    for (size_t i = 0; i < collector->watch_count; i++) {
        struct watch *watch = collector->watches[i];

        whole &= !watch_may_be_starting(watch);
        for (uint32_t k = 0; !watch_may_be_starting(watch) && k < watch->thread_count; k++) {
            if (is_worth_draining(collector, watch->threads[k].attachment, woken))
                attachment_drain(collector, watch, k);
        }
    }
    return whole || !woken;
}
