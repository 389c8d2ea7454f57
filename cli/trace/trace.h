/* A trace in memory, on its way from its files to another tool's format. The stages, in order:
 *
 *     read.c     the files become processes, with their tracks and the details of their MPI calls
 *     follow.c   each process's details become its communicators and its sides of messages
 *     match.c    those are joined across processes, into meetings
 *     clocks.c   times are moved until no meeting ends before it begins
 *
 * Times are nanoseconds since the Unix epoch. Things refer to each other by their indexes. */
#ifndef SITEPROF_CLI_TRACE_TRACE_H
#define SITEPROF_CLI_TRACE_TRACE_H

#include <stdio.h>

#include "analysis/core/catalog.h"
#include "common/base/error.h"
#include "common/base/trace_record.h"
#include "common/base/vector.h"

#define NO_INDEX UINT32_MAX
#define TRACE_NO_MEMORY "out of memory for the trace: export less of it, with --run or --step"

typedef VECTOR(uint32_t) index_list;

/* A function with its callers, as the report charges time. Stack 0 is the empty one. */
struct stack_node {
    uint32_t caller;
    uint32_t function; /* the catalog's number */
};

/* It stands for the span that ends at its time. */
struct trace_sample {
    uint64_t time_ns;
    uint64_t span_ns;
    uint32_t stack;
    bool blocked;
};

struct trace_call {
    uint64_t start_ns;
    uint64_t end_ns; /* after its start, and not after the next one's */
    uint32_t function;
};

/* In the order in which they happen within a call. */
enum mark_kind {
    MARK_SEND,
    MARK_POST, /* of a receive that a later call completes */
    MARK_COLLECTIVE,
    MARK_RECEIVE,
};

/* What a call has to do with a transfer that was matched. */
struct mark {
    uint32_t call;
    enum mark_kind kind;
    uint32_t transfer;
};

/* A thread's samples, or its MPI calls. They are apart because a sample does not tell from where a
 * call near it was made. */
struct track {
    uint32_t thread; /* TRACE_ANY if not known */
    uint32_t ring;   /* NO_INDEX for samples */
    VECTOR(struct trace_sample) samples;
    VECTOR(struct trace_call) calls;
    VECTOR(struct mark) marks;
};

struct call_place {
    uint32_t track;
    uint32_t call;
};

struct call_detail {
    struct trace_record record;
    struct call_place place;
};

struct trace_process {
    uint32_t node;
    const char *program;
    const char *launch; /* "" without a launcher */
    uint32_t pid;
    uint32_t rank;       /* MPI's if that is known, else the launcher's */
    uint32_t world_size; /* 0 if it is not known to have used MPI */
    uint32_t world;      /* equal for the ranks of one MPI_COMM_WORLD */
    uint64_t start_ns;
    uint64_t lost_ns; /* from here on, some of its messages may be missing */
    VECTOR(struct track) tracks;
    VECTOR(struct call_detail) details;
};

/* One process in one communicator. */
struct member {
    uint64_t identity; /* of the communicator */
    uint32_t process;
    enum trace_comm_sort sort;
    uint32_t position;
    uint32_t first_peer;
    uint32_t comm; /* NO_INDEX if it cannot be told apart from another */
    uint32_t rank; /* among the members that the trace has */
};

struct comm {
    index_list members; /* by position */
};

enum transfer_kind {
    TRANSFER_SEND,
    TRANSFER_RECEIVE,
    TRANSFER_COLLECTIVE,
    TRANSFER_VOID, /* a receive that was cancelled, or whose turn cannot be told */
};

/* One process's side of a message or a collective. A process's are in the order of their posting.
 */
struct transfer {
    enum transfer_kind kind;
    uint32_t member;
    uint32_t peer; /* a position, or TRACE_ANY; for a collective, the root's */
    uint32_t tag;  /* for a collective, how many came before it on that communicator */
    uint64_t bytes;
    struct call_place posted;
    struct call_place done; /* its track is NO_INDEX if it was not seen to complete */
    uint32_t meeting;       /* NO_INDEX if it has none */
};

/* A message, or a collective of which every member is there. */
struct meeting {
    uint32_t first;   /* the transfer of the sender, or of the first member */
    uint32_t last;    /* that of the receiver */
    uint32_t entries; /* how many must begin before any can end; 0 if that is not known */
    bool refuted;     /* by the order of events */
};

struct trace {
    struct catalog *catalog;
    VECTOR(const char *) nodes;
    VECTOR(struct stack_node) stacks;
    VECTOR(struct trace_process) processes;
    VECTOR(struct member) members;
    VECTOR(struct comm) comms;
    VECTOR(struct transfer) transfers;
    VECTOR(struct meeting) meetings;
    uint32_t blocked_function; /* these two are innermost in a stack that is shown */
    uint32_t unsampled_function;

    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t messages_sent;
    uint64_t messages_matched;
    uint64_t greatest_shift_ns; /* by which any time was moved */
    unsigned files_cut_short;
};

/* The files of one step on one node. */
struct trace_source {
    const char *folder;
    uint64_t id;
    uint64_t least_bytes; /* that the profile says were written; 0 if not known */
    const uint32_t *step; /* the one step to read, or NULL */
    index_list processes; /* the numbers of those to read; all if it is empty */
};

struct trace_format {
    const char *name;
    bool to_folder;
    const char *unavailable; /* why this build cannot write it, or NULL */
    /* `out` is the caller's, and NULL for a folder. */
    int (*write)(const struct trace *trace, const char *folder, FILE *out, struct error *err);
};

extern const struct trace_format trace_chrome;
extern const struct trace_format trace_otf2;

/* `rules` must outlive it. Call trace_release() even if it fails. */
int trace_init(struct trace *trace, const struct rules *rules);
void trace_release(struct trace *trace);

/* The stages after the reading. Each fails, with -1, only for lack of memory. */
int trace_finish(struct trace *trace);
int trace_follow(struct trace *trace, uint32_t process);
int trace_match(struct trace *trace);
int trace_align_clocks(struct trace *trace);

static inline const struct known_function *trace_function(const struct trace *trace,
                                                          uint32_t number)
{
    return &catalog_functions(trace->catalog)[number];
}

static inline const struct member *transfer_member(const struct trace *trace,
                                                   const struct transfer *transfer)
{
    return &trace->members.items[transfer->member];
}

static inline const struct trace_process *transfer_process(const struct trace *trace,
                                                           const struct transfer *transfer)
{
    return &trace->processes.items[transfer_member(trace, transfer)->process];
}

static inline const struct trace_call *process_call(const struct trace_process *process,
                                                    struct call_place place)
{
    return &process->tracks.items[place.track].calls.items[place.call];
}

static inline uint64_t transfer_start_ns(const struct trace *trace, const struct transfer *transfer)
{
    return process_call(transfer_process(trace, transfer), transfer->posted)->start_ns;
}

static inline uint64_t transfer_end_ns(const struct trace *trace, const struct transfer *transfer)
{
    return process_call(transfer_process(trace, transfer), transfer->done)->end_ns;
}

static inline bool transfer_is_complete(const struct transfer *transfer)
{
    return transfer->done.track != NO_INDEX;
}

static inline bool transfer_was_posted_earlier(const struct transfer *transfer)
{
    return transfer->posted.track != transfer->done.track
           || transfer->posted.call != transfer->done.call;
}

#endif
