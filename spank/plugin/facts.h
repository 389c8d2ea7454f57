/* What slurmstepd says of a step. It goes to the helper as arguments, and into the envelope. */
#ifndef SITEPROF_SPANK_PLUGIN_FACTS_H
#define SITEPROF_SPANK_PLUGIN_FACTS_H

#include <limits.h>

#include "common/inject/task_log.h"
#include "spank/plugin/plugin.h"

struct facts {
    uint32_t job;
    uint32_t restart;
    uint32_t step;
    uint32_t array_job;
    uint32_t array_task;
    uid_t uid;
    gid_t gid;
    gid_t *groups; /* slurmstepd's */
    int group_count;
    uint32_t step_nodes;
    uint32_t step_tasks;
    uint32_t node_index;
    uint32_t node_tasks;
    uint16_t node_cpus;
    uint64_t memory_mib;
    char job_name[256];  /* the user can alter this one: a label, and no more */
    char partition[256]; /* likewise: it decides only whether their own job is profiled */
    bool by_default;     /* the job did not ask, and so is told nothing */
    bool job_outlasts;   /* the step is not a lone srun's */
    bool memory_polled;  /* Slurm itself kills a step whose resident sets exceed memory_mib */
    uint64_t start_us;
    int64_t started_ms; /* by the clock of deadlines */

    /* The user's settings of mode trace. Only their own collector acts on them. */
    char trace_folder[PATH_MAX + 32];
    char trace_mib[32];

    /* Once the last task has ended. */
    int64_t ended_ms;
    struct tasks_end end;
};

bool facts_gather(struct facts *facts, spank_t spank);
bool facts_has_variable(spank_t spank, const char *name);
/* In a batch step it may be known only once the script's process exists. */
uint32_t facts_find_restart_count(spank_t spank);
/* The CPU time of the children that slurmstepd has waited for. It is read from /proc, since with
 * contain_spank a hook runs in a process of its own. */
bool facts_find_children_cpu_us(pid_t slurmstepd, uint64_t *cpu_us);
void facts_add_arguments(const struct facts *facts, struct arguments *arguments);

#endif
