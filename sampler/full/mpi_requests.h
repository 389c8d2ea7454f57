/* Follows the requests whose bytes come later: a receive's are known when it completes, and a
 * persistent send's go each time it is started. Any thread may complete another's request. Part of
 * mpi_pass.c.
 *
 * A handle keeps its place in the table for good: MPI draws handles from a pool, so there are about
 * as many as the program ever has pending at once. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_REQUESTS_H
#define SITEPROF_SAMPLER_FULL_MPI_REQUESTS_H

#include "sampler/full/counting.h"
#include "sampler/full/mpi_tally.h"

#define REQUEST_BITS 17
#define REQUEST_PLACES (1U << REQUEST_BITS)
#define TRIES_MAX 64

/* Neighbours in MPI's pool get neighbouring places, so that few pages are touched. */
#define OPEN_MPI_REQUEST_SHIFT 7
#define NEIGHBOURS_SHIFT 6

/* A ticket is the call that made the request, and above it a number that tells one use of the
 * handle from the next. */
#define TICKET_CALL 0xffU
#define TICKET_VALID 0x100U
#define TICKET_RECEIVE 0x200U
#define TICKET_NUMBER_SHIFT 10

struct followed_request {
    _Atomic mpi_word handle;
    _Atomic uint64_t ticket; /* 0 if it is not followed */
    uint64_t bytes;          /* these two are a persistent send's */
    uint32_t world_rank;
};

/* A request as it was before the call. */
struct note {
    struct followed_request *request;
    uint64_t ticket; /* 0 if it is not followed */
    uint64_t bytes;  /* these two only for a call that starts requests */
    uint32_t world_rank;
};

static struct followed_request *_Atomic request_table;

static inline struct followed_request *make_table(void)
{
    struct followed_request *made = counting_allocate(REQUEST_PLACES * sizeof *made);
    struct followed_request *none = NULL;

    if (made && !atomic_compare_exchange_strong(&request_table, &none, made))
        counting_free(made, REQUEST_PLACES * sizeof *made);
    return request_table;
}

static inline size_t first_place(mpi_word handle)
{
    mpi_word number = handle > UINT32_MAX ? handle >> OPEN_MPI_REQUEST_SHIFT : handle;

    return scatter_briefly(number >> NEIGHBOURS_SHIFT, REQUEST_BITS) + number;
}

/* Each try lands far from the last, since a run of neighbours may fill many places in a row. */
static inline struct followed_request *place_at(struct followed_request *places, size_t first,
                                                size_t attempt)
{
    return &places[(first + attempt * attempt * 4099) % REQUEST_PLACES];
}

RARE static struct followed_request *find_further(struct followed_request *places, mpi_word handle)
{
    for (size_t i = 1; i < TRIES_MAX; i++) {
        struct followed_request *request = place_at(places, first_place(handle), i);
        mpi_word found = request->handle;

        if (found == handle || !found)
            return found ? request : NULL;
    }
    return NULL;
}

static inline struct followed_request *find_request(mpi_word handle)
{
    struct followed_request *places = request_table;
    struct followed_request *request = places ? place_at(places, first_place(handle), 0) : NULL;
    mpi_word found = request ? request->handle : 0;

    if (found == handle)
        return found ? request : NULL;
    return SELDOM(found) ? find_further(places, handle) : NULL;
}

RARE static struct followed_request *claim_request(mpi_word handle)
{
    struct followed_request *places = request_table ?: make_table();
    size_t first = first_place(handle);

    for (size_t i = 0; places && i < TRIES_MAX; i++) {
        struct followed_request *request = place_at(places, first, i);
        mpi_word found = 0;

        if (atomic_compare_exchange_strong(&request->handle, &found, handle) || found == handle)
            return request;
    }
    return NULL;
}

static inline void set_ticket(struct followed_request *request, uint64_t ticket)
{
    atomic_store_explicit(&request->ticket, ticket, memory_order_release);
}

static inline bool follow_request(mpi_word handle, struct note note)
{
    struct followed_request *request = find_request(handle) ?: claim_request(handle);

    if (!request)
        return false;
    request->bytes = note.bytes;
    request->world_rank = note.world_rank;
    set_ticket(request, note.ticket);
    return true;
}

static inline bool follow_new(const struct passage *passage, uint32_t world_rank, uint64_t bytes)
{
    uint64_t number = ++passage->thread->last_ticket;
    uint64_t ticket = number << TICKET_NUMBER_SHIFT | TICKET_VALID | passage->call
                      | (mpi_calls[passage->call].kind == POSTS ? TICKET_RECEIVE : 0);

    return follow_request(
        passage_handle_at(passage, NEW_REQUEST, 0),
        (struct note){.ticket = ticket, .bytes = bytes, .world_rank = world_rank});
}

/* Takes the call's NEW_REQUEST, as do the other two. */
static inline void mpi_requests_add_receive(const struct passage *passage)
{
    if (!follow_new(passage, 0, 0))
        mpi_count_lost_bytes(passage, passage->call);
}

static inline void mpi_requests_forget(mpi_word handle)
{
    struct followed_request *request = find_request(handle);

    if (request && request->ticket)
        set_ticket(request, 0);
}

/* MPI reuses handles, so one that is of no interest must be declared too. */
static inline void mpi_requests_add_other(const struct passage *passage)
{
    mpi_requests_forget(passage_handle_at(passage, NEW_REQUEST, 0));
}

static inline void mpi_requests_add_send(const struct passage *passage, uint32_t world_rank,
                                         uint64_t bytes)
{
    if (bytes == BYTES_UNKNOWN || !follow_new(passage, world_rank, bytes)) {
        mpi_requests_add_other(passage);
        mpi_count_lost_bytes(passage, CALL_Start);
        mpi_count_lost_bytes(passage, CALL_Startall);
    }
}

static inline struct note *notes_for(struct mpi_thread *thread, size_t count)
{
    size_t size = count * (sizeof(struct note) + sizeof(union mpi_status));

    return size <= thread->scratch_size ? thread->scratch : mpi_thread_grow_scratch(thread, size);
}

static inline enum role status_role(const struct passage *passage)
{
    return passage_has(passage, STATUS) ? STATUS : STATUSES;
}

/* Notes which of the call's REQUESTS are followed, since the call may overwrite them. */
static inline void mpi_requests_before(struct passage *passage)
{
    int count = passage_has(passage, LENGTH) ? passage_int(passage, LENGTH) : 1;
    struct note *notes;

    if (!request_table || count <= 0 || !passage_word(passage, REQUESTS)
        || !(notes = notes_for(passage->thread, (size_t)count)))
        return;
    for (int i = 0; i < count; i++) {
        struct followed_request *request =
            find_request(passage_handle_at(passage, REQUESTS, (size_t)i));
        uint64_t ticket = request ? request->ticket : 0;

        notes[i].request = request;
        notes[i].ticket = ticket;
        if (ticket)
            passage->requests = (size_t)count;
        if (ticket && mpi_calls[passage->call].kind == STARTS) {
            notes[i].bytes = request->bytes;
            notes[i].world_rank = request->world_rank;
        }
    }
    if (passage->requests && passage_has(passage, status_role(passage)))
        passage_lend_statuses(passage, status_role(passage), notes + count);
}

/* Another thread may have been given the handle already. */
static inline void end_following(const struct passage *passage, const struct note *note)
{
    uint64_t ticket = note->ticket;

    if (passage->mpi->serial)
        set_ticket(note->request, 0);
    else
        atomic_compare_exchange_strong(&note->request->ticket, &ticket, 0);
}

static inline void count_completed(const struct passage *passage, size_t index, size_t status)
{
    const struct note *note = (const struct note *)passage->thread->scratch + index;
    struct receipt receipt;
    enum mpi_call call;

    if (index >= passage->requests || !(note->ticket & TICKET_RECEIVE))
        return;
    call = note->ticket & TICKET_CALL;
    receipt = mpi_receipt(passage->mpi, passage_word(passage, status_role(passage)), status);
    if (receipt.arrived)
        mpi_count_message(passage, call, receipt.bytes);
    if (call != CALL_Recv_init)
        end_following(passage, note);
}

static inline int result_at(const struct passage *passage, enum role role, size_t index)
{
    return ((const int *)passage_word(passage, role))[index];
}

static inline void mpi_requests_count_completed(const struct passage *passage)
{
    if (passage_has(passage, FLAG) && !result_at(passage, FLAG, 0))
        return;
    if (passage_has(passage, INDEX)) {
        count_completed(passage, (size_t)result_at(passage, INDEX, 0), 0);
    } else if (passage_has(passage, INDICES)) {
        for (int i = 0; i < result_at(passage, OUTCOUNT, 0); i++)
            count_completed(passage, (size_t)result_at(passage, INDICES, (size_t)i), (size_t)i);
    } else {
        for (size_t i = 0; i < passage->requests; i++)
            count_completed(passage, i, i);
    }
}

static inline void mpi_requests_count_started(const struct passage *passage)
{
    const struct note *notes = passage->thread->scratch;

    for (size_t i = 0; i < passage->requests; i++) {
        mpi_word handle = passage_handle_at(passage, REQUESTS, i);

        if (!notes[i].ticket)
            continue;
        if (mpi_calls[notes[i].ticket & TICKET_CALL].kind == PREPARES) {
            mpi_count_message(passage, passage->call, notes[i].bytes);
            mpi_count_in(mpi_count_peer(passage, TALLY_SENT, notes[i].world_rank), notes[i].bytes);
        }
        /* Open MPI replaces a persistent request that it is still working on. */
        if (handle != notes[i].request->handle) {
            end_following(passage, &notes[i]);
            if (!follow_request(handle, notes[i]))
                counting_give_up();
        }
    }
}

#endif
