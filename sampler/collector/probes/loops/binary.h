/* Reads the machine code of a module's functions from its file. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_LOOPS_BINARY_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_LOOPS_BINARY_H

#include <elf.h>

#include "sampler/collector/probes/loops/outline.h"
#include "sampler/collector/symbols/symbolizer.h"

#define FUNCTION_BYTES_MAX (256 * KIB)
#define SEGMENTS_MAX 32

struct binary {
    int fd;
    const struct symbols *symbols;
    struct symbols *loaded; /* those, if the symbolizer had none */
    Elf64_Phdr segments[SEGMENTS_MAX];
    size_t segment_count;
};

/* Fails if the file that was loaded is gone. Close it either way. */
int binary_open(struct binary *binary, const struct symbolizer *symbolizer, uint32_t module);
void binary_close(struct binary *binary);

/* Of the function that begins there; 0 if it has more than FUNCTION_BYTES_MAX. */
size_t binary_function_size(const struct binary *binary, uint64_t start);

int binary_outline(const struct binary *binary, uint64_t start, size_t size,
                   struct outline *outline);

/* Whether it is sure that the file has no AVX code and never asks the CPU what it can do, as one
 * does that picks its kernels at run time. This reads all its code, and says no if that is much. */
bool binary_has_only_sse(const struct binary *binary);

/* Whether it looks as if the job's user had built it. */
bool binary_is_users_own(const struct binary *binary, const char *path);

#endif
