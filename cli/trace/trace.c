#include "cli/trace/trace.h"

#include <string.h>

#include "common/base/bounds.h"
#include "common/base/clock.h"
#include "common/base/order.h"

/* A file has a sample's time and span in whole microseconds. */
#define SAMPLE_ROUNDING_NS (2 * NS_PER_US)

int trace_init(struct trace *trace, const struct rules *rules)
{
    *trace = (struct trace){.catalog = catalog_create(rules)};
    if (!trace->catalog)
        return -1;
    trace->blocked_function = catalog_add_function(trace->catalog, "[blocked]", "");
    trace->unsampled_function = catalog_add_function(trace->catalog, "[not sampled]", "");
    return vector_push(&trace->stacks, (struct stack_node){0, 0});
}

static void release_process(struct trace_process *process)
{
    for (size_t i = 0; i < process->tracks.count; i++) {
        vector_release(&process->tracks.items[i].samples);
        vector_release(&process->tracks.items[i].calls);
        vector_release(&process->tracks.items[i].marks);
    }
    vector_release(&process->tracks);
    vector_release(&process->details);
}

void trace_release(struct trace *trace)
{
    for (size_t i = 0; i < trace->processes.count; i++)
        release_process(&trace->processes.items[i]);
    for (size_t i = 0; i < trace->comms.count; i++)
        vector_release(&trace->comms.items[i].members);
    vector_release(&trace->nodes);
    vector_release(&trace->stacks);
    vector_release(&trace->processes);
    vector_release(&trace->members);
    vector_release(&trace->comms);
    vector_release(&trace->transfers);
    vector_release(&trace->meetings);
    catalog_destroy(trace->catalog);
}

static void drop_empty_processes(struct trace *trace)
{
    size_t kept = 0;

    for (size_t i = 0; i < trace->processes.count; i++) {
        if (trace->processes.items[i].tracks.count > 0)
            trace->processes.items[kept++] = trace->processes.items[i];
        else
            release_process(&trace->processes.items[i]);
    }
    trace->processes.count = kept;
}

static int order_launches(const struct trace_process *a, const struct trace_process *b)
{
    return strcmp(a->launch, b->launch) ?: ORDER(b->world_size, a->world_size);
}

static int order_processes(const void *left, const void *right)
{
    const struct trace_process *a = left;
    const struct trace_process *b = right;

    return order_launches(a, b) ?: ORDER(a->rank, b->rank) ?: ORDER(a->start_ns, b->start_ns);
}

/* A launch may run one MPI program after another. Each rank's nth is in the others' nth world. */
static void number_worlds(struct trace *trace)
{
    uint32_t first_of_launch = 0;

    for (uint32_t i = 0; i < trace->processes.count; i++) {
        struct trace_process *process = &trace->processes.items[i];
        bool same_launch = i > 0 && order_launches(process - 1, process) == 0;

        if (!same_launch)
            first_of_launch = i;
        process->world = same_launch && process[-1].rank == process->rank ? process[-1].world + 1
                                                                          : first_of_launch;
    }
}

static int add_mark(struct trace *trace, uint32_t index, enum mark_kind kind,
                    struct call_place place)
{
    const struct member *member = transfer_member(trace, &trace->transfers.items[index]);
    struct track *track = &trace->processes.items[member->process].tracks.items[place.track];

    return vector_push(&track->marks, (struct mark){place.call, kind, index});
}

static int mark_transfer(struct trace *trace, uint32_t index)
{
    const struct transfer *transfer = &trace->transfers.items[index];

    if (transfer->meeting == NO_INDEX || trace->meetings.items[transfer->meeting].refuted)
        return 0;
    if (transfer->kind != TRANSFER_RECEIVE)
        return add_mark(trace, index, transfer->kind == TRANSFER_SEND ? MARK_SEND : MARK_COLLECTIVE,
                        transfer->posted);
    trace->messages_matched++;
    if (transfer_was_posted_earlier(transfer)
        && add_mark(trace, index, MARK_POST, transfer->posted) < 0)
        return -1;
    return add_mark(trace, index, MARK_RECEIVE, transfer->done);
}

static int order_marks(const void *left, const void *right)
{
    const struct mark *a = left;
    const struct mark *b = right;

    return ORDER(a->call, b->call) ?: ORDER(a->kind, b->kind) ?: ORDER(a->transfer, b->transfer);
}

static int order_samples(const void *left, const void *right)
{
    return ORDER(((const struct trace_sample *)left)->time_ns,
                 ((const struct trace_sample *)right)->time_ns);
}

/* The rest of a wait starts at the look that last saw it. Its length can include a wait for a core
 * that came later, so it is ended where the thread is known to have run. */
static void end_waits_in_time(struct track *track)
{
    const struct trace_sample *wait = NULL;
    const struct trace_sample *work = NULL; /* the first after that */

    for (size_t i = 0; i < track->samples.count; i++) {
        struct trace_sample *sample = &track->samples.items[i];
        uint64_t start_ns = excess(sample->time_ns, sample->span_ns);

        if (!sample->blocked) {
            work = work ?: sample;
            continue;
        }
        if (wait && work && wait->stack == sample->stack
            && start_ns <= wait->time_ns + SAMPLE_ROUNDING_NS) {
            sample->time_ns = greater(wait->time_ns + 1, excess(work->time_ns, work->span_ns));
            sample->span_ns = excess(sample->time_ns, start_ns);
        }
        wait = sample;
        work = NULL;
    }
    vector_sort(&track->samples, order_samples);
}

static void cover(struct trace *trace, uint64_t start_ns, uint64_t end_ns)
{
    trace->start_ns = lesser(trace->start_ns, start_ns);
    trace->end_ns = greater(trace->end_ns, end_ns);
}

static void finish_track(struct trace *trace, struct track *track)
{
    vector_sort(&track->marks, order_marks);
    vector_sort(&track->samples, order_samples);
    end_waits_in_time(track);
    for (size_t i = 0; i < track->samples.count; i++) {
        const struct trace_sample *sample = &track->samples.items[i];

        cover(trace, excess(sample->time_ns, sample->span_ns), sample->time_ns);
    }
    if (track->calls.count > 0)
        cover(trace, track->calls.items[0].start_ns,
              track->calls.items[track->calls.count - 1].end_ns);
}

int trace_finish(struct trace *trace)
{
    drop_empty_processes(trace);
    vector_sort(&trace->processes, order_processes);
    number_worlds(trace);
    for (uint32_t i = 0; i < trace->processes.count; i++) {
        if (trace_follow(trace, i) < 0)
            return -1;
    }
    if (trace_match(trace) < 0 || trace_align_clocks(trace) < 0)
        return -1;
    for (uint32_t i = 0; i < trace->transfers.count; i++) {
        if (mark_transfer(trace, i) < 0)
            return -1;
    }
    trace->start_ns = UINT64_MAX;
    for (size_t i = 0; i < trace->processes.count; i++) {
        for (size_t k = 0; k < trace->processes.items[i].tracks.count; k++)
            finish_track(trace, &trace->processes.items[i].tracks.items[k]);
    }
    return catalog_failed(trace->catalog) ? -1 : 0;
}
