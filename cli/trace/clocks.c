/* Moves times until no message arrives before it was sent, and nobody leaves a barrier before all
 * have come.
 *
 * First each node's clock gets one offset. Clocks also drift, so the meetings are then replayed as
 * with Lamport's logical clock: a process that would end one too early is delayed from there on. */
#include "cli/trace/offsets.h"
#include "common/base/bounds.h"
#include "common/base/order.h"

struct point {
    uint64_t time_ns;
    uint32_t meeting;
    bool is_entry;
};

/* From its time on, the process is delayed by that much in all. */
struct delay {
    uint64_t time_ns;
    uint64_t by_ns;
};

struct replayed_process {
    int64_t offset_ns;
    VECTOR(struct point) points;
    size_t next;
    VECTOR(struct delay) delays;
    uint32_t next_in_list; /* of those that wait for one meeting, or that can go on */
};

struct replayed_meeting {
    uint64_t latest_ns; /* of its entries so far */
    uint32_t missing;
    uint32_t first_waiting;
};

struct replay {
    struct trace *trace;
    struct replayed_process *processes;
    struct replayed_meeting *meetings;
    uint32_t first_ready;
};

static int add_points(struct replay *replay, const struct transfer *transfer)
{
    const struct trace *trace = replay->trace;
    struct replayed_process *process =
        &replay->processes[transfer_member(trace, transfer)->process];
    struct point point = {.meeting = transfer->meeting, .is_entry = true};

    if (transfer->meeting == NO_INDEX || trace->meetings.items[transfer->meeting].entries == 0)
        return 0;
    point.time_ns = transfer_start_ns(trace, transfer);
    if (transfer->kind != TRANSFER_RECEIVE && vector_push(&process->points, point) < 0)
        return -1;
    point.time_ns = transfer_end_ns(trace, transfer);
    point.is_entry = false;
    return transfer->kind == TRANSFER_SEND ? 0 : vector_push(&process->points, point);
}

/* A delay holds for all that has its time, so of equal times the ends come first. */
static int order_points(const void *left, const void *right)
{
    const struct point *a = left;
    const struct point *b = right;

    return ORDER(a->time_ns, b->time_ns) ?: ORDER(a->is_entry, b->is_entry);
}

static void link_into(struct replay *replay, uint32_t *first, uint32_t process)
{
    replay->processes[process].next_in_list = *first;
    *first = process;
}

static void wake_waiting(struct replay *replay, struct replayed_meeting *meeting)
{
    while (meeting->first_waiting != NO_INDEX) {
        uint32_t process = meeting->first_waiting;

        meeting->first_waiting = replay->processes[process].next_in_list;
        link_into(replay, &replay->first_ready, process);
    }
}

/* Until its end, or a meeting that another has yet to enter. */
static int advance(struct replay *replay, uint32_t index)
{
    struct replayed_process *process = &replay->processes[index];

    for (; process->next < process->points.count; process->next++) {
        const struct point *point = &process->points.items[process->next];
        struct replayed_meeting *meeting = &replay->meetings[point->meeting];
        size_t delays = process->delays.count;
        uint64_t delay_ns = delays > 0 ? process->delays.items[delays - 1].by_ns : 0;
        uint64_t time_ns = point->time_ns + (uint64_t)process->offset_ns + delay_ns;

        if (replay->trace->meetings.items[point->meeting].refuted)
            continue;
        if (point->is_entry) {
            meeting->latest_ns = greater(meeting->latest_ns, time_ns);
            if (--meeting->missing == 0)
                wake_waiting(replay, meeting);
        } else if (meeting->missing > 0) {
            link_into(replay, &meeting->first_waiting, index);
            return 0;
        } else if (time_ns <= meeting->latest_ns) {
            struct delay delay = {point->time_ns, delay_ns + meeting->latest_ns + 1 - time_ns};

            if (vector_push(&process->delays, delay) < 0)
                return -1;
        }
    }
    return 0;
}

static int advance_all_ready(struct replay *replay)
{
    while (replay->first_ready != NO_INDEX) {
        uint32_t index = replay->first_ready;

        replay->first_ready = replay->processes[index].next_in_list;
        if (advance(replay, index) < 0)
            return -1;
    }
    return 0;
}

/* Processes that wait for each other in a circle show that a match was wrong. */
static int replay_meetings(struct replay *replay)
{
    int result = advance_all_ready(replay);

    for (size_t i = 0; result == 0 && i < replay->trace->processes.count; i++) {
        const struct replayed_process *process = &replay->processes[i];

        while (result == 0 && process->next < process->points.count) {
            uint32_t meeting = process->points.items[process->next].meeting;

            replay->trace->meetings.items[meeting].refuted = true;
            wake_waiting(replay, &replay->meetings[meeting]);
            result = advance_all_ready(replay);
        }
    }
    return result;
}

static void move_time(struct trace *trace, const struct replayed_process *process,
                      uint64_t *time_ns)
{
    size_t low = 0;
    size_t high = process->delays.count;
    uint64_t shift_ns = (uint64_t)process->offset_ns;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (process->delays.items[middle].time_ns <= *time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0)
        shift_ns += process->delays.items[low - 1].by_ns;
    *time_ns += shift_ns;
    trace->greatest_shift_ns = greater(trace->greatest_shift_ns, lesser(shift_ns, -shift_ns));
}

static void move_track(struct trace *trace, const struct replayed_process *process,
                       struct track *track)
{
    for (size_t i = 0; i < track->samples.count; i++)
        move_time(trace, process, &track->samples.items[i].time_ns);
    for (size_t i = 0; i < track->calls.count; i++) {
        move_time(trace, process, &track->calls.items[i].start_ns);
        move_time(trace, process, &track->calls.items[i].end_ns);
    }
}

static int prepare(struct replay *replay, const int64_t *offsets_ns)
{
    const struct trace *trace = replay->trace;

    for (size_t i = 0; i < trace->meetings.count; i++)
        replay->meetings[i] =
            (struct replayed_meeting){0, trace->meetings.items[i].entries, NO_INDEX};
    for (size_t i = 0; i < trace->transfers.count; i++) {
        if (add_points(replay, &trace->transfers.items[i]) < 0)
            return -1;
    }
    for (uint32_t i = 0; i < trace->processes.count; i++) {
        replay->processes[i].offset_ns = offsets_ns[trace->processes.items[i].node];
        vector_sort(&replay->processes[i].points, order_points);
        link_into(replay, &replay->first_ready, i);
    }
    return 0;
}

int trace_align_clocks(struct trace *trace)
{
    int64_t *offsets_ns = calloc(trace->nodes.count + 1, sizeof *offsets_ns);
    struct replay replay = {
        .trace = trace,
        .processes = calloc(trace->processes.count + 1, sizeof *replay.processes),
        .meetings = calloc(trace->meetings.count + 1, sizeof *replay.meetings),
        .first_ready = NO_INDEX,
    };
    bool done = offsets_ns && replay.processes && replay.meetings
                && offsets_estimate(trace, offsets_ns) == 0 && prepare(&replay, offsets_ns) == 0
                && replay_meetings(&replay) == 0;

    for (size_t i = 0; replay.processes && i < trace->processes.count; i++) {
        struct trace_process *process = &trace->processes.items[i];

        for (size_t k = 0; done && k < process->tracks.count; k++)
            move_track(trace, &replay.processes[i], &process->tracks.items[k]);
        vector_release(&replay.processes[i].points);
        vector_release(&replay.processes[i].delays);
    }
    free(offsets_ns);
    free(replay.processes);
    free(replay.meetings);
    return done ? 0 : -1;
}
