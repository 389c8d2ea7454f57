/* A cgroup for the collector and its children, under cgroup v2.
 *
 * They read the job's files, write its trace and ask its GPUs' driver, and no signal ends a process
 * that is stuck in those. Slurm waits for all that is in slurmstepd's cgroup, and then drains the
 * node. It does not wait for one beside that, which is under the same limits: the job's. */
#ifndef SITEPROF_SPANK_PLUGIN_CGROUP_H
#define SITEPROF_SPANK_PLUGIN_CGROUP_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* The folder is empty if there is none. */
struct cgroup {
    char folder[PATH_MAX];
};

/* Makes none unless the caller is where Slurm's plugin for cgroup v2 puts slurmstepd. */
void cgroup_create(struct cgroup *cgroup);

/* Kills what is in it. Returns false, and leaves it, if that has not gone by `deadline` (clock.h).
 */
bool cgroup_remove(const struct cgroup *cgroup, int64_t deadline);

#endif
