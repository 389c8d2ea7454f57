/* Finds the interpreters in a process, and merges their frames into a thread's native stack. */
#ifndef SITEPROF_SAMPLER_INTERPRETERS_MERGE_H
#define SITEPROF_SAMPLER_INTERPRETERS_MERGE_H

#include "sampler/interpreters/interpreter.h"

/* A file with code, as it is loaded in the target. */
struct loaded_file {
    const char *path;
    uintptr_t bias;
    uintptr_t dynamic;
    struct address_range code;
};

struct merged_stack {
    unsigned depth;
    bool whole;

    /* Innermost first. A number below the native stack's depth is of one of its frames. The others
     * go on from there through `interpreted`. */
    uint16_t order[LIMIT_STACK_DEPTH];
    struct interpreted_stack interpreted;
};

/* Whether the file is an interpreter. */
bool runtime_recognise(struct target *target, const struct loaded_file *file,
                       struct runtime *runtime);

/* Fails if the thread has no frames of that interpreter, or they cannot be read. */
bool runtime_merge(struct target *target, const struct runtime *runtime,
                   const struct native_stack *native, uintptr_t *hint, struct merged_stack *merged);

#endif
