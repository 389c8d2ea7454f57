/* Which group a function belongs to, and which programs are only means of starting others.
 * The rules are data: default.rules, after the site's own file (docs/report.md). */
#ifndef SITEPROF_COMMON_SITE_RULES_H
#define SITEPROF_COMMON_SITE_RULES_H

#include <stdbool.h>

#include "common/base/error.h"

enum group {
    GROUP_USER,
    GROUP_MPI,
    GROUP_OMP,
    GROUP_BLAS,
    GROUP_FFT,
    GROUP_MATH,
    GROUP_IO,
    GROUP_COMPRESS,
    GROUP_PETSC,
    GROUP_HEAP,
    GROUP_PYTHON,
    GROUP_CUDA,
    GROUP_HIP,
    GROUP_NCCL,
    GROUP_ETC,
    GROUP_COUNT,
};

static inline bool group_calls_gpu(enum group group)
{
    return group == GROUP_CUDA || group == GROUP_HIP || group == GROUP_NCCL;
}

/* What a language's runtime does for a program beside running it. */
enum service {
    SERVICE_NONE,
    SERVICE_GARBAGE,
    SERVICE_COMPILER,
};

enum finding_kind {
    FINDING_MEMORY_NEAR_LIMIT,
    FINDING_HEAP_GROWTH,
    FINDING_OVERSUBSCRIPTION,
    FINDING_SLOW_NODE,
    FINDING_RANK_IMBALANCE,
    FINDING_COUPLED_IMBALANCE,
    FINDING_STRAGGLERS,
    FINDING_SLOW_IMPORTS,
    FINDING_WAITS_FOR_DATA,
    FINDING_WAITS_FOR_WORKERS,
    FINDING_THREADS_TAKE_TURNS,
    FINDING_PYTHON_LOOP,
    FINDING_THREAD_IMBALANCE,
    FINDING_SERIAL_PHASE,
    FINDING_SPINNING_THREADS,
    FINDING_SERIAL_STEP,
    FINDING_GPU_CROWDED,
    FINDING_GPU_STARVED,
    FINDING_GPU_IMBALANCE,
    FINDING_GPU_UNUSED,
    FINDING_GPU_OVERSIZED,
    FINDING_IDLE_CORES,
    FINDING_IDLE_NODES,
    FINDING_UNUSED_MEMORY,
    FINDING_UNUSED_TIME,
    FINDING_MOSTLY_WAITING,
    FINDING_REFERENCE_BLAS,
    FINDING_BLAS_KERNEL,
    FINDING_UNOPTIMIZED,
    FINDING_OLDER_CPU,
    FINDING_SCALAR_LOOP,
    FINDING_MPI_BOUND,
    FINDING_COMPRESSION,
    FINDING_FORMATTED_IO,
    FINDING_IO_BOUND,
    FINDING_ALLOCATOR_BOUND,
    FINDING_GARBAGE_COLLECTION,
    FINDING_TINY_WRITES,
    FINDING_SMALL_MESSAGES,
    FINDING_COUNT,
};

struct rules;

/* `site_file` is the config's rules_file: NULL or "" for none. Refuses a bad rule, naming its line.
 * The result never changes, so threads may share it. */
struct rules *rules_load(const char *site_file, struct error *err);
void rules_destroy(struct rules *rules);

/* `library` is the name of a library's or program's file, without its folder. */
enum group rules_library_group(const struct rules *rules, const char *library);
enum group rules_function_group(const struct rules *rules, const char *name, const char *library);

/* The group of an interpreted function's package or file. Without a rule it is `usual`. */
enum group rules_package_group(const struct rules *rules, const char *package, enum group usual);

/* Whether the function turns numbers into text, or text into numbers. */
bool rules_is_formatting(const struct rules *rules, const char *name, const char *library);

/* Whether the function only gets memory for its caller, as xmalloc and std::vector do. */
bool rules_is_allocator(const struct rules *rules, const char *name);

/* Whether the library is a language's runtime, such as a JVM. */
bool rules_is_runtime(const struct rules *rules, const char *library);

/* The service that the function is a way into. */
enum service rules_service(const struct rules *rules, const char *name, const char *library);

/* Whether the function only starts a process or thread. */
bool rules_is_startup(const struct rules *rules, const char *name);

/* Whether the program is a shell, a launcher or a wrapper, and so never a run. */
bool rules_is_plumbing(const struct rules *rules, const char *program);

/* The name by which programs call a function that they reach through a jump; else `name`. */
const char *rules_shown_name(const struct rules *rules, const char *name);

/* The site's own words for a finding, or NULL. */
const char *rules_advice(const struct rules *rules, enum finding_kind kind);

const char *group_name(enum group group);
const char *finding_name(enum finding_kind kind);

#endif
