/* What each thread of a rank did, and how evenly OpenMP's parallel regions kept them busy. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_THREADS_THREADS_H
#define SITEPROF_ANALYSIS_SECTIONS_THREADS_THREADS_H

#include "analysis/core/job.h"

/* The nth working thread of each rank that has one. The main thread is the first. */
struct thread_row {
    uint32_t ranks;
    const char *function; /* in which it was busiest, or "" */
    struct spread work_s; /* on a CPU, outside OpenMP's runtime */
    double spin_s;        /* these four are means */
    double blocked_s;
    double lock_wait_s; /* the part of that on a mutex or a condition */
    double core_wait_s;
};

/* The OpenMP regions of one function: the work of the mean and of the busiest thread, each
 * averaged over the ranks. */
struct parallel_row {
    const char *name;
    double mean_s;
    double max_s;
    struct imbalance imbalance;
};

struct threads {
    struct thread_row *rows; /* none unless a rank has several */
    size_t count;
    struct parallel_row *openmp_regions; /* largest first */
    size_t openmp_region_count;
    uint32_t team_size;          /* the most threads that share work in one rank */
    struct parallel_row workers; /* without OpenMP: the threads that do the same thing */
    double serial_s;             /* a main thread's mean work outside OpenMP's regions */
    const char *serial_function; /* NULL if there is none */
    double spin_core_s;          /* in OpenMP's runtime */
    double runnable_core_s;      /* on a CPU or waiting for one */
    double matrix_cpu_s;         /* under BLAS's level 3 routines */
    double reference_blas_cpu_s; /* in those routines themselves */
};

static inline const struct threads *threads_of(const struct run *run)
{
    return run->sections[SECTION_THREADS];
}

extern const struct section_text threads_text;

#endif
