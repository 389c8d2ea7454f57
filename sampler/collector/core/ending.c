#include "sampler/collector/core/ending.h"

#include <sys/wait.h>

#include "common/base/clock.h"

/* Between one program's last sign of life and the next one's first, which its loading delays. */
#define EXEC_GAP_NS_MAX (60 * NS_PER_S)

void ending_note_cpu(struct stored_process *row, uint64_t user_us, uint64_t system_us)
{
    const uint64_t most_us = LIMIT_DURATION_US * LIMIT_THREADS;

    row->user_us = greater(row->user_us, lesser(excess(user_us, row->user_us_before), most_us));
    row->system_us =
        greater(row->system_us, lesser(excess(system_us, row->system_us_before), most_us));
    row->cpu_known = true;
}

static bool memory_kills_rose(const struct state *state, const struct stored_process *row)
{
    uint64_t kills = 0;

    return procfs_oom_kills(state_text(state, row->oom_file), &kills) && kills > row->oom_kills;
}

void ending_settle(const struct state *state, struct watch *watch)
{
    const struct segment_header *header = watch->header;
    struct stored_process *row = watch->row;

    if (row->ending == ENDING__RUNNING)
        row->ending = watch->replaced ? ENDING__EXEC : ENDING__UNKNOWN;
    if (!header)
        return;
    if (header->exited) {
        row->ending = ENDING__EXIT;
        row->ending_code = header->exit_status & 0xff;
        ending_note_cpu(row, header->user_us, header->system_us);
    } else if (!watch_slot(watch, 0)->crash_signal) {
        row->died_in_memory_kill = memory_kills_rose(state, row);
    }
    /* The kernel's peak spans an exec, so it is this program's only if it rose. */
    if (header->peak_rss_kib > watch->info.peak_rss_kib_before)
        row->peak_rss_kib = greater(row->peak_rss_kib, lesser(header->peak_rss_kib, 1ULL << 48));
}

Ending ending_of(const struct stored_process *row)
{
    if (row->ending == ENDING__UNKNOWN && row->died_in_memory_kill)
        return ENDING__OUT_OF_MEMORY;
    return row->ending;
}

static struct stored_process *find_latest(struct state *state, uint64_t pid_namespace, uint32_t pid,
                                          uint64_t before_ns)
{
    for (uint32_t number = state_count(state, TABLE_PROCESSES); number > 0; number--) {
        struct stored_process *row = state_process(state, number);

        if (row->pid == pid && row->pid_namespace == pid_namespace && row->start_ns < before_ns)
            return row;
    }
    return NULL;
}

struct stored_process *ending_find_before_exec(struct state *state, const struct process_info *info)
{
    struct stored_process *row = find_latest(state, info->pid_namespace, info->pid, info->start_ns);

    if (!row || (row->ending != ENDING__UNKNOWN && row->ending != ENDING__EXEC))
        return NULL;
    return info->start_ns < row->end_ns + EXEC_GAP_NS_MAX ? row : NULL;
}

void ending_note_exec(struct state *state, const struct process_info *info)
{
    struct stored_process *row = ending_find_before_exec(state, info);

    if (row)
        row->ending = ENDING__EXEC;
}

void ending_watch_memory(struct state *state, struct watch *watch)
{
    char path[PATH_MAX];

    if (!watch->row->oom_file && procfs_oom_file(watch->loader.process_fd, path)
        && procfs_oom_kills(path, &watch->row->oom_kills))
        watch->row->oom_file = state_add_text(state, path);
    watch->oom_kills = watch->row->oom_kills;
}

/* The row lags by one reading, because a large process takes a while to die. */
void ending_note_memory_kills(const struct state *state, struct watch *watch)
{
    watch->row->oom_kills = watch->oom_kills;
    procfs_oom_kills(state_text(state, watch->row->oom_file), &watch->oom_kills);
}

static void note_status(const struct state *state, struct stored_process *row, int wait_status)
{
    row->ending = WIFSIGNALED(wait_status) ? ENDING__SIGNAL : ENDING__EXIT;
    row->ending_code = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
    if (row->ending == ENDING__SIGNAL && row->ending_code == SIGKILL
        && memory_kills_rose(state, row))
        row->ending = ENDING__OUT_OF_MEMORY;
}

static bool is_open(const struct stored_process *row)
{
    return row && (row->ending == ENDING__RUNNING || row->ending == ENDING__UNKNOWN);
}

void ending_note_task(struct state *state, uint64_t pid_namespace, uint32_t pid, int wait_status)
{
    struct stored_process *row = find_latest(state, pid_namespace, pid, UINT64_MAX);

    if (is_open(row))
        note_status(state, row, wait_status);
}

void ending_catch(const struct state *state, struct watch *watch)
{
    struct process_stat stat;

    if (is_open(watch->row) && process_stat_read(watch->loader.process_fd, "stat", &stat)
        && stat.wait_status >= 0)
        note_status(state, watch->row, stat.wait_status);
}

static void apply_event(struct state *state, const struct process_info *parent,
                        const struct event *event)
{
    struct stored_process *row = find_latest(state, parent->pid_namespace, event->pid, UINT64_MAX);

    if (!is_open(row) || row->parent_pid != parent->pid)
        return;
    note_status(state, row, event->wait_status);
    /* The parent's figure includes the child's own children, so the sampler's is better. */
    if (event->cpu_known && row->obstacle != OBSTACLE_NONE && !row->has_children)
        ending_note_cpu(row, event->user_us, event->system_us);
}

/* The latest program of that process is the one that was killed. */
static void tell_unlisted(const struct collector *collector, const struct process_info *parent,
                          const struct event *event)
{
    for (size_t i = collector->watch_count; i-- > 0;) {
        struct watch *child = collector->watches[i];

        if (child->info.pid == event->pid && child->info.parent_pid == parent->pid
            && child->info.pid_namespace == parent->pid_namespace) {
            child->killed_by = WTERMSIG(event->wait_status);
            return;
        }
    }
}

void ending_read_events(const struct collector *collector, struct watch *watch)
{
    struct segment_header *header = watch->header;
    uint32_t tail = header->event_tail;
    uint32_t end = watch->ended ? header->event_head : watch->events_seen;

    for (; tail != end && end - tail <= SEGMENT_EVENTS; tail++) {
        const struct event *event = segment_event(header, tail);

        if (event->number != tail + 1)
            break;
        apply_event(collector->state, &watch->info, event);
        if (WIFSIGNALED(event->wait_status))
            tell_unlisted(collector, &watch->info, event);
        header->event_tail = tail + 1;
    }
}
