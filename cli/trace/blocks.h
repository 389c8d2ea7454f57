/* Turns the blocks of a source's files into processes and their tracks. Part of read.c's stage. */
#ifndef SITEPROF_CLI_TRACE_BLOCKS_H
#define SITEPROF_CLI_TRACE_BLOCKS_H

#include "cli/trace/lookup.h"
#include "common/format/trace_file.h"

/* How far a ring's calls have been read. */
struct ring_progress {
    uint64_t before_ns; /* as TraceCalls has it */
    uint64_t end_ns;
    uint32_t thread;
    uint32_t track; /* NO_INDEX until that thread's first call */
};

/* Start with the first two, and the rest 0. */
struct block_reader {
    struct trace *trace;
    const struct trace_source *source;
    struct lookup processes; /* by number; those that were not asked for are absent */
    struct lookup sample_tracks;
    struct lookup ring_indexes;
    VECTOR(struct ring_progress) rings;

    /* Of the file at hand. */
    bool has_head;
    bool is_wanted;
    uint32_t node;
    uint64_t epoch_offset_ns;
    index_list mpi_functions;
    struct buffer names;
    uint32_t greatest_call;
};

int blocks_add(struct block_reader *reader, const TraceBlock *block, struct error *err);
int blocks_end_file(struct block_reader *reader, struct error *err);
void blocks_release(struct block_reader *reader);

#endif
