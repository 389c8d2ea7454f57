#include "sampler/collector/core/identity.h"

#include <stdio.h>
#include <string.h>

#include "common/base/limits.h"
#include "common/base/text.h"

/* MPICH's Hydra names its launch in no variable, but all of a launch's proxies report to one port.
 * Where no proxy is seen, the step tells launches apart. */
static void find_proxy(struct identity *identity, const struct process_info *info,
                       const char *inherited)
{
    static const char *const options[] = {"--control-port ", "--upstream-port "};

    snprintf(identity->proxy, sizeof identity->proxy, "%s", inherited);
    if (!strstr(text_file_name(info->executable), "_proxy"))
        return;
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        const char *value = strstr(info->command, options[i]);

        if (value) {
            value += strlen(options[i]);
            snprintf(identity->proxy, sizeof identity->proxy, "%.*s", (int)strcspn(value, " "),
                     value);
        }
    }
}

static void set_rank(struct identity *identity, Launcher launcher, uint32_t rank, uint32_t ranks)
{
    identity->launcher = launcher;
    identity->rank = rank;
    identity->ranks = ranks <= LIMIT_RANKS && ranks > rank ? ranks : rank + 1;
}

/* A launch on one node may have twins on others with the same name and port, each under a task of
 * its own. One that spans nodes may also span steps. */
static void name_torchrun(struct identity *identity, const uint32_t value[],
                          const struct collector_settings *step)
{
    size_t size = sizeof identity->launch;

    if (value[VARIABLE_TORCH_LOCAL_SIZE] == value[VARIABLE_TORCH_SIZE] && step->step_tasks > 0)
        snprintf(identity->launch, size, "torchrun:%08x:%u.%u", value[VARIABLE_TORCH_LAUNCH],
                 step->step_id, value[VARIABLE_SLURM_RANK]);
    else
        snprintf(identity->launch, size, "torchrun:%08x", value[VARIABLE_TORCH_LAUNCH]);
}

/* Intel's proxies form a tree, with a port for each branch, so its launch goes by its variable. A
 * proxy of MPICH's, which names a host with its port, has only inherited that. */
static void name_hydra(struct identity *identity, const uint32_t value[])
{
    size_t size = sizeof identity->launch;

    if (value[VARIABLE_HYDRA_LAUNCH] != PROCESS_INFO_NO_NUMBER && !strchr(identity->proxy, ':'))
        snprintf(identity->launch, size, "pmi:%08x", value[VARIABLE_HYDRA_LAUNCH]);
    else
        snprintf(identity->launch, size, "pmi:%s", identity->proxy);
}

/* The innermost launcher comes first, since the others' variables describe its daemons. */
static void find_rank(struct identity *identity, const struct process_info *info,
                      const struct collector_settings *step)
{
    const uint32_t *value = info->variables;
    bool in_srun = step->step_tasks > 0;
    size_t size = sizeof identity->launch;

    if (value[VARIABLE_TORCH_RANK] < LIMIT_RANKS) {
        set_rank(identity, LAUNCHER__TORCHRUN, value[VARIABLE_TORCH_RANK],
                 value[VARIABLE_TORCH_SIZE]);
        name_torchrun(identity, value, step);
    } else if (value[VARIABLE_OPEN_MPI_RANK] < LIMIT_RANKS) {
        set_rank(identity, LAUNCHER__OPEN_MPI, value[VARIABLE_OPEN_MPI_RANK],
                 value[VARIABLE_OPEN_MPI_SIZE]);
        snprintf(identity->launch, size, "openmpi:%s", info->pmix_namespace);
    } else if (value[VARIABLE_FLUX_RANK] < LIMIT_RANKS && !identity->proxy[0]) {
        set_rank(identity, LAUNCHER__FLUX, value[VARIABLE_FLUX_RANK], value[VARIABLE_FLUX_SIZE]);
        snprintf(identity->launch, size, "flux:%08x", identity->flux_job);
    } else if (value[VARIABLE_PMI_RANK] < LIMIT_RANKS && (identity->proxy[0] || !in_srun)) {
        set_rank(identity, LAUNCHER__PMI, value[VARIABLE_PMI_RANK], value[VARIABLE_PMI_SIZE]);
        name_hydra(identity, value);
    } else if (value[VARIABLE_PMI_RANK] < LIMIT_RANKS) {
        set_rank(identity, LAUNCHER__SLURM, value[VARIABLE_PMI_RANK], value[VARIABLE_PMI_SIZE]);
    } else if (value[VARIABLE_PMIX_RANK] < LIMIT_RANKS
               && !text_starts_with(info->pmix_namespace, "slurm.")) {
        set_rank(identity, LAUNCHER__PMIX, value[VARIABLE_PMIX_RANK], 0);
        snprintf(identity->launch, size, "pmix:%s", info->pmix_namespace);
    } else if (value[VARIABLE_SLURM_RANK] < LIMIT_RANKS && in_srun) {
        set_rank(identity, LAUNCHER__SLURM, value[VARIABLE_SLURM_RANK], step->step_tasks);
    }
    if (identity->launcher == LAUNCHER__SLURM)
        snprintf(identity->launch, size, "step:%u", step->step_id);
}

void identity_find(struct identity *identity, const struct process_info *info,
                   const struct identity *parent, const char *last_proxy,
                   const struct collector_settings *step)
{
    uint32_t flux_job = info->variables[VARIABLE_FLUX_LAUNCH];
    const char *proxy = parent ? parent->proxy : last_proxy;

    /* A proxy above a job of Flux's started Flux, and not that job. */
    if (flux_job != (parent ? parent->flux_job : PROCESS_INFO_NO_NUMBER))
        proxy = "";
    *identity = (struct identity){.launcher = LAUNCHER__NONE, .flux_job = flux_job};
    find_proxy(identity, info, proxy);
    find_rank(identity, info, step);
    identity->task = parent && identity->launcher != LAUNCHER__NONE
                     && strcmp(identity->launch, parent->launch) != 0;
}
