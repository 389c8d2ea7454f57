#include "sampler/collector/core/unslotted.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/files.h"

/* The sampler's own threads are without a slot for a moment as they begin and end. */
#define WORKING_CPU_NS (5 * NS_PER_MS)

#define GAP_NS_EACH (10 * NS_PER_MS)
#define GAP_NS_MAX NS_PER_S

void unslotted_occupy(struct slot *slot, pid_t tid, uint64_t start_ns, uint64_t cpu_ns_before)
{
    slot->outside = true;
    slot->tid = (uint32_t)tid;
    slot->start_ns = slot->seen_ns = start_ns;
    slot->cpu_ns_before = cpu_ns_before;
    slot->cpu_ns = 0;
    slot->turn++;
}

/* The process claims slots by the same count, so each goes to only one of us. */
static bool claim_slot(const struct watch *watch, const struct slot *occupied)
{
    uint32_t index = watch->header->slots;
    off_t offset = (off_t)segment_slot_offset(index);
    size_t end = segment_size(index + 1);

    return index > 0 && index < LIMIT_THREADS && end <= process_file_size_limit()
           && posix_fallocate(watch->fd, offset, SEGMENT_PAGE) == 0
           && (watch_is_preloaded(watch) || ftruncate(watch->fd, (off_t)end) == 0)
           && lseek(watch->fd, 0, SEEK_END) >= (off_t)end
           && atomic_compare_exchange_strong(&watch->header->slots, &index, index + 1)
           && pwrite(watch->fd, occupied, sizeof *occupied, offset) == sizeof *occupied;
}

static bool read_schedule(const struct watch *watch, pid_t tid, struct schedule *schedule)
{
    int fd = procfs_open_of_thread(watch->loader.process_fd, tid, "schedstat");
    bool was_read = procfs_schedule(fd, schedule);

    close_if_open(fd);
    return was_read;
}

uint64_t unslotted_ended_threads_ns(const struct watch *watch)
{
    uint64_t cpu_ns = procfs_cpu_ns(watch->pid);
    pid_list threads = {0};
    struct schedule schedule;

    procfs_list_threads(watch->loader.process_fd, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        if (read_schedule(watch, threads.items[i], &schedule))
            cpu_ns = excess(cpu_ns, schedule.cpu_ns);
    }
    vector_release(&threads);
    return cpu_ns;
}

/* A thread that had a slot before has only its present to add. */
static uint64_t find_start(const struct collector *collector, const struct watch *watch,
                           const struct unslotted_thread *thread, const struct schedule *schedule)
{
    uint64_t latest_ns = excess(collector->now_ns, excess(schedule->cpu_ns, thread->cpu_ns_before));
    struct process_stat stat;

    if (thread->cpu_ns_before > 0
        || !procfs_thread_stat(watch->loader.process_fd, thread->tid, &stat))
        return latest_ns;
    return greater(lesser(stat.start_ns, latest_ns), watch->info.start_ns);
}

static bool give_slot(const struct collector *collector, const struct watch *watch,
                      const struct unslotted_thread *thread, const struct schedule *schedule)
{
    uint64_t start_ns = find_start(collector, watch, thread, schedule);
    struct slot fresh = {0};

    for (uint32_t i = 1; i < watch->thread_count; i++) {
        struct slot *slot = watch_slot(watch, i);

        /* Threads of one slot follow each other, so its time never exceeds the process's life. */
        if (slot->outside && slot->turn % 2 == 0 && slot->seen_ns <= start_ns) {
            unslotted_occupy(slot, thread->tid, start_ns, thread->cpu_ns_before);
            return true;
        }
    }
    unslotted_occupy(&fresh, thread->tid, start_ns, thread->cpu_ns_before);
    return claim_slot(watch, &fresh);
}

/* Leads from the id that we know each slot's last thread by to its index, plus one. */
static void list_slotted(const struct collector *collector, const struct watch *watch,
                         struct map *slotted)
{
    bool shares_ids = watch->info.pid_namespace == collector->pid_namespace;

    for (uint32_t i = 0; i < watch->slots; i++) {
        const struct slot *slot = watch_slot(watch, i);

        if (shares_ids || slot->outside)
            map_put(slotted, slot->tid, i + 1);
        else if (i < watch->thread_count)
            map_put(slotted, (uint64_t)watch->threads[i].tid, i + 1);
    }
}

static struct unslotted_thread recall(const struct unslotted *before, pid_t tid,
                                      const struct schedule *schedule, bool had_slot)
{
    for (size_t i = 0; i < before->threads.count; i++) {
        if (before->threads.items[i].tid == tid)
            return before->threads.items[i];
    }
    return (struct unslotted_thread){tid, schedule->cpu_ns, had_slot ? schedule->cpu_ns : 0};
}

static void look_at_threads(const struct collector *collector, struct watch *watch)
{
    struct unslotted before = watch->unslotted;
    struct map slotted = {0};
    pid_list threads = {0};

    watch->unslotted = (struct unslotted){0};
    procfs_list_threads(watch->loader.process_fd, &threads);
    list_slotted(collector, watch, &slotted);
    for (size_t i = 0; i < threads.count; i++) {
        uint32_t place = map_get(&slotted, (uint64_t)threads.items[i]);
        struct unslotted_thread thread;
        struct schedule schedule;

        if (threads.items[i] == watch->pid || (place && watch_slot(watch, place - 1)->turn % 2)
            || !read_schedule(watch, threads.items[i], &schedule))
            continue;
        thread = recall(&before, threads.items[i], &schedule, place != 0);
        if ((watch_is_preloaded(watch) && schedule.cpu_ns < thread.cpu_ns + WORKING_CPU_NS)
            || !give_slot(collector, watch, &thread, &schedule))
            vector_push(&watch->unslotted.threads, thread);
    }
    vector_release(&before.threads);
    vector_release(&threads);
    map_release(&slotted);
}

static unsigned count_slotted(const struct watch *watch)
{
    unsigned count = 1;

    for (uint32_t i = 1; i < watch->slots; i++)
        count += watch_slot(watch, i)->turn % 2;
    return count;
}

/* It may have since the folder was read. Its threads then have slots in its own segment, for which
 * ours can be exchanged only while it has just the main thread. */
static bool sampler_has_started(const struct collector *collector, const struct watch *watch)
{
    return watch_may_be_starting(watch)
           && procfs_maps_file(watch->loader.process_fd, collector->settings.segments);
}

/* The more threads stay idle without a slot, the less often they are looked at. */
void unslotted_find(const struct collector *collector, struct watch *watch)
{
    struct unslotted *unslotted = &watch->unslotted;

    if (collector->now_ns < unslotted->next_look_ns || watch->slots < watch->header->slots
        || procfs_thread_count(watch->loader.process_fd) <= count_slotted(watch)
        || sampler_has_started(collector, watch))
        return;
    look_at_threads(collector, watch);
    unslotted->next_look_ns =
        collector->now_ns + lesser(unslotted->threads.count * GAP_NS_EACH, GAP_NS_MAX);
}
