/* Replays the details of one process's MPI calls, to find its communicators and its transfers.
 *
 * No rank was asked what it calls a communicator. But all of a communicator's ranks make the calls
 * that create others from it in the same order, so a new one is known by its parent, its place in
 * that order, and its members. One with no such parent is known by its members, and by how many of
 * the same came before. */
#include "cli/trace/lookup.h"
#include "common/base/hash.h"
#include "common/base/order.h"

/* With more such receives open, no later one is matched. */
#define OPEN_WILDCARDS_MAX 64

/* What the process knows of one of its communicators. */
struct local_comm {
    uint32_t member;  /* NO_INDEX until it is described */
    uint64_t lineage; /* 0 if it has no parent */
    bool created;     /* by a call that was seen */
    uint64_t fingerprint;
    uint32_t children;
    uint32_t collectives;
};

struct follower {
    struct trace *trace;
    uint32_t index;
    struct trace_process *process;
    VECTOR(struct local_comm) comms;
    struct lookup by_handle;
    struct lookup by_serial;
    struct lookup namesakes; /* how many were created with no parent, by fingerprint */
    VECTOR(struct transfer) prepared;
    struct lookup prepared_by_key;
    struct lookup pending_by_key;
};

static uint64_t serial_key(const struct follower *follower, const struct call_detail *detail,
                           uint64_t serial)
{
    return lookup_pair(follower->process->tracks.items[detail->place.track].ring, (uint32_t)serial);
}

/* NULL if nothing can be matched on it. */
static struct local_comm *find_comm(const struct follower *follower,
                                    const struct call_detail *detail, uint64_t serial)
{
    uint32_t index = lookup_get(&follower->by_serial, serial_key(follower, detail, serial));
    struct local_comm *comm = index == NO_INDEX ? NULL : &follower->comms.items[index];

    return comm && comm->member != NO_INDEX ? comm : NULL;
}

static int add_comm(struct follower *follower, uint64_t handle, struct local_comm comm)
{
    comm.member = NO_INDEX;
    if (lookup_put(&follower->by_handle, handle, (uint32_t)follower->comms.count) < 0)
        return -1;
    return vector_push(&follower->comms, comm);
}

static int follow_creation(struct follower *follower, const struct call_detail *detail)
{
    uint64_t serial = detail->record.values[1];
    struct local_comm *parent = find_comm(follower, detail, serial);
    struct local_comm comm = {.created = !serial || parent};

    if (parent)
        comm.lineage = hash_number(follower->trace->members.items[parent->member].identity,
                                   ++parent->children);
    return add_comm(follower, detail->record.values[0], comm);
}

/* Two that were not seen to be created and have the same members get the same identity, and are
 * then found to clash. */
static int add_member(struct follower *follower, struct local_comm *comm, const uint64_t *values)
{
    uint64_t origin = comm->lineage;
    struct member member = {
        .process = follower->index,
        .sort = (enum trace_comm_sort)values[TRACE_COMM_SORT],
        .position = (uint32_t)values[TRACE_COMM_POSITION],
        .first_peer = (uint32_t)values[TRACE_COMM_FIRST_PEER],
        .comm = NO_INDEX,
    };

    comm->fingerprint = values[TRACE_COMM_FINGERPRINT];
    if (comm->created && !comm->lineage) {
        uint32_t earlier = lookup_get(&follower->namesakes, comm->fingerprint);

        origin = earlier == NO_INDEX ? 1 : earlier + 1;
        if (lookup_put(&follower->namesakes, comm->fingerprint, (uint32_t)origin) < 0)
            return -1;
    }
    member.identity = hash_number(hash_number(origin, comm->fingerprint), follower->process->world);
    comm->member = (uint32_t)follower->trace->members.count;
    return vector_push(&follower->trace->members, member);
}

static bool is_described_otherwise(const struct local_comm *comm, const uint64_t *values)
{
    return comm->member != NO_INDEX && comm->fingerprint != values[TRACE_COMM_FINGERPRINT];
}

static int follow_description(struct follower *follower, const struct call_detail *detail)
{
    const uint64_t *values = detail->record.values;
    uint32_t index = lookup_get(&follower->by_handle, values[TRACE_COMM_HANDLE]);

    if (values[TRACE_COMM_SORT] == TRACE_COMM_FOREIGN || values[TRACE_COMM_SORT] > TRACE_COMM_INTER)
        return 0;
    if (index >= follower->comms.count
        || is_described_otherwise(&follower->comms.items[index], values)) {
        index = (uint32_t)follower->comms.count;
        if (add_comm(follower, values[TRACE_COMM_HANDLE], (struct local_comm){0}) < 0)
            return -1;
    }
    if (follower->comms.items[index].member == NO_INDEX
        && add_member(follower, &follower->comms.items[index], values) < 0)
        return -1;
    return lookup_put(&follower->by_serial, serial_key(follower, detail, values[TRACE_COMM_SERIAL]),
                      index);
}

static uint32_t position_of(const struct trace *trace, uint32_t member, uint64_t peer)
{
    return peer >= TRACE_ANY ? TRACE_ANY : trace->members.items[member].first_peer + (uint32_t)peer;
}

/* `key` is for a receive that is not complete yet. */
static int post(struct follower *follower, struct transfer transfer, struct call_place place,
                const uint64_t *key)
{
    struct trace *trace = follower->trace;

    transfer.posted = place;
    transfer.done = key ? (struct call_place){NO_INDEX, 0} : place;
    transfer.meeting = NO_INDEX;
    if (key && lookup_put(&follower->pending_by_key, *key, (uint32_t)trace->transfers.count) < 0)
        return -1;
    return vector_push(&trace->transfers, transfer);
}

/* For the records that begin with a comm, a peer and a tag. */
static int follow_message(struct follower *follower, const struct call_detail *detail)
{
    enum trace_kind kind = detail->record.kind;
    const uint64_t *values = detail->record.values;
    const struct local_comm *comm = find_comm(follower, detail, values[0]);
    bool sends = kind == TRACE_SEND || kind == TRACE_PREPARE_SEND;
    struct transfer transfer = {.kind = sends ? TRANSFER_SEND : TRANSFER_RECEIVE};

    if (!comm)
        return 0;
    transfer.member = comm->member;
    transfer.peer = position_of(follower->trace, comm->member, values[1]);
    transfer.tag = (uint32_t)values[2];
    if (kind == TRACE_POST)
        return post(follower, transfer, detail->place, &values[3]);
    if (kind == TRACE_SEND || kind == TRACE_RECEIVE) {
        transfer.bytes = values[3];
        return post(follower, transfer, detail->place, NULL);
    }
    transfer.bytes = sends ? values[4] : 0;
    if (lookup_put(&follower->prepared_by_key, values[3], (uint32_t)follower->prepared.count) < 0)
        return -1;
    return vector_push(&follower->prepared, transfer);
}

static int follow_start(struct follower *follower, const struct call_detail *detail)
{
    const uint64_t *key = &detail->record.values[0];
    uint32_t index = lookup_get(&follower->prepared_by_key, *key);
    struct transfer transfer;

    if (index >= follower->prepared.count)
        return 0;
    transfer = follower->prepared.items[index];
    return post(follower, transfer, detail->place, transfer.kind == TRANSFER_SEND ? NULL : key);
}

static int follow_pending(struct follower *follower, const struct call_detail *detail)
{
    const uint64_t *values = detail->record.values;
    uint32_t index = lookup_take(&follower->pending_by_key, values[0]);
    struct transfer *transfer;

    if (index == NO_INDEX)
        return 0;
    if (detail->record.kind == TRACE_RENAME)
        return lookup_put(&follower->pending_by_key, values[1], index);
    transfer = &follower->trace->transfers.items[index];
    if (detail->record.kind == TRACE_CANCEL) {
        transfer->kind = TRANSFER_VOID;
        return 0;
    }
    transfer->peer = position_of(follower->trace, transfer->member, values[1]);
    transfer->tag = (uint32_t)values[2];
    transfer->bytes = values[3];
    transfer->done = detail->place;
    return 0;
}

static int follow_collective(struct follower *follower, const struct call_detail *detail)
{
    const uint64_t *values = detail->record.values;
    struct local_comm *comm = find_comm(follower, detail, values[0]);
    struct transfer transfer = {.kind = TRANSFER_COLLECTIVE, .bytes = values[2]};

    if (!comm || follower->trace->members.items[comm->member].sort == TRACE_COMM_INTER)
        return 0;
    transfer.member = comm->member;
    transfer.peer = position_of(follower->trace, comm->member, values[1]);
    transfer.tag = comm->collectives++;
    return post(follower, transfer, detail->place, NULL);
}

static bool ends_pending(enum trace_kind kind)
{
    return kind == TRACE_ARRIVAL || kind == TRACE_CANCEL || kind == TRACE_RENAME;
}

static int follow_detail(struct follower *follower, const struct call_detail *detail)
{
    enum trace_kind kind = detail->record.kind;

    follower->trace->messages_sent += kind == TRACE_SEND || kind == TRACE_START_SEND;
    if (process_call(follower->process, detail->place)->end_ns > follower->process->lost_ns)
        return 0;
    if (ends_pending(kind))
        return follow_pending(follower, detail);
    switch (kind) {
    case TRACE_CREATE:
        return follow_creation(follower, detail);
    case TRACE_COMM:
        return follow_description(follower, detail);
    case TRACE_START_SEND:
    case TRACE_START_RECEIVE:
        return follow_start(follower, detail);
    case TRACE_COLLECTIVE:
        return follow_collective(follower, detail);
    default:
        return follow_message(follower, detail);
    }
}

/* A handle that one thread's call gives up may be given to another's that began earlier. So what a
 * call ends counts at its start, and what it begins at its end. */
static uint64_t time_of(const struct trace_process *process, uint32_t index)
{
    const struct call_detail *detail = &process->details.items[index];
    const struct trace_call *call = process_call(process, detail->place);

    return ends_pending(detail->record.kind) ? call->start_ns : call->end_ns;
}

static int order_details(const void *left, const void *right, void *process)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;

    return ORDER(time_of(process, a), time_of(process, b)) ?: ORDER(a, b);
}

static bool could_take(const struct transfer *wildcard, const struct transfer *later)
{
    return wildcard->member == later->member
           && (wildcard->peer == TRACE_ANY || wildcard->peer == later->peer)
           && (wildcard->tag == TRACE_ANY || wildcard->tag == later->tag);
}

/* A receive from any source or with any tag that was not seen to complete may have taken the
 * message that a later one seems to have. */
static void void_doubtful_receives(struct trace *trace, size_t first)
{
    const struct transfer *open[OPEN_WILDCARDS_MAX];
    size_t count = 0;

    for (size_t i = first; i < trace->transfers.count; i++) {
        struct transfer *transfer = &trace->transfers.items[i];
        bool is_wildcard = transfer->peer == TRACE_ANY || transfer->tag == TRACE_ANY;
        bool doubtful = is_wildcard || count == OPEN_WILDCARDS_MAX;

        if (transfer->kind != TRANSFER_RECEIVE)
            continue;
        for (size_t k = 0; k < count && !doubtful; k++)
            doubtful = could_take(open[k], transfer);
        if (is_wildcard && count < OPEN_WILDCARDS_MAX)
            open[count++] = transfer;
        if (doubtful)
            transfer->kind = TRANSFER_VOID;
    }
}

static int follow_in_order(struct follower *follower)
{
    struct trace_process *process = follower->process;
    uint32_t *order = calloc(process->details.count + 1, sizeof *order);
    int result = order ? 0 : -1;

    for (uint32_t i = 0; order && i < process->details.count; i++)
        order[i] = i;
    if (order)
        qsort_r(order, process->details.count, sizeof *order, order_details, process);
    for (size_t i = 0; result == 0 && i < process->details.count; i++)
        result = follow_detail(follower, &process->details.items[order[i]]);
    free(order);
    return result;
}

int trace_follow(struct trace *trace, uint32_t process)
{
    struct follower follower = {
        .trace = trace, .index = process, .process = &trace->processes.items[process]};
    size_t first = trace->transfers.count;
    int result = follow_in_order(&follower);

    void_doubtful_receives(trace, first);
    vector_release(&follower.process->details);
    vector_release(&follower.comms);
    vector_release(&follower.prepared);
    lookup_release(&follower.by_handle);
    lookup_release(&follower.by_serial);
    lookup_release(&follower.namesakes);
    lookup_release(&follower.prepared_by_key);
    lookup_release(&follower.pending_by_key);
    return result;
}
