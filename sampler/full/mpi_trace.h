/* Works out the records of an MPI call that has succeeded and has been counted, for mode trace.
 * Part of mpi_pass.c. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_TRACE_H
#define SITEPROF_SAMPLER_FULL_MPI_TRACE_H

#include "sampler/full/mpi_count.h"
#include "sampler/full/trace_comms.h"

#define NOTE(passage, ...) TRACE_ADD(&(passage)->thread->trace, __VA_ARGS__)

static inline uint64_t key_of_ticket(uint64_t ticket)
{
    return ticket >> TICKET_NUMBER_SHIFT << 1;
}

static inline uint64_t key_of_new_request(const struct passage *passage)
{
    return key_of_ticket(passage->thread->last_ticket << TICKET_NUMBER_SHIFT);
}

static inline uint64_t key_of_matched(const struct passage *passage)
{
    return (uint64_t)passage_handle_at(passage, MATCHED, 0) << 1 | 1;
}

/* Each MPI has negative numbers of its own for "any". */
static inline uint64_t number_or_any(const struct passage *passage, enum role role)
{
    if (!passage_has(passage, role) || passage_int(passage, role) < 0)
        return TRACE_ANY;
    return (uint64_t)passage_int(passage, role);
}

static inline uint64_t own_comm(const struct passage *passage)
{
    return trace_comm(passage, passage_handle(passage, COMM));
}

/* `first` is the first value of that kind of record. */
static inline void trace_status(const struct passage *passage, enum trace_kind kind, uint64_t first,
                                enum role role, size_t index)
{
    mpi_word statuses = passage_word(passage, role);
    struct receipt receipt = mpi_receipt(passage->mpi, statuses, index);
    struct envelope envelope = mpi_envelope(passage->mpi, statuses, index);

    if (receipt.arrived)
        NOTE(passage, kind, first, (uint32_t)envelope.source, (uint32_t)envelope.tag,
             receipt.bytes);
    else if (kind == TRACE_ARRIVAL)
        NOTE(passage, TRACE_CANCEL, first);
}

static inline void trace_send(const struct passage *passage)
{
    bool prepares = mpi_calls[passage->call].kind == PREPARES;
    uint64_t peer = number_or_any(passage, PEER);
    uint64_t tag = number_or_any(passage, TAG);
    uint64_t bytes = own_bytes(passage);

    if (bytes == BYTES_UNKNOWN)
        trace_note_loss();
    else if (prepares)
        NOTE(passage, TRACE_PREPARE_SEND, own_comm(passage), peer, tag, key_of_new_request(passage),
             bytes);
    else
        NOTE(passage, TRACE_SEND, own_comm(passage), peer, tag, bytes);
}

static inline void trace_post(const struct passage *passage, uint64_t matched)
{
    uint64_t key = key_of_new_request(passage);

    if (passage_has(passage, MATCHED))
        NOTE(passage, TRACE_RENAME, matched, key);
    else
        NOTE(passage, passage->call == CALL_Recv_init ? TRACE_PREPARE_RECEIVE : TRACE_POST,
             own_comm(passage), number_or_any(passage, PEER), number_or_any(passage, TAG), key);
}

/* The probe decides which message is received, so it counts as the posting. */
static inline void trace_matching_probe(const struct passage *passage)
{
    if ((passage_has(passage, FLAG) && !result_at(passage, FLAG, 0))
        || passage_int(passage, SOURCE) == passage->mpi->proc_null)
        return;
    NOTE(passage, TRACE_POST, own_comm(passage), number_or_any(passage, SOURCE),
         number_or_any(passage, TAG), key_of_matched(passage));
}

static inline void trace_started(const struct passage *passage)
{
    const struct note *notes = passage->thread->scratch;

    for (size_t i = 0; i < passage->requests; i++) {
        if (notes[i].ticket)
            NOTE(passage, notes[i].ticket & TICKET_RECEIVE ? TRACE_START_RECEIVE : TRACE_START_SEND,
                 key_of_ticket(notes[i].ticket));
    }
}

static inline size_t completed_count(const struct passage *passage)
{
    if (!passage->requests || (passage_has(passage, FLAG) && !result_at(passage, FLAG, 0)))
        return 0;
    if (passage_has(passage, INDICES))
        return result_at(passage, OUTCOUNT, 0) > 0 ? (size_t)result_at(passage, OUTCOUNT, 0) : 0;
    return passage_has(passage, INDEX) ? 1 : passage->requests;
}

static inline void trace_completed(const struct passage *passage)
{
    const struct note *notes = passage->thread->scratch;
    enum role indices = passage_has(passage, INDEX) ? INDEX : INDICES;
    size_t count = completed_count(passage);

    for (size_t i = 0; i < count; i++) {
        size_t index = passage_has(passage, indices) ? (size_t)result_at(passage, indices, i) : i;

        if (index < passage->requests && notes[index].ticket & TICKET_RECEIVE)
            trace_status(passage, TRACE_ARRIVAL, key_of_ticket(notes[index].ticket),
                         status_role(passage), i);
    }
}

static inline void trace_collective(const struct passage *passage)
{
    uint64_t serial = own_comm(passage);
    struct known_handle comm;
    uint64_t bytes;

    if (!serial)
        return;
    comm = *mpi_handles_place(passage->thread, passage_handle(passage, COMM));
    bytes = collective_bytes(passage, &comm);
    NOTE(passage, TRACE_COLLECTIVE, serial, number_or_any(passage, ROOT),
         bytes == BYTES_UNKNOWN ? 0 : bytes);
}

/* MPI_Comm_idup's result must not be used until its request is complete. */
static inline void trace_creation(const struct passage *passage)
{
    mpi_word handle = passage_handle_at(passage, NEW_COMM, 0);

    mpi_handles_catch_up(passage->thread);
    NOTE(passage, TRACE_CREATE, handle, passage_has(passage, COMM) ? own_comm(passage) : 0);
    if (passage->mpi->comm_null && handle != passage->mpi->comm_null
        && passage->call != CALL_Comm_idup)
        trace_comm(passage, handle);
}

/* `matched` is the key of the message that the call was given, if any. */
static inline void mpi_trace_success(const struct passage *passage, uint64_t matched)
{
    switch (has_no_peer(passage) ? FREES : mpi_calls[passage->call].kind) {
    case SENDS:
    case PREPARES:
        trace_send(passage);
        break;
    case RECEIVES:
        if (passage_has(passage, MATCHED))
            trace_status(passage, TRACE_ARRIVAL, matched, STATUS, 0);
        else
            trace_status(passage, TRACE_RECEIVE, own_comm(passage), STATUS, 0);
        break;
    case POSTS:
        trace_post(passage, matched);
        break;
    case STARTS:
        trace_started(passage);
        break;
    case COMPLETES:
        trace_completed(passage);
        break;
    case SYNCHRONISES:
    case SHARES:
    case DEALS:
    case DEALS_LOCALLY:
        if (!passage_has(passage, NEW_REQUEST))
            trace_collective(passage);
        break;
    case CREATES:
        trace_creation(passage);
        break;
    default:
        if (passage_has(passage, SOURCE))
            trace_matching_probe(passage);
    }
    if (passage_has(passage, REPLY_STATUS))
        trace_status(passage, TRACE_RECEIVE, own_comm(passage), REPLY_STATUS, 0);
}

/* A call that fails may still have taken a message, as when that was too long. */
static inline void mpi_trace_failure(const struct passage *passage)
{
    if (passage_has(passage, COMM) || passage_has(passage, REQUESTS)
        || passage_has(passage, MATCHED))
        trace_note_loss();
}

#endif
