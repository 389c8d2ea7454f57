/* The functions that the wrappers interpose, as the next library in line defines them. */
#ifndef SITEPROF_SAMPLER_FULL_BEHIND_H
#define SITEPROF_SAMPLER_FULL_BEHIND_H

#include <stdatomic.h>

#include "sampler/preload/next.h"

void *behind_find(void *_Atomic *function, const char *name);

/* Each is looked up at its first use, which may be in a signal handler. One that the process's
 * glibc lacks returns -1 with ENOSYS. */
#define BEHIND(name) ((__typeof__(name) *)BEHIND_NAMED(#name))
#define BEHIND_NAMED(text)                                                                         \
    ({                                                                                             \
        static void *_Atomic behind;                                                               \
        behind ?: behind_find(&behind, text);                                                      \
    })

/* For the parameters and arguments that the wrappers' macros are given in parentheses. */
#define UNWRAP(...) __VA_ARGS__

#endif
