/* The I/O functions that the wrappers interpose, as the next library in line defines them.
 */
#ifndef SITEPROF_SAMPLER_FULL_BEHIND_H
#define SITEPROF_SAMPLER_FULL_BEHIND_H

#include <stdatomic.h>

#include "sampler/preload/next.h"

struct behind {
    void *_Atomic function;
    const char *name;
};

void *behind_find(struct behind *behind);

/* The linker gathers them, so that all are looked up as the library starts: a later call may come
 * from a signal handler. */
#define BEHIND(name)                                                                               \
    ({                                                                                             \
        static struct behind behind __attribute__((section("siteprof_behind"))) = {NULL, #name};   \
        (__typeof__(name) *)(behind.function ?: behind_find(&behind));                             \
    })

/* For the parameters and arguments that the wrappers' macros are given in parentheses. */
#define UNWRAP(...) __VA_ARGS__

#endif
