#include "spank/plugin/facts.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <slurm/slurm.h>
#include <stdio.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/limits.h"
#include "common/base/process_stat.h"
#include "common/base/text.h"
#include "common/inject/environment.h"

#define GROUPS_MAX 8192 /* which fit in one argument */

bool facts_has_variable(spank_t spank, const char *name)
{
    char value[2];
    spank_err_t result = spank_getenv(spank, name, value, sizeof value);

    return result == ESPANK_SUCCESS || result == ESPANK_NOSPACE;
}

/* Leaves `value` as it is unless the job's variable holds a larger number, up to `most`. */
static void raise_to_variable(spank_t spank, const char *name, uint32_t most, uint32_t *value)
{
    uint64_t number = 0;
    char text[16];

    if (spank_getenv(spank, name, text, sizeof text) == ESPANK_SUCCESS
        && text_to_number(text, most, &number) && number > *value)
        *value = (uint32_t)number;
}

/* Slurm 22.05's item is always 0. The variable is the user's, but all it can do is file their own
 * job's steps under another attempt of it. */
uint32_t facts_find_restart_count(spank_t spank)
{
    uint32_t count = 0;

    spank_get_item(spank, S_SLURM_RESTART_COUNT, &count);
    if (count == 0)
        raise_to_variable(spank, "SLURM_RESTART_COUNT", UINT16_MAX, &count);
    return count;
}

/* The components of `srun a : b` share a job and a step, but the items count one component. Only
 * srun's variables count them all. In a heterogeneous job each component is a job, and the items
 * are right. */
static void find_step_size(struct facts *facts, spank_t spank)
{
    char components[16];

    spank_get_item(spank, S_JOB_NNODES, &facts->step_nodes);
    spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &facts->step_tasks);
    if (spank_getenv(spank, "SLURM_HET_SIZE", components, sizeof components) == ESPANK_SUCCESS)
        return;
    raise_to_variable(spank, "SLURM_STEP_NUM_NODES", LIMIT_RANKS, &facts->step_nodes);
    raise_to_variable(spank, "SLURM_STEP_NUM_TASKS", LIMIT_RANKS, &facts->step_tasks);
}

/* JobAcctGatherParams=OverMemoryKill. SPANK has no item for it, but slurmstepd holds its config in
 * this struct, and loads no plugin that was built for another release. */
static bool slurm_polls_memory(void)
{
    const slurm_conf_t *conf = dlsym(RTLD_DEFAULT, "slurm_conf");

    return conf && conf->job_acct_oom_kill;
}

/* A relative folder counts from where the job was submitted. One that came through slurmrestd may
 * have no such place. */
static void find_trace_settings(struct facts *facts, spank_t spank)
{
    char submitted_in[PATH_MAX / 2] = "";
    char chosen[PATH_MAX / 2] = "";
    uint32_t job = 0;

    spank_get_item(spank, S_JOB_ID, &job);
    spank_getenv(spank, ENV_TRACE_MIB, facts->trace_mib, sizeof facts->trace_mib);
    spank_getenv(spank, ENV_TRACE_DIR, chosen, sizeof chosen);
    if (chosen[0] != '/'
        && spank_getenv(spank, "SLURM_SUBMIT_DIR", submitted_in, sizeof submitted_in)
               != ESPANK_SUCCESS)
        spank_getenv(spank, "HOME", submitted_in, sizeof submitted_in);
    snprintf(facts->trace_folder, sizeof facts->trace_folder, "%s%s%s/siteprof-trace-%u",
             submitted_in, chosen[0] && chosen[0] != '/' ? "/" : "", chosen, job);
}

bool facts_gather(struct facts *facts, spank_t spank)
{
    *facts = (struct facts){.start_us = clock_epoch_us(), .started_ms = deadline_in(0)};
    facts->restart = facts_find_restart_count(spank);
    spank_get_item(spank, S_JOB_ARRAY_ID, &facts->array_job);
    spank_get_item(spank, S_JOB_ARRAY_TASK_ID, &facts->array_task);
    spank_get_item(spank, S_JOB_SUPPLEMENTARY_GIDS, &facts->groups, &facts->group_count);
    find_step_size(facts, spank);
    spank_get_item(spank, S_JOB_NODEID, &facts->node_index);
    spank_get_item(spank, S_JOB_NCPUS, &facts->node_cpus);
    spank_get_item(spank, S_STEP_ALLOC_MEM, &facts->memory_mib);
    facts->memory_polled = slurm_polls_memory();
    facts->job_outlasts = facts_has_variable(spank, ENCLOSED_VARIABLE);
    spank_getenv(spank, "SLURM_JOB_NAME", facts->job_name, sizeof facts->job_name);
    spank_getenv(spank, "SLURM_JOB_PARTITION", facts->partition, sizeof facts->partition);
    if (mode_has(plugin.mode, MODE_TRACE))
        find_trace_settings(facts, spank);
    return spank_get_item(spank, S_JOB_ID, &facts->job) == ESPANK_SUCCESS
           && spank_get_item(spank, S_JOB_STEPID, &facts->step) == ESPANK_SUCCESS
           && spank_get_item(spank, S_JOB_UID, &facts->uid) == ESPANK_SUCCESS
           && spank_get_item(spank, S_JOB_GID, &facts->gid) == ESPANK_SUCCESS
           && spank_get_item(spank, S_JOB_LOCAL_TASK_COUNT, &facts->node_tasks) == ESPANK_SUCCESS;
}

bool facts_find_children_cpu_us(pid_t slurmstepd, uint64_t *cpu_us)
{
    struct process_stat stat;
    char path[32];

    snprintf(path, sizeof path, "/proc/%d/stat", slurmstepd);
    if (!process_stat_read(AT_FDCWD, path, &stat))
        return false;
    *cpu_us = stat.children_us;
    return true;
}

static void add_groups(const struct facts *facts, struct arguments *arguments)
{
    struct buffer list = {0};

    for (int i = 0; i < facts->group_count && i < GROUPS_MAX; i++) {
        char number[16];

        snprintf(number, sizeof number, "%u,", facts->groups[i]);
        buffer_append(&list, number, strlen(number));
    }
    arguments_add(arguments, "groups=%s", list.data ? list.data : "");
    buffer_release(&list);
}

void facts_add_arguments(const struct facts *facts, struct arguments *arguments)
{
    const struct {
        const char *name;
        uint64_t value;
    } numbers[] = {
        {"job", facts->job},
        {"restart", facts->restart},
        {"step", facts->step},
        {"array_job", facts->array_job},
        {"array_task", facts->array_task},
        {"uid", facts->uid},
        {"gid", facts->gid},
        {"step_nodes", facts->step_nodes},
        {"step_tasks", facts->step_tasks},
        {"node_index", facts->node_index},
        {"node_tasks", facts->node_tasks},
        {"node_cpus", facts->node_cpus},
        {"memory_mib", facts->memory_mib},
        {"start_us", facts->start_us},
        {"started_ms", (uint64_t)facts->started_ms},
        {"ended_ms", (uint64_t)facts->ended_ms},
        {"by_default", facts->by_default},
        {"job_outlasts", facts->job_outlasts},
        {"memory_polled", facts->memory_polled},
        {"wait_status", (uint32_t)facts->end.wait_status},
        {"tasks_cpu_us", facts->end.cpu_us},
    };

    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        arguments_add(arguments, "%s=%" PRIu64, numbers[i].name, numbers[i].value);
    arguments_add(arguments, "mode=%s", mode_text(plugin.mode, (char[MODE_TEXT_BYTES]){0}));
    arguments_add(arguments, "job_name=%s", facts->job_name);
    arguments_add(arguments, "partition=%s", facts->partition);
    if (facts->trace_folder[0]) {
        arguments_add(arguments, "trace_folder=%s", facts->trace_folder);
        arguments_add(arguments, "trace_mib=%s", facts->trace_mib);
    }
    add_groups(facts, arguments);
}
