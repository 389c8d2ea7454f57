/* A living process's address space, seen from outside: which files it has loaded, and its memory.
 */
#ifndef SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_REMOTE_H
#define SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_REMOTE_H

#include <sys/types.h>

#include "sampler/collector/symbols/symbolizer.h"

/* A run of code from one file. */
struct image {
    uintptr_t start;
    uintptr_t end;
    uintptr_t header; /* where the file's first page is */
    char *path;
    uint64_t inode;
    struct held_file *held;

    /* Read when an address first falls in it. */
    bool examined;
    uint32_t module;
    uintptr_t bias;
    uintptr_t dynamic;
    uintptr_t entry;
    uintptr_t eh_frame_index;
    uintptr_t eh_frame_end; /* of the segment that holds it */
    uintptr_t mark_at;      /* bytes that tell whether it is still the same file */
    uint8_t mark[16];
    uint64_t checked_in_visit;
};

struct remote;

/* `loader` must outlive it. */
struct remote *remote_create(struct symbolizer *symbolizer, pid_t pid, const struct loader *loader);
void remote_destroy(struct remote *remote);

/* Reads the list of mappings again. */
void remote_refresh(struct remote *remote);

/* The process has ended, or runs another program. Its files are all that is read from now on. */
void remote_leave(struct remote *remote);

/* Rises whenever an address may have changed its meaning. */
uint64_t remote_generation(const struct remote *remote);

/* The path of a loaded MPI library, or NULL. */
const char *remote_mpi_library(const struct remote *remote);

/* The path of the first loaded file whose name, without its folder, is `wanted`; or NULL. */
const char *remote_library(const struct remote *remote, bool (*wanted)(const char *name));

/* The largest run of such a file's code, as remote_find() gives it. */
const struct image *remote_library_image(struct remote *remote, bool (*wanted)(const char *name));

/* Memory is read a page at a time, and remembered until the next visit begins. */
void remote_begin_visit(struct remote *remote);
bool remote_read(struct remote *remote, uintptr_t address, void *to, size_t size);

/* For what never changes: from the image's file, where the process's memory cannot be read. */
bool remote_read_image(struct remote *remote, const struct image *image, uintptr_t address,
                       void *to, size_t size);

/* A new descriptor of the very file that is mapped, or -1. */
int remote_open_image(const struct remote *remote, const struct image *image);

/* Whether this visit met an address in no known file. If so, remote_catch_up may read the mappings
 * again, and returns whether it did. */
bool remote_is_stale(const struct remote *remote);
bool remote_catch_up(struct remote *remote);

/* NULL if the address is in no file's code. The result lasts until the next visit. */
const struct image *remote_find(struct remote *remote, uintptr_t address);

/* The same by the list alone, for an address that need not be code. It is not examined. */
const struct image *remote_known_image(const struct remote *remote, uintptr_t address);

/* Whether the list has code there that is in no file. */
bool remote_has_generated_code(const struct remote *remote, uintptr_t address);

#endif
