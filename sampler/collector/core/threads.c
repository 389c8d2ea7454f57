#include "sampler/collector/core/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "sampler/collector/core/attachments.h"
#include "sampler/collector/core/frames.h"
#include "sampler/collector/core/probes.h"
#include "sampler/collector/core/rings.h"
#include "sampler/collector/core/startup.h"
#include "sampler/collector/outside/channel.h"
#include "sampler/collector/outside/outside.h"
#include "sampler/collector/sources/interpreted.h"

/* A thread that blocks and wakes is looked at in every round, and a main thread between rounds too.
 * One that only computes, or only sleeps, is looked at less and less. */
#define GAP_NS_MAIN_MAX (40 * NS_PER_MS)
#define GAP_NS_OTHER_MAX (500 * NS_PER_MS)

/* Less than a tick of apparent blocking may be a running thread's stale count. */
#define BLOCKING_NS_LEAST (5 * NS_PER_MS)

static void forget_thread(struct thread_watch *thread)
{
    attachment_release(thread);
    close_if_open(thread->schedstat_fd);
    close_if_open(thread->syscall_fd);
    *thread = (struct thread_watch){
        .row = thread->row, .contention = thread->contention, .schedstat_fd = -1, .syscall_fd = -1};
}

void threads_release(struct watch *watch)
{
    for (uint32_t i = 0; i < watch->thread_count; i++)
        forget_thread(&watch->threads[i]);
    free(watch->threads);
    freezer_release(&watch->freezer);
}

static void add_new_threads(struct state *state, struct watch *watch)
{
    struct thread_watch *grown;

    if (watch->thread_count == watch->slots
        || !(grown = reallocarray(watch->threads, watch->slots, sizeof *grown)))
        return;
    watch->threads = grown;
    while (watch->thread_count < watch->slots) {
        struct stored_thread row = {.process = watch->number, .slot = watch->thread_count};
        uint32_t number = state_find_or_add(state, TABLE_THREADS, &row);

        if (!number)
            return;
        grown[watch->thread_count++] =
            (struct thread_watch){.row = number, .schedstat_fd = -1, .syscall_fd = -1};
    }
}

static void meet_thread(const struct collector *collector, const struct watch *watch,
                        struct thread_watch *thread, const struct slot *slot)
{
    pid_t tid = (pid_t)slot->tid;

    if (watch->info.pid_namespace != collector->pid_namespace && !slot->outside)
        tid = procfs_translate(watch->loader.process_fd, "task", watch->info.pid_namespace,
                               slot->tid);
    thread->tid = tid;
    thread->pthread = slot->pthread;
    thread->schedstat_fd = procfs_open_of_thread(watch->loader.process_fd, tid, "schedstat");
    thread->syscall_fd = procfs_open_of_thread(watch->loader.process_fd, tid, "syscall");
}

struct position {
    char system_call[256]; /* its number and arguments */
    uintptr_t sp;
    uintptr_t pc;
};

/* The file reads "running", or numbers that end with SP and PC. */
static bool read_position(const struct thread_watch *thread, struct position *position)
{
    char *text = position->system_call;
    char *space;

    if (!procfs_reread(thread->syscall_fd, text, sizeof position->system_call)
        || !(space = strrchr(text, ' ')))
        return false;
    position->pc = strtoull(space, NULL, 16);
    *space = '\0';
    space = strrchr(text, ' ');
    position->sp = space ? strtoull(space, NULL, 16) : 0;
    return position->sp && position->pc;
}

/* By SIGSTOP, a debugger, or the freezer of cgroup v1. */
static bool is_suspended(const struct watch *watch, const struct thread_watch *thread)
{
    char name[64];
    char text[512];
    const char *state;

    snprintf(name, sizeof name, "task/%d/stat", thread->tid);
    procfs_read(watch->loader.process_fd, name, text, sizeof text);
    state = strrchr(text, ')');
    if (!state || !state[1])
        return false;
    if (state[2] != 'D')
        return state[2] == 'T' || state[2] == 't';
    snprintf(name, sizeof name, "task/%d/wchan", thread->tid);
    procfs_read(watch->loader.process_fd, name, text, sizeof text);
    return strstr(text, "refrigerator") != NULL;
}

/* Without room for the mark, the call itself serves. */
static uint32_t mark_channel(const struct collector *collector, uint32_t call, const char *channel)
{
    if (!call || !channel)
        return call;
    return symbolizer_mark(collector->symbolizer, call, FUNCTION_KIND__CHANNEL, channel) ?: call;
}

static uint32_t find_blocked_call(struct collector *collector, struct watch *watch,
                                  struct thread_watch *thread, const struct schedule *schedule)
{
    static struct stack stack;
    static struct frame frames[LIMIT_STACK_DEPTH + 1];
    uint32_t call = 0;
    size_t count;
    struct schedule after;
    struct position position;
    const char *channel;

    if (!read_position(thread, &position)) {
        thread->suspended = false;
        return 0;
    }
    if (schedule->turns != thread->schedule.turns || !thread->blocked_call)
        thread->suspended = is_suspended(watch, thread);
    /* A cgroup counts as frozen only when its last thread is, so this is asked at every look. */
    thread->suspended |= freezer_holds(&watch->freezer, watch->loader.process_fd);
    if (thread->suspended)
        return 0;
    if (thread->blocked_call && !thread->look_again && schedule->turns == thread->schedule.turns)
        return thread->blocked_call;
    outside_unwind(collector->outside, watch->remote, position.sp, position.pc, &stack);
    count = interpreted_blocked_frames(collector, watch, thread, &stack, frames);
    channel = channel_of_thread(watch->loader.process_fd, thread->tid, position.system_call);
    thread->look_again = !stack.whole && remote_is_stale(watch->remote);
    /* If it ran meanwhile, the stack is a mixture. */
    if (stack.depth == 0 || !procfs_schedule(thread->schedstat_fd, &after)
        || after.turns != schedule->turns || !frames_follow(collector, watch, frames, count, &call))
        return 0;
    return mark_channel(collector, call, channel);
}

/* A thread may stay blocked while another one stops or starts sampling. */
static uint32_t find_charged_call(struct collector *collector, struct watch *watch,
                                  struct thread_watch *thread, const struct schedule *schedule)
{
    bool stopped = segment_is_stopped(watch->header);
    uint32_t call = find_blocked_call(collector, watch, thread, schedule);

    if (!call || !(stopped || segment_is_stopped(watch->header)))
        return call;
    thread->look_again = true;
    return frame_resolve(collector, watch, 0, (struct frame){.kind = FRAME_STOPPED});
}

/* A main thread's count of waiting goes back before its exec, and costs too much to read there. No
 * more of it is this program's than the time that it has spent off a CPU. */
static uint64_t own_core_wait(struct stored_thread *row, uint64_t counted_ns, uint64_t off_cpu_ns)
{
    if (row->slot == 0 && !row->core_wait_based && counted_ns > 0) {
        row->core_wait_ns_before = excess(counted_ns, off_cpu_ns);
        row->core_wait_based = true;
    }
    return excess(counted_ns, row->core_wait_ns_before);
}

/* The main thread's life and CPU time go back before the sampler's start. */
static uint64_t start_of(const struct watch *watch, uint32_t index)
{
    return index == 0 ? watch->info.start_ns : watch_slot(watch, index)->start_ns;
}

static uint64_t cpu_time_of(const struct watch *watch, uint32_t index,
                            const struct schedule *schedule)
{
    return excess(schedule->cpu_ns, watch_slot(watch, index)->cpu_ns_before)
           + (index == 0 ? watch->startup_ns : 0);
}

static int64_t blocked_time(struct stored_thread *row, const struct watch *watch,
                            const struct schedule *schedule, uint64_t now_ns)
{
    uint64_t off_cpu_ns =
        excess(excess(now_ns, start_of(watch, row->slot)), cpu_time_of(watch, row->slot, schedule));

    return (int64_t)excess(off_cpu_ns, own_core_wait(row, schedule->core_wait_ns, off_cpu_ns));
}

static uint64_t past_blocked_ns(const struct slot *slot)
{
    return excess(slot->past_wall_ns, slot->past_cpu_ns + slot->past_core_wait_ns);
}

static void note_contention(struct thread_watch *thread, const struct slot *slot,
                            const struct schedule *schedule, uint64_t blocked_ns)
{
    struct contention *seen = &thread->contention;

    seen->cpu_ns = slot->past_cpu_ns + excess(schedule->cpu_ns, slot->cpu_ns_before);
    seen->blocked_ns = past_blocked_ns(slot) + blocked_ns;
    seen->recent_cpu_ns -= seen->recent_cpu_ns / 8;
    seen->recent_cpu_ns += excess(schedule->cpu_ns, thread->schedule.cpu_ns);
    seen->recent_wait_ns -= seen->recent_wait_ns / 8;
    seen->recent_wait_ns += excess(schedule->core_wait_ns, thread->schedule.core_wait_ns);
}

/* The kernel's count of waiting goes with a thread. So what ran in a slot since the last look is
 * taken to have waited as long for each second on a CPU as what ran before. Takes the slot's
 * totals.
 */
static void estimate_unseen_wait(struct stored_thread *row, struct contention *seen,
                                 uint64_t cpu_ns, uint64_t blocked_ns)
{
    double ratio = (double)seen->recent_wait_ns / (double)greater(seen->recent_cpu_ns, NS_PER_MS);
    double wait_ns = fmin((double)excess(cpu_ns, seen->cpu_ns) * ratio, (double)INT64_MAX);

    row->unseen_wait_ns += lesser((uint64_t)wait_ns, excess(blocked_ns, seen->blocked_ns));
    seen->cpu_ns = greater(seen->cpu_ns, cpu_ns);
    seen->blocked_ns = greater(seen->blocked_ns, blocked_ns);
}

static void note_taken_time(struct stored_thread *row, struct thread_watch *thread,
                            struct stretch_look seen)
{
    int64_t taken_ns = stretch_note(&thread->stretch, seen);

    row->taken_ns += taken_ns;
    thread->blocked_samples.settled_ns += taken_ns;
}

static void look(struct collector *collector, struct watch *watch, uint32_t index)
{
    struct thread_watch *thread = &watch->threads[index];
    struct stored_thread *row = &collector->state->threads[thread->row];
    const struct slot *slot = watch_slot(watch, index);
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t last_ns =
        thread->looked_ns ? thread->looked_ns : lesser(start_of(watch, index), now_ns);
    struct schedule schedule;
    int64_t blocked_ns;
    uint32_t call;
    bool was_suspended;
    bool restless;

    errno = 0;
    if (!procfs_schedule(thread->schedstat_fd, &schedule)) {
        thread->gone = thread->schedstat_fd < 0 || errno == ESRCH;
        return;
    }
    if (index == 0 && schedule.cpu_ns != thread->schedule.cpu_ns && !watch_runs_its_program(watch))
        return;
    blocked_ns = blocked_time(row, watch, &schedule, now_ns);
    if (!thread->looked_ns && now_ns - last_ns > NS_PER_S) {
        /* A collector before us has dealt with the past, or nobody can any more. */
        thread->blocked_samples.settled_ns = thread->blocked_ns = blocked_ns;
        last_ns = now_ns;
    }
    was_suspended = thread->suspended;
    call = find_charged_call(collector, watch, thread, &schedule);
    /* A suspended job's code is not slow: like a busy node's, it is kept from its cores. */
    if ((was_suspended || thread->suspended) && blocked_ns > thread->blocked_ns) {
        row->suspended_ns += (uint64_t)(blocked_ns - thread->blocked_ns);
        thread->blocked_samples.settled_ns += blocked_ns - thread->blocked_ns;
    }
    note_taken_time(row, thread,
                    (struct stretch_look){now_ns, schedule.turns, schedule.cpu_ns, blocked_ns});
    row->blocked_samples += call != 0 && !symbolizer_is_stopped(collector->state, call);
    restless = schedule.turns != thread->schedule.turns
               && (call || blocked_ns - thread->blocked_ns > (int64_t)BLOCKING_NS_LEAST);
    /* If we were suspended ourselves, two looks say nothing of what a thread did between them. */
    blocked_samples_add(&thread->blocked_samples, thread->blocked_call, call,
                        schedule.turns == thread->schedule.turns
                            ? now_ns - last_ns
                            : lesser(now_ns - last_ns, GAP_NS_OTHER_MAX * collector->slowdown));
    if (blocked_samples_are_due(&thread->blocked_samples))
        blocked_samples_settle(&thread->blocked_samples, collector->state, thread->row, blocked_ns);
    if (call || thread->blocked_call)
        probes_add_blocked(
            collector, watch,
            &(struct looks){index, thread->blocked_call, call, last_ns, now_ns,
                            excess((uint64_t)blocked_ns, (uint64_t)thread->blocked_ns)});
    thread->blocked_call = call;
    if (call) {
        thread->last_wait = call;
        thread->last_wait_ns = now_ns;
    }
    thread->gap_ns = restless ? 0
                              : lesser(thread->gap_ns + (now_ns - last_ns) / 4,
                                       index == 0 ? GAP_NS_MAIN_MAX : GAP_NS_OTHER_MAX);
    if (index > 0)
        note_contention(thread, slot, &schedule, (uint64_t)blocked_ns);
    thread->blocked_ns = blocked_ns;
    thread->schedule = schedule;
    /* A thread cannot safely read this as it ends, and hands on our last reading instead. */
    if (index > 0 && slot->turn == thread->turn)
        watch_slot(watch, index)->core_wait_ns = schedule.core_wait_ns;
    thread->looked_ns = now_ns;
}

static void look_if_due(struct collector *collector, struct watch *watch, uint32_t index)
{
    struct thread_watch *thread = &watch->threads[index];
    const struct slot *slot = watch_slot(watch, index);
    uint32_t turn = slot->turn;

    if (turn != thread->turn) {
        blocked_samples_settle(&thread->blocked_samples, collector->state, thread->row,
                               thread->blocked_ns);
        estimate_unseen_wait(&collector->state->threads[thread->row], &thread->contention,
                             slot->past_cpu_ns, past_blocked_ns(slot));
        forget_thread(thread);
        thread->turn = turn;
        if (turn % 2)
            meet_thread(collector, watch, thread, slot);
    }
    if (turn % 2 && collector->now_ns >= thread->looked_ns + thread->gap_ns)
        look(collector, watch, index);
    if (index == 0 && thread->looked_ns && thread->gap_ns < GAP_NS_MAIN_MAX)
        collector->hurried = true;
}

void threads_glance(struct collector *collector, struct watch *watch)
{
    if (watch->remote && !watch->replaced && watch->thread_count > 0
        && watch->threads[0].gap_ns < GAP_NS_MAIN_MAX)
        look_if_due(collector, watch, 0);
}

/* The slot's figures and the kernel's are each the latest at times, and only ever rise. */
static void account(struct collector *collector, struct watch *watch, uint32_t index)
{
    struct thread_watch *thread = &watch->threads[index];
    struct stored_thread *row = &collector->state->threads[thread->row];
    const struct slot *slot = watch_slot(watch, index);
    uint32_t turn = slot->turn;
    struct schedule schedule = turn == thread->turn ? thread->schedule : (struct schedule){0};
    const struct earlier_threads *earlier = &row->earlier;
    uint64_t end_ns = watch->summed ? watch->alive_ns : watch->row->end_ns;
    uint64_t wall_ns = 0;
    uint64_t cpu_ns = 0;
    uint64_t wait_ns = 0;

    if (turn % 2) {
        wall_ns = excess(end_ns, start_of(watch, index));
        cpu_ns = greater(slot->cpu_ns + (index == 0 ? watch->startup_ns : 0),
                         cpu_time_of(watch, index, &schedule));
        wait_ns = own_core_wait(row, greater(slot->core_wait_ns, schedule.core_wait_ns),
                                excess(wall_ns, cpu_ns));
    }
    if ((watch->ended || collector->answering) && turn % 2 && turn == thread->turn) {
        blocked_samples_add(&thread->blocked_samples, thread->blocked_call, 0,
                            excess(end_ns, thread->looked_ns));
        blocked_samples_settle(&thread->blocked_samples, collector->state, thread->row,
                               (int64_t)excess(wall_ns, cpu_ns + wait_ns));
    }
    wall_ns += slot->past_wall_ns + earlier->wall_ns;
    cpu_ns += slot->past_cpu_ns + earlier->cpu_ns;
    wait_ns += slot->past_core_wait_ns + earlier->core_wait_ns;
    if (slot->turn != turn)
        return;
    if (watch->ended)
        estimate_unseen_wait(row, &thread->contention, cpu_ns, excess(wall_ns, cpu_ns + wait_ns));
    wait_ns += row->suspended_ns + row->unseen_wait_ns + (row->taken_ns > 0 ? row->taken_ns : 0);
    row->wall_ns = greater(row->wall_ns, wall_ns);
    row->cpu_ns = greater(row->cpu_ns, cpu_ns);
    row->core_wait_ns = greater(row->core_wait_ns, wait_ns);
    row->threads = earlier->threads + turn / 2 + turn % 2;
    row->dropped_by_process = earlier->dropped + slot->dropped;
    collector->handler_ns += excess(earlier->handler_ns + slot->handler_ns, row->handler_ns);
    row->handler_ns = earlier->handler_ns + slot->handler_ns;
}

void threads_update(struct collector *collector, struct watch *watch)
{
    struct stored_process *row = watch->row;
    uint32_t told = watch->header->threads_not_sampled;
    uint64_t cpu_ns = 0;

    add_new_threads(collector->state, watch);
    if (watch->thread_count > 0)
        startup_charge(collector, watch);
    for (uint32_t i = 0; i < watch->thread_count; i++) {
        attachment_drain(collector, watch, i);
        if (watch->remote && !watch->ended && !watch->replaced) {
            look_if_due(collector, watch, i);
            attachment_review(collector, watch, i);
        }
        ring_drain(collector, watch, i);
        account(collector, watch, i);
        cpu_ns += collector->state->threads[watch->threads[i].row].cpu_ns;
    }
    row->threads_cpu_ns = cpu_ns;
    /* Those that the sampler tells of are among those that we have tried from outside. */
    row->threads_not_sampled =
        (uint32_t)greater(excess(told, row->threads_attached), row->threads_refused) + watch->slots
        - watch->thread_count;
}

static void begin_task(struct stored_thread *row, uint64_t task)
{
    if (row->task == task)
        return;
    row->earlier = (struct earlier_threads){
        .wall_ns = row->wall_ns,
        .cpu_ns = row->cpu_ns,
        .core_wait_ns = row->core_wait_ns,
        .dropped = row->dropped_by_process,
        .handler_ns = row->handler_ns,
        .threads = row->threads,
    };
    row->cursor = 0;
    row->core_wait_based = false;
    row->task = task;
}

void threads_add_to_sum(struct collector *collector, struct watch *watch)
{
    add_new_threads(collector->state, watch);
    for (uint32_t i = 0; i < watch->thread_count; i++) {
        begin_task(&collector->state->threads[watch->threads[i].row], watch->info.id);
        ring_drain(collector, watch, i);
        account(collector, watch, i);
    }
    if (watch->thread_count > 0)
        startup_charge(collector, watch);
}
