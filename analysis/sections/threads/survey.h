/* What the threads of one process did. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_THREADS_SURVEY_H
#define SITEPROF_ANALYSIS_SECTIONS_THREADS_SURVEY_H

#include "analysis/core/records.h"

#define OPENMP_REGIONS_MAX 64

struct thread_time {
    uint32_t index;
    uint32_t function; /* in which it was busiest; 0 for none */
    uint32_t lives;    /* the threads that it stands for, one after another */
    float work_s;
    float spin_s;
    float blocked_s;
    float lock_wait_s; /* part of blocked_s */
    float core_wait_s;
};

struct region_time {
    uint32_t function;
    float mean_s; /* over the team's threads */
    float max_s;
};

/* The working threads of a process that has several. */
struct team {
    struct thread_time *threads;
    struct region_time *regions;
    uint32_t thread_count;
    uint32_t region_count;
    uint32_t size; /* of the threads that share work */
    struct region_time workers;
    float serial_s;
    uint32_t serial_function;
};

struct process_threads {
    struct team *team; /* NULL with one working thread */
    double spin_s;     /* these four are sums over its threads; see struct threads */
    float runnable_s;
    float matrix_cpu_s;
    float reference_blas_cpu_s;
};

static inline struct process_threads *process_threads_of(const struct process_record *process)
{
    return process_data(process, SECTION_THREADS);
}

int survey_threads(struct analysis *analysis, const struct digestion *digestion);

#endif
