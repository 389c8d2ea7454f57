/* The functions of <dlfcn.h>. Before glibc 2.34 they are in libdl, which a process may lack, or
 * load only later. Linking it would cost every process's start, so each is looked up when it is
 * needed, and gives NULL while it is not there. Our own calls of dlsym and dlerror go this way too.
 */
#ifndef SITEPROF_SAMPLER_FULL_LOADER_CALLS_H
#define SITEPROF_SAMPLER_FULL_LOADER_CALLS_H

#include <dlfcn.h>
#include <stdatomic.h>

void *loader_call_find(void *_Atomic *function, const char *name);

#define LOADER_CALL(name)                                                                          \
    ({                                                                                             \
        static void *_Atomic known;                                                                \
        (__typeof__(name) *)(known ?: loader_call_find(&known, #name));                            \
    })

#endif
