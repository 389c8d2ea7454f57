#include "sampler/collector/probes/resources/resources.h"

#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "sampler/collector/outside/remote.h"
#include "sampler/collector/probes/resources/node.h"

#define KIB_MAX (1ULL << 48)

/* Processes that one signal ends are last seen within this of each other. */
#define SAME_KILL_US_MAX 1000000

struct resources_node {
    struct energy energy;
    uint64_t polled_ns;
};

static void note_io(struct resources_record *record, const char *text)
{
    if (!procfs_field(text, "syscw:"))
        return;
    record->read_bytes = greater(record->read_bytes, procfs_number(text, "rchar:"));
    record->written_bytes = greater(record->written_bytes, procfs_number(text, "wchar:"));
    record->io_calls =
        greater(record->io_calls, procfs_number(text, "syscr:") + procfs_number(text, "syscw:"));
    record->io_known = true;
}

static void note_exit_io(const struct active_probe *self, struct watch *watch)
{
    char text[sizeof watch->header->io + 1] = "";

    if (!watch->ended || !watch->header->exited)
        return;
    memcpy(text, watch->header->io, sizeof watch->header->io);
    note_io(probe_record(self, watch->number), text);
}

static void note_limits(const struct active_probe *self, struct watch *watch,
                        const struct buffer *environment)
{
    struct resources_record *record = probe_record(self, watch->number);
    struct resources_memory *memory = probe_memory(self, watch);
    char text[4096];
    uint64_t nodes;

    if (text_to_number(probe_variable(environment, "SLURM_JOB_NUM_NODES"), LIMIT_RANKS, &nodes))
        record->job_nodes = (uint32_t)nodes;
    if (self->collector->settings.in_job)
        record->job_cpus = node_list_cpus(probe_variable(environment, "SLURM_JOB_CPUS_PER_NODE"));
    if (procfs_read(watch->loader.process_fd, "cgroup", text, sizeof text))
        memory->memory_cgroup = node_memory_cgroup(NODE_CGROUPS, text, &record->memory_limit_kib);
    /* Without cgroups, Slurm holds the sum of a step's resident sets against this limit. */
    if (!memory->memory_cgroup
        && procfs_read(watch->loader.process_fd, "limits", text, sizeof text))
        record->memory_limit_kib = lesser(procfs_number(text, "Max resident set") / KIB, KIB_MAX);
}

/* Not the loaders of OpenCL and Level Zero: through hwloc, MPI loads those on any node. */
static bool is_gpu_runtime(const char *name)
{
    static const char *const patterns[] = {
        "libcuda.so*",      "libcudart*.so*",    "libamdhip64.so*", "libhsa-runtime64*",
        "libze_intel_gpu*", "libnvidia-opencl*", "libamdocl*",      "libigdrcl*",
    };

    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    }
    return false;
}

static void note_gpu_library(const struct active_probe *self, struct watch *watch)
{
    struct resources_record *record = probe_record(self, watch->number);
    const char *path = remote_library(watch->remote, is_gpu_runtime);

    if (path && !record->gpu_library)
        record->gpu_library = state_add_text(self->collector->state, path);
}

/* No sample may ever fall in a library that matters. A compiler in the process changes the size all
 * the time, so the list is read again only as often as the age doubles. */
static void note_code_size(struct resources_memory *memory, struct watch *watch, uint64_t code_kib)
{
    uint64_t age_ns = watch->row->end_ns - watch->row->start_ns;

    if (code_kib == memory->code_kib || age_ns < 2 * memory->code_age_ns)
        return;
    if (memory->code_kib)
        remote_refresh(watch->remote);
    memory->code_kib = code_kib;
    memory->code_age_ns = age_ns;
}

static void poll_process(const struct active_probe *self, struct watch *watch)
{
    struct resources_memory *memory = probe_memory(self, watch);
    char text[4096];

    if (procfs_read(watch->loader.process_fd, "io", text, sizeof text))
        note_io(probe_record(self, watch->number), text);
    if (procfs_read(watch->loader.process_fd, "status", text, sizeof text)) {
        memory->rss_kib = procfs_number(text, "VmRSS:");
        memory->peak_kib = procfs_number(text, "VmHWM:");
        note_code_size(memory, watch, procfs_number(text, "VmLib:"));
    }
}

/* Ranks share a cgroup or have one each, so remembering the last one saves most readings. */
static void note_peaks(const struct active_probe *self, uint64_t node_rss_kib)
{
    const char *last_cgroup = "";
    uint64_t held_kib = 0;

    for (size_t i = 0; i < self->collector->watch_count; i++) {
        const struct watch *watch = self->collector->watches[i];
        const struct resources_memory *memory = probe_memory(self, watch);
        const char *cgroup = memory->memory_cgroup;
        struct resources_record *record;

        if (!watch->met)
            continue;
        record = probe_record(self, watch->number);
        record->node_peak_kib = greater(record->node_peak_kib, node_rss_kib);
        record->reading_ns = self->collector->now_ns;
        record->reading_node_kib = node_rss_kib;
        record->reading_peak_kib = memory->peak_kib;
        if (!record->memory_limit_kib)
            continue;
        if (cgroup && strcmp(cgroup, last_cgroup) != 0) {
            held_kib = node_cgroup_held_kib(cgroup);
            last_cgroup = cgroup;
        }
        record->limited_peak_kib =
            greater(record->limited_peak_kib, cgroup ? held_kib : node_rss_kib);
    }
}

/* It goes to the processes that lived through the whole step between two readings. */
static void note_energy(const struct active_probe *self)
{
    const struct collector *collector = self->collector;
    struct resources_node *node = self->node;
    struct energy_step step = node_energy_step(&node->energy, NODE_SYSFS, collector->now_ns);

    for (size_t i = 0; i < collector->watch_count; i++) {
        const struct watch *watch = collector->watches[i];

        if (watch->met && watch->info.start_ns <= node->polled_ns) {
            struct resources_record *record = probe_record(self, watch->number);

            record->energy_ns += step.ns;
            record->energy_uj += step.uj;
        }
    }
}

static void poll_node(const struct active_probe *self)
{
    const struct collector *collector = self->collector;
    struct resources_node *node = self->node;
    uint64_t youngest_ns = 0;
    uint64_t node_rss_kib = 0;

    for (size_t i = 0; i < collector->watch_count; i++) {
        const struct watch *watch = collector->watches[i];
        const struct resources_memory *memory = probe_memory(self, watch);

        if (watch->met) {
            node_rss_kib += memory->rss_kib;
            youngest_ns = greater(youngest_ns, watch->info.start_ns);
        }
    }
    if (!youngest_ns || !probe_poll_is_due(collector, node->polled_ns, youngest_ns))
        return;
    note_peaks(self, node_rss_kib);
    note_energy(self);
    node->polled_ns = collector->now_ns;
}

/* Slurm cancels a step with SIGKILL, and a job with SIGTERM first. Nobody may be left to tell how a
 * child ended that died with its parent. */
static bool was_cancelled(const NodeProfile *profile, const ProfileProcess *process)
{
    const ProfileProcess *parent = process->parent ? profile->processes[process->parent - 1] : NULL;

    if (process->ending == ENDING__SIGNAL)
        return process->ending_code == SIGKILL || process->ending_code == SIGTERM;
    return process->ending == ENDING__UNKNOWN && parent && parent->ending == ENDING__OUT_OF_MEMORY
           && process->end_us + SAME_KILL_US_MAX >= parent->end_us;
}

struct last_rise {
    uint64_t reading_ns;
    uint64_t kib;
};

/* A step that grows is often killed before our next reading. So this adds up how far the peaks of
 * the processes that were cancelled last rose after theirs. */
static struct last_rise find_last_rise(const struct active_probe *self, const NodeProfile *profile)
{
    struct last_rise rise = {0};

    for (size_t i = 0; i < profile->n_processes; i++) {
        const struct resources_record *record = probe_record(self, i + 1);
        const ProfileProcess *process = profile->processes[i];

        if (!record->reading_peak_kib || !was_cancelled(profile, process))
            continue;
        if (record->reading_ns > rise.reading_ns)
            rise = (struct last_rise){record->reading_ns, 0};
        if (record->reading_ns == rise.reading_ns)
            rise.kib += excess(process->peak_rss_kib, record->reading_peak_kib);
    }
    return rise;
}

/* Whether the step held more than Slurm lets it, as that process ended. */
static bool was_due_for_kill(const struct active_probe *self, const struct resources_record *record,
                             struct last_rise rise)
{
    uint64_t kill_above_kib = (uint64_t)self->collector->settings.kill_above_mib * KIB;
    uint64_t risen_kib = record->reading_ns == rise.reading_ns ? rise.kib : 0;

    return kill_above_kib > 0 && record->reading_node_kib + risen_kib > kill_above_kib;
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct state *state = self->collector->state;
    const struct resources_node *node = self->node;
    struct last_rise rise = find_last_rise(self, profile);

    (void)arena;
    for (size_t i = 0; i < profile->n_processes; i++) {
        const struct resources_record *record = probe_record(self, i + 1);
        ProfileProcess *process = profile->processes[i];

        process->gpu_library = (char *)state_text(state, record->gpu_library);
        process->io_known = record->io_known;
        process->read_bytes = record->read_bytes;
        process->written_bytes = record->written_bytes;
        process->io_calls = record->io_calls;
        process->node_peak_kib = record->node_peak_kib;
        process->memory_limit_kib = record->memory_limit_kib;
        process->limited_peak_kib = record->limited_peak_kib;
        if (was_due_for_kill(self, record, rise) && was_cancelled(profile, process))
            process->ending = ENDING__OUT_OF_MEMORY;
        process->node_power_mw =
            record->energy_ns
                ? (uint64_t)((double)record->energy_uj * 1e6 / (double)record->energy_ns)
                : 0;
        profile->job_nodes = (uint32_t)greater(profile->job_nodes, record->job_nodes);
        profile->job_cpus = (uint32_t)greater(profile->job_cpus, record->job_cpus);
    }
    profile->threads_per_core = node_threads_per_core(NODE_SYSFS);
    profile->power_of_whole_node = node->energy.whole_node;
    return true;
}

static void release_process(const struct active_probe *self, struct watch *watch)
{
    struct resources_memory *memory = probe_memory(self, watch);

    free(memory->memory_cgroup);
}

const struct probe resources_probe = {
    .node_bytes = sizeof(struct resources_node),
    .process_bytes = sizeof(struct resources_memory),
    .record_bytes = sizeof(struct resources_record),
    .on_start = note_limits,
    .on_poll = poll_process,
    .on_libraries = note_gpu_library,
    .on_update = note_exit_io,
    .after_round = poll_node,
    .to_snapshot = describe,
    .release_process = release_process,
};
