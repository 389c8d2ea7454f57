/* Looks after the files whose symbols were read. A large one stays open, so that its names can be
 * read as they are needed, and is hashed (content_id.h) only once the run can afford that. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_KEPT_FILES_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_KEPT_FILES_H

#include "common/base/vector.h"
#include "sampler/collector/core/state.h"
#include "sampler/collector/symbols/lazy_file.h"

struct kept_file {
    uint32_t module;
    struct lazy_file *file;
    bool hash_is_owed;
};

/* Start from {0}. */
struct kept_files {
    VECTOR(struct kept_file) list;
    uint64_t hashed_bytes;
};

/* Lets the file go at once if it is small, or if its staying open could be noticed. */
void kept_files_add(struct kept_files *kept, uint32_t module, struct lazy_file *file);
void kept_files_release(struct kept_files *kept);

/* Gives a module its content id from `fd`: now if it is a program or is not kept, and else in
 * kept_files_hash_owed(). */
void kept_files_hash(struct kept_files *kept, struct state *state, uint32_t module, int fd,
                     bool is_program);

/* As many as the samples' CPU time pays for, beginning with the file that has most of that. */
void kept_files_hash_owed(struct kept_files *kept, struct state *state);

/* Their room on the disk, or in memory, is given back only when they are closed. */
void kept_files_let_deleted_go(struct kept_files *kept, struct state *state);

#endif
