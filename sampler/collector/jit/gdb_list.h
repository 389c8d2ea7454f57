/* Reads the list of object files that a compiler keeps in its process for GDB. LLVM's MCJIT, which
 * Numba uses, does so unasked. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_JIT_GDB_LIST_H
#define SITEPROF_SAMPLER_COLLECTOR_JIT_GDB_LIST_H

#include "sampler/collector/jit/code_map.h"
#include "sampler/collector/outside/remote.h"

#define GDB_LIST_VARIABLE "__jit_debug_descriptor"

/* As the process has it. */
struct gdb_entry {
    uint64_t next;
    uint64_t previous;
    uint64_t object;
    uint64_t object_bytes;
};

/* Start from {0}. */
struct gdb_list {
    uint64_t descriptor; /* the variable's address; 0 if there is none */
    uint64_t newest_at;  /* the first entry when the list was last read, and that entry */
    struct gdb_entry newest;
    struct code_map code;
};

/* Adds the functions of the objects that have come since the last time. */
void gdb_list_read(struct gdb_list *list, struct remote *remote);

#endif
