/* Writes blocks into the user's folder, within the trace's bounds. Any call here can hang. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_TRACE_FOLDER_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_TRACE_FOLDER_H

#include <stdbool.h>

#include "common/base/buffer.h"
#include "common/format/trace_file.h"

#define TRACE_PROBLEM_BYTES 160

struct trace_file_plan {
    const char *folder;
    TraceHead head;         /* but for its part. All that is pointed to here must last for good */
    bool replaces;          /* the traces that the folder has */
    uint64_t bytes;         /* that earlier parts took */
    uint64_t limit_bytes;   /* of all parts */
    uint64_t memory_bytes;  /* the most that may wait to be written */
    uint64_t in_memory_max; /* the limit if the folder is on a tmpfs */
};

struct trace_file_status {
    uint64_t bytes;
    uint64_t limit_bytes;
    uint64_t cpu_ns;
    bool limit_reached;
    bool takes_mpi; /* the last of the room is kept for samples */
    bool takes_any;
    bool has_room; /* in memory */
    bool is_idle;
    char problem[TRACE_PROBLEM_BYTES];
};

struct trace_folder {
    struct trace_file_plan plan;
    struct trace_file_status status;
    int fd;
    uint64_t size;        /* of this part */
    uint64_t spare_bytes; /* that are left free for the job */
    uint64_t checked_size;
};

/* It touches no file. */
void trace_folder_init(struct trace_folder *folder, const struct trace_file_plan *plan);
void trace_folder_close(struct trace_folder *folder);

/* The folder and the file are made at the first call. If it fails, the status says why. */
bool trace_folder_write(struct trace_folder *folder, const struct buffer *packed, bool is_mpi);

#endif
