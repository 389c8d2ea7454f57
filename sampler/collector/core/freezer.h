/* The freezer of cgroup v2, by which Slurm suspends a job. In /proc, a thread that it holds looks
 * like any that sleeps. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_FREEZER_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_FREEZER_H

#include <stdbool.h>

/* A process's. It begins zeroed. */
struct freezer {
    bool sought;
    int events_fd; /* -1 if its cgroup cannot be frozen */
};

bool freezer_holds(struct freezer *freezer, int process_fd);
void freezer_release(struct freezer *freezer);

#endif
