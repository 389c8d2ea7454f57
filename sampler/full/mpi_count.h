/* Works out the bytes and the peer of an MPI call that has succeeded, and enters it in the traffic
 * counts. Part of mpi_pass.c. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_COUNT_H
#define SITEPROF_SAMPLER_FULL_MPI_COUNT_H

#include "sampler/full/mpi_requests.h"

#define ROUTE_BITS_MAX 26

static inline void count_with_bytes(const struct passage *passage, uint64_t bytes)
{
    if (bytes == BYTES_UNKNOWN) {
        mpi_count_lost_bytes(passage, passage->call);
        mpi_count_call(passage);
    } else {
        mpi_count_time(passage, mpi_count_message(passage, passage->call, bytes));
    }
}

/* With a count of 0 the datatype may be anything. */
static inline uint64_t bytes_of(const struct passage *passage, int64_t count, mpi_word type)
{
    const struct known_handle *known;

    if (count <= 0)
        return 0;
    known = mpi_handles_know(passage, TYPE, type);
    return known ? (uint64_t)count * (uint64_t)known->size : BYTES_UNKNOWN;
}

static inline uint64_t own_bytes(const struct passage *passage)
{
    return bytes_of(passage, passage_has(passage, COUNT) ? passage_count(passage, COUNT) : 1,
                    passage_handle(passage, TYPE));
}

static inline struct tally_counts *find_peer(const struct passage *passage, enum tally_kind kind)
{
    const struct known_handle *group = mpi_handles_group(passage);
    uint32_t rank = (uint32_t)passage_int(passage, PEER);
    struct tally_entry *route;
    uint64_t origin;

    if (!group)
        return mpi_count_peer(passage, kind, PEER_UNPLACED);
    origin = (uint64_t)group->serial << 1 | (kind == TALLY_FETCHED);
    route = &passage->thread->routes[(scatter_briefly(origin, ROUTE_BITS_MAX) + rank)
                                     & passage->thread->route_mask];
    if (SELDOM(route->key != (origin << 31 | rank)))
        *route = (struct tally_entry){
            origin << 31 | rank, mpi_count_peer(passage, kind, mpi_handles_world_rank(*passage))};
    return route->tally;
}

static inline bool has_no_peer(const struct passage *passage)
{
    return passage_has(passage, PEER) && passage_int(passage, PEER) == passage->mpi->proc_null;
}

static inline void count_transfer(const struct passage *passage, enum tally_kind kind)
{
    uint64_t bytes = own_bytes(passage);

    count_with_bytes(passage, bytes);
    if (bytes != BYTES_UNKNOWN)
        mpi_count_in(find_peer(passage, kind), bytes);
}

static inline void count_receive(const struct passage *passage)
{
    struct receipt receipt = mpi_receipt(passage->mpi, passage_word(passage, STATUS), 0);

    if (receipt.arrived)
        count_with_bytes(passage, receipt.bytes);
    else
        mpi_count_call(passage);
}

/* A read may meet the end of the file. */
static inline void count_file_access(const struct passage *passage)
{
    uint64_t bytes = own_bytes(passage);

    if (bytes > 0 && passage_has(passage, STATUS)) {
        uint64_t got = mpi_receipt(passage->mpi, passage_word(passage, STATUS), 0).bytes;

        bytes = got < bytes ? got : bytes;
    }
    count_with_bytes(passage, bytes);
}

/* The bytes of a collective's piece for one rank. `first` is COUNT or ALT_COUNT, which the other
 * three roles follow in the same order. */
static inline uint64_t piece_bytes(const struct passage *passage, enum role first, int rank)
{
    enum role counts = first + (COUNTS - COUNT);
    enum role type = first + (TYPE - COUNT);
    enum role types = first + (TYPES - COUNT);
    int64_t count = passage_has(passage, counts)
                        ? ((const int *)passage_word(passage, counts))[rank]
                        : passage_count(passage, first);

    return bytes_of(passage, count,
                    passage_has(passage, types) ? passage_handle_at(passage, types, (size_t)rank)
                                                : passage_handle(passage, type));
}

static inline uint64_t dealt_bytes(const struct passage *passage, enum role first, int pieces)
{
    bool equal = passage_has(passage, first);
    uint64_t sum = 0;

    for (int rank = 0; rank < (equal ? 1 : pieces); rank++) {
        uint64_t bytes = piece_bytes(passage, first, rank);

        if (bytes == BYTES_UNKNOWN)
            return bytes;
        sum += bytes;
    }
    return equal ? sum * (uint64_t)pieces : sum;
}

static inline uint64_t collective_bytes(const struct passage *passage,
                                        const struct known_handle *comm)
{
    enum call_kind kind = mpi_calls[passage->call].kind;
    bool in_place =
        passage_has(passage, BUFFER) && passage_word(passage, BUFFER) == passage->mpi->in_place;
    enum role first = in_place ? ALT_COUNT : COUNT;

    /* In the root's group of an intercommunicator these arguments may have no meaning. */
    if (kind == SYNCHRONISES || (passage_has(passage, ROOT) && passage_int(passage, ROOT) < 0))
        return 0;
    if (kind == SHARES)
        return piece_bytes(passage, first, comm->rank);
    return dealt_bytes(passage, first, kind == DEALS ? comm->peers : (int)comm->size);
}

/* A blocking one is filed under its duration as well, from which the analysis tells the waiting. */
static inline void count_collective(const struct passage *passage)
{
    const struct known_handle *known = mpi_handles_group(passage);
    struct known_handle comm = known ? *known : (struct known_handle){0};
    uint64_t bytes = known ? collective_bytes(passage, &comm) : BYTES_UNKNOWN;
    uint32_t ranks = (uint32_t)comm.size + (comm.inter ? (uint32_t)comm.peers : 0);
    struct tally_entry *latest = &passage->thread->latest_tally[passage->call];
    uint64_t key;

    if (bytes == BYTES_UNKNOWN || passage_has(passage, NEW_REQUEST)) {
        count_with_bytes(passage, bytes);
        return;
    }
    key = tally_key(TALLY_CALL, passage->call, size_class_of(bytes), ranks,
                    passage->timing.rough ? DURATION_CLASS_ROUGH
                                          : duration_class_of(passage->timing.value));
    if (SELDOM(latest->key != key))
        *latest = (struct tally_entry){key, mpi_thread_tally(passage->thread, key)};
    mpi_count_in(latest->tally, bytes);
    mpi_count_time(passage, latest->tally);
}

static inline void mpi_count_success(const struct passage *passage)
{
    enum call_kind kind = SELDOM(has_no_peer(passage)) ? MOVES_NONE : mpi_calls[passage->call].kind;

    if (passage_has(passage, NEW_REQUEST) && kind != POSTS && kind != PREPARES)
        mpi_requests_add_other(passage);
    switch (kind) {
    case SENDS:
    case PUTS:
    case FETCHES:
        count_transfer(passage, kind == FETCHES ? TALLY_FETCHED : TALLY_SENT);
        return;
    case RECEIVES:
        count_receive(passage);
        return;
    case WRITES:
    case READS:
        count_file_access(passage);
        return;
    case SYNCHRONISES:
    case SHARES:
    case DEALS:
    case DEALS_LOCALLY:
        count_collective(passage);
        return;
    case POSTS:
        mpi_requests_add_receive(passage);
        break;
    case PREPARES:
        mpi_requests_add_send(passage, mpi_handles_world_rank(*passage), own_bytes(passage));
        break;
    case STARTS:
        mpi_requests_count_started(passage);
        break;
    default:
        if (passage->requests)
            mpi_requests_count_completed(passage);
    }
    mpi_count_call(passage);
}

#endif
