/* Notes what makes runs comparable: the tag, the loaded modules and the fingerprint of the inputs.
 * Only a launch's rank 0 and processes with no rank are looked at, so one node of a job reads
 * files.
 *
 * Each look at files runs in a thread of its own, which touches only its `struct inputs`. If it
 * hangs, the fingerprint stays unknown and all else goes on. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_WORKLOAD_WORKLOADS_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_WORKLOAD_WORKLOADS_H

struct collector;
struct watch;

/* Of a process's environment; each is NULL if it is not set. */
struct workload_variables {
    const char *tag;
    const char *modules;
    const char *job_id;
    const char *stdin_hash;
};

/* Once for a living process. */
void workloads_meet(struct collector *collector, const struct watch *watch,
                    const struct workload_variables *variables);

/* After the round's ended processes were dropped. Before a profile it waits briefly for the looks.
 */
void workloads_end_round(struct collector *collector);

void workloads_release(struct collector *collector);

#endif
