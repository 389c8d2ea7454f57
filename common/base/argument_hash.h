/* How a command's arguments go into the fingerprint of a workload. The values are stored, so they
 * must never change. */
#ifndef SITEPROF_COMMON_BASE_ARGUMENT_HASH_H
#define SITEPROF_COMMON_BASE_ARGUMENT_HASH_H

#include <stdbool.h>
#include <stdint.h>

enum argument_kind {
    ARGUMENT_WORD,
    ARGUMENT_INPUT,
    ARGUMENT_OUTPUT,
    ARGUMENT_STREAM, /* a pipe, whose content cannot be known */
};

/* The hash of no arguments. */
uint64_t argument_hash_begin(void);

/* Adds one argument. `content` is the hash of an input's; `job_id` may be "". */
uint64_t argument_hash_add(uint64_t hash, const char *argument, enum argument_kind kind,
                           uint64_t content, const char *job_id);

/* Whether a file's name is that of a program for an interpreter. */
bool argument_is_script(const char *name);

#endif
