/* The one table of the MPI calls that are wrapped. A line gives a call's name, what it does, and
 * the role of each of its arguments. Every argument of MPI's C binding is an integer or a pointer,
 * so the wrappers need no mpi.h.
 *
 * MPI_Init, MPI_Comm_rank and their like are left out on purpose: a serial program may test for
 * them to see whether MPI is there. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_TABLE_H
#define SITEPROF_SAMPLER_FULL_MPI_TABLE_H

#define MPI_ARGUMENTS_MAX 13

enum call_kind {
    FREES,      /* is not counted, but ends the life of a handle */
    CREATES,    /* a communicator; is not counted either, but traced */
    MOVES_NONE, /* or bytes that its arguments do not tell */
    COMPLETES,  /* requests */
    PREPARES,   /* a persistent send */
    SYNCHRONISES,

    /* These have bytes. */
    SENDS,
    STARTS, /* persistent requests */
    RECEIVES,
    POSTS, /* a receive */
    PUTS,
    FETCHES,
    WRITES,
    READS,
    SHARES,        /* a collective in which each rank has one piece */
    DEALS,         /* a collective with a piece for each peer */
    DEALS_LOCALLY, /* the same, but for each rank of the caller's own group */
};

enum role {
    ANY,  /* is only passed on */
    WIDE, /* the same, but it is a count */

    /* The rank's own data. */
    BUFFER,
    COUNT,
    COUNTS,
    TYPE,
    TYPES,

    /* What describes it instead when BUFFER is MPI_IN_PLACE. */
    ALT_COUNT,
    ALT_COUNTS,
    ALT_TYPE,
    ALT_TYPES,

    PEER,
    ROOT,
    COMM,
    WINDOW,
    STATUS,
    STATUSES,
    NEW_REQUEST,
    REQUESTS,
    LENGTH, /* of REQUESTS, if that is more than one */
    FLAG,
    INDEX,
    OUTCOUNT,
    INDICES,
    FREED,

    /* Only mode trace asks for these. */
    TAG,
    SOURCE,       /* of a probe that takes the message */
    MATCHED,      /* that message */
    REPLY_STATUS, /* of what a call that sends has received */
    NEW_COMM,
    ROLES
};

#define SENDING ANY, COUNT, TYPE, PEER, TAG
#define MESSAGE SENDING, COMM
#define REDUCTION ANY, ANY, COUNT, TYPE, ANY
#define GATHER BUFFER, COUNT, TYPE, ANY, ALT_COUNT, ALT_TYPE
#define GATHER_V BUFFER, COUNT, TYPE, ANY, ALT_COUNTS, ANY, ALT_TYPE
#define SCATTER ANY, ALT_COUNT, ALT_TYPE, BUFFER, COUNT, TYPE, ROOT, COMM
#define SCATTER_V ANY, ALT_COUNTS, ANY, ALT_TYPE, BUFFER, COUNT, TYPE, ROOT, COMM
#define ALL_TO_ALL_V BUFFER, COUNTS, ANY, TYPE, ANY, ALT_COUNTS, ANY, ALT_TYPE, COMM
#define ALL_TO_ALL_W BUFFER, COUNTS, ANY, TYPES, ANY, ALT_COUNTS, ANY, ALT_TYPES, COMM
#define NEIGHBOURS ANY, WIDE, ANY, ANY, WIDE, ANY, ANY
#define NEIGHBOURS_V ANY, ANY, ANY, ANY, ANY, ANY, ANY, ANY
#define ONE_SIDED ANY, COUNT, TYPE, PEER, ANY, WIDE, ANY
#define GET_ACCUMULATE ANY, WIDE, ANY, ANY, WIDE, ANY, PEER, ANY, COUNT, TYPE, ANY, WINDOW
#define EDGES ANY, ANY, ANY, ANY, ANY, ANY, ANY
#define FILE_DATA ANY, ANY, COUNT, TYPE

/* BOTH also wraps MPI 4's NAME_c, whose counts have 64 bits, and counts it as NAME. Calls with
 * arrays of counts cannot have that: where an MPI lacks NAME_c, NAME must be able to stand in. */
#define MPI_CALLS(ONE, BOTH)                                                                       \
    BOTH(Send, SENDS, MESSAGE)                                                                     \
    BOTH(Bsend, SENDS, MESSAGE)                                                                    \
    BOTH(Rsend, SENDS, MESSAGE)                                                                    \
    BOTH(Ssend, SENDS, MESSAGE)                                                                    \
    BOTH(Isend, SENDS, MESSAGE, NEW_REQUEST)                                                       \
    BOTH(Ibsend, SENDS, MESSAGE, NEW_REQUEST)                                                      \
    BOTH(Irsend, SENDS, MESSAGE, NEW_REQUEST)                                                      \
    BOTH(Issend, SENDS, MESSAGE, NEW_REQUEST)                                                      \
    BOTH(Sendrecv, SENDS, SENDING, ANY, WIDE, ANY, ANY, ANY, COMM, REPLY_STATUS)                   \
    BOTH(Sendrecv_replace, SENDS, SENDING, ANY, ANY, COMM, REPLY_STATUS)                           \
    BOTH(Recv, RECEIVES, MESSAGE, STATUS)                                                          \
    BOTH(Mrecv, RECEIVES, ANY, COUNT, TYPE, MATCHED, STATUS)                                       \
    BOTH(Irecv, POSTS, MESSAGE, NEW_REQUEST)                                                       \
    BOTH(Imrecv, POSTS, ANY, COUNT, TYPE, MATCHED, NEW_REQUEST)                                    \
    BOTH(Recv_init, POSTS, MESSAGE, NEW_REQUEST)                                                   \
    BOTH(Send_init, PREPARES, MESSAGE, NEW_REQUEST)                                                \
    BOTH(Bsend_init, PREPARES, MESSAGE, NEW_REQUEST)                                               \
    BOTH(Rsend_init, PREPARES, MESSAGE, NEW_REQUEST)                                               \
    BOTH(Ssend_init, PREPARES, MESSAGE, NEW_REQUEST)                                               \
    ONE(Start, STARTS, REQUESTS)                                                                   \
    ONE(Startall, STARTS, LENGTH, REQUESTS)                                                        \
    ONE(Probe, MOVES_NONE, ANY, ANY, ANY, ANY)                                                     \
    ONE(Iprobe, MOVES_NONE, ANY, ANY, ANY, ANY, ANY)                                               \
    ONE(Mprobe, MOVES_NONE, SOURCE, TAG, COMM, MATCHED, ANY)                                       \
    ONE(Improbe, MOVES_NONE, SOURCE, TAG, COMM, FLAG, MATCHED, ANY)                                \
                                                                                                   \
    ONE(Wait, COMPLETES, REQUESTS, STATUS)                                                         \
    ONE(Waitall, COMPLETES, LENGTH, REQUESTS, STATUSES)                                            \
    ONE(Waitany, COMPLETES, LENGTH, REQUESTS, INDEX, STATUS)                                       \
    ONE(Waitsome, COMPLETES, LENGTH, REQUESTS, OUTCOUNT, INDICES, STATUSES)                        \
    ONE(Test, COMPLETES, REQUESTS, FLAG, STATUS)                                                   \
    ONE(Testall, COMPLETES, LENGTH, REQUESTS, FLAG, STATUSES)                                      \
    ONE(Testany, COMPLETES, LENGTH, REQUESTS, INDEX, FLAG, STATUS)                                 \
    ONE(Testsome, COMPLETES, LENGTH, REQUESTS, OUTCOUNT, INDICES, STATUSES)                        \
                                                                                                   \
    ONE(Barrier, SYNCHRONISES, COMM)                                                               \
    BOTH(Bcast, SHARES, ANY, COUNT, TYPE, ROOT, COMM)                                              \
    BOTH(Reduce, SHARES, REDUCTION, ROOT, COMM)                                                    \
    BOTH(Allreduce, SHARES, REDUCTION, COMM)                                                       \
    BOTH(Scan, SHARES, REDUCTION, COMM)                                                            \
    BOTH(Exscan, SHARES, REDUCTION, COMM)                                                          \
    BOTH(Gather, SHARES, GATHER, ROOT, COMM)                                                       \
    ONE(Gatherv, SHARES, GATHER_V, ROOT, COMM)                                                     \
    BOTH(Allgather, SHARES, GATHER, COMM)                                                          \
    ONE(Allgatherv, SHARES, GATHER_V, COMM)                                                        \
    BOTH(Scatter, SHARES, SCATTER)                                                                 \
    ONE(Scatterv, SHARES, SCATTER_V)                                                               \
    BOTH(Alltoall, DEALS, GATHER, COMM)                                                            \
    ONE(Alltoallv, DEALS, ALL_TO_ALL_V)                                                            \
    ONE(Alltoallw, DEALS, ALL_TO_ALL_W)                                                            \
    ONE(Reduce_scatter, DEALS_LOCALLY, ANY, ANY, COUNTS, TYPE, ANY, COMM)                          \
    BOTH(Reduce_scatter_block, DEALS_LOCALLY, REDUCTION, COMM)                                     \
    ONE(Ibarrier, MOVES_NONE, COMM, NEW_REQUEST)                                                   \
    BOTH(Ibcast, SHARES, ANY, COUNT, TYPE, ROOT, COMM, NEW_REQUEST)                                \
    BOTH(Ireduce, SHARES, REDUCTION, ROOT, COMM, NEW_REQUEST)                                      \
    BOTH(Iallreduce, SHARES, REDUCTION, COMM, NEW_REQUEST)                                         \
    BOTH(Iscan, SHARES, REDUCTION, COMM, NEW_REQUEST)                                              \
    BOTH(Iexscan, SHARES, REDUCTION, COMM, NEW_REQUEST)                                            \
    BOTH(Igather, SHARES, GATHER, ROOT, COMM, NEW_REQUEST)                                         \
    ONE(Igatherv, SHARES, GATHER_V, ROOT, COMM, NEW_REQUEST)                                       \
    BOTH(Iallgather, SHARES, GATHER, COMM, NEW_REQUEST)                                            \
    ONE(Iallgatherv, SHARES, GATHER_V, COMM, NEW_REQUEST)                                          \
    BOTH(Iscatter, SHARES, SCATTER, NEW_REQUEST)                                                   \
    ONE(Iscatterv, SHARES, SCATTER_V, NEW_REQUEST)                                                 \
    BOTH(Ialltoall, DEALS, GATHER, COMM, NEW_REQUEST)                                              \
    ONE(Ialltoallv, DEALS, ALL_TO_ALL_V, NEW_REQUEST)                                              \
    ONE(Ialltoallw, DEALS, ALL_TO_ALL_W, NEW_REQUEST)                                              \
    ONE(Ireduce_scatter, DEALS_LOCALLY, ANY, ANY, COUNTS, TYPE, ANY, COMM, NEW_REQUEST)            \
    BOTH(Ireduce_scatter_block, DEALS_LOCALLY, REDUCTION, COMM, NEW_REQUEST)                       \
    BOTH(Neighbor_allgather, MOVES_NONE, NEIGHBOURS)                                               \
    ONE(Neighbor_allgatherv, MOVES_NONE, NEIGHBOURS_V)                                             \
    BOTH(Neighbor_alltoall, MOVES_NONE, NEIGHBOURS)                                                \
    ONE(Neighbor_alltoallv, MOVES_NONE, NEIGHBOURS_V, ANY)                                         \
    ONE(Neighbor_alltoallw, MOVES_NONE, NEIGHBOURS_V, ANY)                                         \
    BOTH(Ineighbor_allgather, MOVES_NONE, NEIGHBOURS, NEW_REQUEST)                                 \
    ONE(Ineighbor_allgatherv, MOVES_NONE, NEIGHBOURS_V, NEW_REQUEST)                               \
    BOTH(Ineighbor_alltoall, MOVES_NONE, NEIGHBOURS, NEW_REQUEST)                                  \
    ONE(Ineighbor_alltoallv, MOVES_NONE, NEIGHBOURS_V, ANY, NEW_REQUEST)                           \
    ONE(Ineighbor_alltoallw, MOVES_NONE, NEIGHBOURS_V, ANY, NEW_REQUEST)                           \
                                                                                                   \
    BOTH(Put, PUTS, ONE_SIDED, WINDOW)                                                             \
    BOTH(Rput, PUTS, ONE_SIDED, WINDOW, NEW_REQUEST)                                               \
    BOTH(Accumulate, PUTS, ONE_SIDED, ANY, WINDOW)                                                 \
    BOTH(Raccumulate, PUTS, ONE_SIDED, ANY, WINDOW, NEW_REQUEST)                                   \
    BOTH(Get, FETCHES, ONE_SIDED, WINDOW)                                                          \
    BOTH(Rget, FETCHES, ONE_SIDED, WINDOW, NEW_REQUEST)                                            \
    BOTH(Get_accumulate, FETCHES, GET_ACCUMULATE)                                                  \
    BOTH(Rget_accumulate, FETCHES, GET_ACCUMULATE, NEW_REQUEST)                                    \
    ONE(Fetch_and_op, FETCHES, ANY, ANY, TYPE, PEER, ANY, ANY, WINDOW)                             \
    ONE(Compare_and_swap, FETCHES, ANY, ANY, ANY, TYPE, PEER, ANY, WINDOW)                         \
    ONE(Win_fence, MOVES_NONE, ANY, ANY)                                                           \
    ONE(Win_post, MOVES_NONE, ANY, ANY, ANY)                                                       \
    ONE(Win_start, MOVES_NONE, ANY, ANY, ANY)                                                      \
    ONE(Win_complete, MOVES_NONE, ANY)                                                             \
    ONE(Win_wait, MOVES_NONE, ANY)                                                                 \
    ONE(Win_test, MOVES_NONE, ANY, ANY)                                                            \
    ONE(Win_lock, MOVES_NONE, ANY, ANY, ANY, ANY)                                                  \
    ONE(Win_unlock, MOVES_NONE, ANY, ANY)                                                          \
    ONE(Win_lock_all, MOVES_NONE, ANY, ANY)                                                        \
    ONE(Win_unlock_all, MOVES_NONE, ANY)                                                           \
    ONE(Win_flush, MOVES_NONE, ANY, ANY)                                                           \
    ONE(Win_flush_all, MOVES_NONE, ANY)                                                            \
    ONE(Win_flush_local, MOVES_NONE, ANY, ANY)                                                     \
    ONE(Win_flush_local_all, MOVES_NONE, ANY)                                                      \
    ONE(Win_sync, MOVES_NONE, ANY)                                                                 \
                                                                                                   \
    BOTH(File_write, WRITES, FILE_DATA, ANY)                                                       \
    BOTH(File_write_all, WRITES, FILE_DATA, ANY)                                                   \
    BOTH(File_write_at, WRITES, ANY, FILE_DATA, ANY)                                               \
    BOTH(File_write_at_all, WRITES, ANY, FILE_DATA, ANY)                                           \
    BOTH(File_write_shared, WRITES, FILE_DATA, ANY)                                                \
    BOTH(File_write_ordered, WRITES, FILE_DATA, ANY)                                               \
    BOTH(File_iwrite, WRITES, FILE_DATA, NEW_REQUEST)                                              \
    BOTH(File_iwrite_all, WRITES, FILE_DATA, NEW_REQUEST)                                          \
    BOTH(File_iwrite_at, WRITES, ANY, FILE_DATA, NEW_REQUEST)                                      \
    BOTH(File_iwrite_at_all, WRITES, ANY, FILE_DATA, NEW_REQUEST)                                  \
    BOTH(File_iwrite_shared, WRITES, FILE_DATA, NEW_REQUEST)                                       \
    BOTH(File_write_all_begin, WRITES, FILE_DATA)                                                  \
    BOTH(File_write_at_all_begin, WRITES, ANY, FILE_DATA)                                          \
    BOTH(File_write_ordered_begin, WRITES, FILE_DATA)                                              \
    ONE(File_write_all_end, MOVES_NONE, ANY, ANY, ANY)                                             \
    ONE(File_write_at_all_end, MOVES_NONE, ANY, ANY, ANY)                                          \
    ONE(File_write_ordered_end, MOVES_NONE, ANY, ANY, ANY)                                         \
    BOTH(File_read, READS, FILE_DATA, STATUS)                                                      \
    BOTH(File_read_all, READS, FILE_DATA, STATUS)                                                  \
    BOTH(File_read_at, READS, ANY, FILE_DATA, STATUS)                                              \
    BOTH(File_read_at_all, READS, ANY, FILE_DATA, STATUS)                                          \
    BOTH(File_read_shared, READS, FILE_DATA, STATUS)                                               \
    BOTH(File_read_ordered, READS, FILE_DATA, STATUS)                                              \
    BOTH(File_iread, READS, FILE_DATA, NEW_REQUEST)                                                \
    BOTH(File_iread_all, READS, FILE_DATA, NEW_REQUEST)                                            \
    BOTH(File_iread_at, READS, ANY, FILE_DATA, NEW_REQUEST)                                        \
    BOTH(File_iread_at_all, READS, ANY, FILE_DATA, NEW_REQUEST)                                    \
    BOTH(File_iread_shared, READS, FILE_DATA, NEW_REQUEST)                                         \
    BOTH(File_read_all_begin, READS, FILE_DATA)                                                    \
    BOTH(File_read_at_all_begin, READS, ANY, FILE_DATA)                                            \
    BOTH(File_read_ordered_begin, READS, FILE_DATA)                                                \
    ONE(File_read_all_end, MOVES_NONE, ANY, ANY, ANY)                                              \
    ONE(File_read_at_all_end, MOVES_NONE, ANY, ANY, ANY)                                           \
    ONE(File_read_ordered_end, MOVES_NONE, ANY, ANY, ANY)                                          \
    ONE(File_open, MOVES_NONE, ANY, ANY, ANY, ANY, ANY)                                            \
    ONE(File_close, MOVES_NONE, ANY)                                                               \
    ONE(File_delete, MOVES_NONE, ANY, ANY)                                                         \
    ONE(File_get_size, MOVES_NONE, ANY, ANY)                                                       \
    ONE(File_get_position_shared, MOVES_NONE, ANY, ANY)                                            \
    ONE(File_seek, MOVES_NONE, ANY, ANY, ANY)                                                      \
    ONE(File_sync, MOVES_NONE, ANY)                                                                \
    ONE(File_preallocate, MOVES_NONE, ANY, ANY)                                                    \
    ONE(File_seek_shared, MOVES_NONE, ANY, ANY, ANY)                                               \
    ONE(File_set_atomicity, MOVES_NONE, ANY, ANY)                                                  \
    ONE(File_set_info, MOVES_NONE, ANY, ANY)                                                       \
    ONE(File_set_size, MOVES_NONE, ANY, ANY)                                                       \
    ONE(File_set_view, MOVES_NONE, ANY, ANY, ANY, ANY, ANY, ANY)                                   \
                                                                                                   \
    ONE(Comm_dup, CREATES, COMM, NEW_COMM)                                                         \
    ONE(Comm_dup_with_info, CREATES, COMM, ANY, NEW_COMM)                                          \
    ONE(Comm_idup, CREATES, COMM, NEW_COMM, ANY)                                                   \
    ONE(Comm_split, CREATES, COMM, ANY, ANY, NEW_COMM)                                             \
    ONE(Comm_split_type, CREATES, COMM, ANY, ANY, ANY, NEW_COMM)                                   \
    ONE(Comm_create, CREATES, COMM, ANY, NEW_COMM)                                                 \
    ONE(Comm_create_group, CREATES, ANY, ANY, ANY, NEW_COMM)                                       \
    ONE(Cart_create, CREATES, COMM, ANY, ANY, ANY, ANY, NEW_COMM)                                  \
    ONE(Cart_sub, CREATES, COMM, ANY, NEW_COMM)                                                    \
    ONE(Graph_create, CREATES, COMM, ANY, ANY, ANY, ANY, NEW_COMM)                                 \
    ONE(Dist_graph_create, CREATES, COMM, EDGES, NEW_COMM)                                         \
    ONE(Dist_graph_create_adjacent, CREATES, COMM, ANY, EDGES, NEW_COMM)                           \
    ONE(Intercomm_create, CREATES, ANY, ANY, ANY, ANY, ANY, NEW_COMM)                              \
    ONE(Intercomm_merge, CREATES, COMM, ANY, NEW_COMM)                                             \
                                                                                                   \
    ONE(Request_free, FREES, REQUESTS)                                                             \
    ONE(Type_free, FREES, FREED)                                                                   \
    ONE(Comm_free, FREES, FREED)                                                                   \
    ONE(Comm_disconnect, FREES, FREED)                                                             \
    ONE(Win_free, FREES, FREED)

enum mpi_call {
#define NUMBER_CALL(name, ...) CALL_##name,
    MPI_CALLS(NUMBER_CALL, NUMBER_CALL)
#undef NUMBER_CALL
    CALL_COUNT
};

_Static_assert(CALL_COUNT <= 256, "a tally's key has a byte for the call");

struct call_facts {
    char name[28]; /* without "MPI_" */
    unsigned char kind;
    unsigned char arity;
    unsigned char roles[MPI_ARGUMENTS_MAX];
    unsigned char places[ROLES]; /* of each role's argument, plus one; 0 for none */
};

/* ANY and WIDE come several times, and their places are never asked for. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverride-init"

// clang-format off
#define FIRST_PLACES(a, b, c, d, e, f, g, h, i, j, k, l, m, ...) \
    {[a] = 1, [b] = 2, [c] = 3, [d] = 4, [e] = 5, [f] = 6, [g] = 7, [h] = 8, [i] = 9, [j] = 10, \
     [k] = 11, [l] = 12, [m] = 13}
// clang-format on
#define PLACES(...)                                                                                \
    FIRST_PLACES(__VA_ARGS__, ANY, ANY, ANY, ANY, ANY, ANY, ANY, ANY, ANY, ANY, ANY, ANY, ANY)

#define DESCRIBE(name, kind, ...)                                                                  \
    {#name, kind, sizeof(char[]){__VA_ARGS__}, {__VA_ARGS__}, PLACES(__VA_ARGS__)},

static const struct call_facts mpi_calls[CALL_COUNT] = {MPI_CALLS(DESCRIBE, DESCRIBE)};
#pragma GCC diagnostic pop

#endif
