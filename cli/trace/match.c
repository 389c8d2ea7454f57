/* Joins the processes' sides of communicators, messages and collectives.
 *
 * MPI lets no message overtake another with the same sender, receiver, communicator and tag, and
 * fills receives in the order of their posting. So in such a channel the nth send is the nth
 * receive's. Where the two disagree, the rest of the channel is left unmatched. */
#include <string.h>

#include "cli/trace/trace.h"
#include "common/base/order.h"
#include "common/base/text.h"

/* Nobody leaves one of these, if it moves any data, before all have come. */
#define WAIT_FOR_ALL "MPI_Allreduce|MPI_Allgather|MPI_Alltoall"

/* For a collective, its members have one channel for each of their meetings. */
struct channel_entry {
    uint32_t comm;
    uint32_t sender; /* NO_INDEX for a collective, as is the next */
    uint32_t receiver;
    uint32_t tag;
    enum transfer_kind kind;
    uint32_t transfer;
};

static int order_members(const void *left, const void *right, void *members)
{
    const struct member *a = (const struct member *)members + *(const uint32_t *)left;
    const struct member *b = (const struct member *)members + *(const uint32_t *)right;

    return ORDER(a->identity, b->identity) ?: ORDER(a->position, b->position);
}

static int add_comm(struct trace *trace, const uint32_t *indexes, uint32_t count)
{
    struct member *members = trace->members.items;
    struct comm comm = {0};

    for (uint32_t i = 1; i < count; i++) {
        if (members[indexes[i]].position == members[indexes[i - 1]].position)
            return 0;
    }
    if (vector_reserve(&trace->comms, 1) < 0 || vector_reserve(&comm.members, count) < 0)
        return -1;
    for (uint32_t i = 0; i < count; i++) {
        members[indexes[i]].comm = (uint32_t)trace->comms.count;
        members[indexes[i]].rank = i;
        comm.members.items[comm.members.count++] = indexes[i];
    }
    trace->comms.items[trace->comms.count++] = comm;
    return 0;
}

static int form_comms(struct trace *trace)
{
    const struct member *members = trace->members.items;
    uint32_t count = (uint32_t)trace->members.count;
    uint32_t *order = calloc(count + 1, sizeof *order);
    int result = order ? 0 : -1;

    for (uint32_t i = 0; order && i < count; i++)
        order[i] = i;
    if (order)
        qsort_r(order, count, sizeof *order, order_members, trace->members.items);
    for (uint32_t first = 0, end = 0; result == 0 && first < count; first = end) {
        while (end < count && members[order[end]].identity == members[order[first]].identity)
            end++;
        result = add_comm(trace, order + first, end - first);
    }
    free(order);
    return result;
}

static struct channel_entry entry_of(const struct trace *trace, uint32_t index)
{
    const struct transfer *transfer = &trace->transfers.items[index];
    const struct member *member = transfer_member(trace, transfer);
    struct channel_entry entry = {member->comm,  NO_INDEX,       NO_INDEX,
                                  transfer->tag, transfer->kind, index};

    if (transfer->kind != TRANSFER_COLLECTIVE) {
        entry.sender = transfer->kind == TRANSFER_SEND ? member->position : transfer->peer;
        entry.receiver = transfer->kind == TRANSFER_SEND ? transfer->peer : member->position;
    }
    return entry;
}

static int order_channels(const struct channel_entry *a, const struct channel_entry *b)
{
    if (a->comm != b->comm || a->sender != b->sender)
        return ORDER(a->comm, b->comm) ?: ORDER(a->sender, b->sender);
    if (a->receiver != b->receiver || a->tag != b->tag)
        return ORDER(a->receiver, b->receiver) ?: ORDER(a->tag, b->tag);
    return ORDER(a->kind == TRANSFER_COLLECTIVE, b->kind == TRANSFER_COLLECTIVE);
}

static int order_entries(const void *left, const void *right)
{
    const struct channel_entry *a = left;
    const struct channel_entry *b = right;

    return order_channels(a, b) ?: ORDER(a->kind, b->kind) ?: ORDER(a->transfer, b->transfer);
}

/* On one node there is one clock. */
static bool could_be_one(const struct trace *trace, const struct transfer *send,
                         const struct transfer *receive)
{
    return send->bytes == receive->bytes
           && (transfer_process(trace, send)->node != transfer_process(trace, receive)->node
               || transfer_start_ns(trace, send) <= transfer_end_ns(trace, receive));
}

static int match_messages(struct trace *trace, const struct channel_entry *entries, size_t count)
{
    size_t sends = 0;

    while (sends < count && entries[sends].kind == TRANSFER_SEND)
        sends++;
    for (size_t i = 0; i < sends && sends + i < count; i++) {
        struct meeting meeting = {entries[i].transfer, entries[sends + i].transfer, 1, false};
        struct transfer *send = &trace->transfers.items[meeting.first];
        struct transfer *receive = &trace->transfers.items[meeting.last];

        if (!transfer_is_complete(receive))
            continue;
        if (!could_be_one(trace, send, receive))
            return 0;
        if (vector_push(&trace->meetings, meeting) < 0)
            return -1;
        send->meeting = receive->meeting = (uint32_t)trace->meetings.count - 1;
    }
    return 0;
}

static uint32_t function_of(const struct trace *trace, uint32_t index)
{
    const struct transfer *transfer = &trace->transfers.items[index];

    return process_call(transfer_process(trace, transfer), transfer->posted)->function;
}

static int match_collective(struct trace *trace, const struct channel_entry *entries, size_t count)
{
    struct meeting meeting = {entries[0].transfer, entries[count - 1].transfer, 0, false};
    uint32_t function = function_of(trace, meeting.first);
    const char *name = trace_function(trace, function)->name;

    if (count != trace->comms.items[entries[0].comm].members.count)
        return 0;
    for (size_t i = 1; i < count; i++) {
        if (function_of(trace, entries[i].transfer) != function)
            return 0;
    }
    if (strcmp(name, "MPI_Barrier") == 0
        || (text_is_one_of(name, WAIT_FOR_ALL) && trace->transfers.items[meeting.first].bytes > 0))
        meeting.entries = (uint32_t)count;
    if (vector_push(&trace->meetings, meeting) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        trace->transfers.items[entries[i].transfer].meeting = (uint32_t)trace->meetings.count - 1;
    return 0;
}

int trace_match(struct trace *trace)
{
    struct channel_entry *entries = calloc(trace->transfers.count + 1, sizeof *entries);
    int result = entries ? form_comms(trace) : -1;
    size_t count = 0;

    for (uint32_t i = 0; result == 0 && i < trace->transfers.count; i++) {
        entries[count] = entry_of(trace, i);
        count += entries[count].comm != NO_INDEX && entries[count].kind != TRANSFER_VOID;
    }
    if (result == 0)
        qsort(entries, count, sizeof *entries, order_entries);
    for (size_t first = 0, end = 0; result == 0 && first < count; first = end) {
        while (end < count && order_channels(&entries[first], &entries[end]) == 0)
            end++;
        if (entries[first].kind == TRANSFER_COLLECTIVE)
            result = match_collective(trace, entries + first, end - first);
        else
            result = match_messages(trace, entries + first, end - first);
    }
    free(entries);
    return result;
}
