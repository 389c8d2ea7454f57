#include "sampler/collector/core/details.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/content.h"
#include "common/base/text.h"
#include "sampler/collector/core/watch.h"
#include "sampler/collector/outside/remote.h"
#include "sampler/collector/probes/binding/binding.h"
#include "sampler/collector/probes/counters/counters.h"
#include "sampler/collector/probes/resources/node.h"
#include "sampler/collector/probes/timeline/timeline.h"
#include "sampler/collector/probes/workload/workloads.h"

/* A young process is polled more often, so that a short run has a timeline too. */
#define POLL_GAP_NS_MIN (200 * NS_PER_MS)
#define POLL_GAP_NS_MAX (2 * NS_PER_S)
#define POLLS_PER_AGE 12

#define ENVIRONMENT_BYTES_MAX MIB
#define KIB_MAX (1ULL << 48)

static uint64_t number_after(const char *text, const char *label)
{
    const char *field = procfs_field(text, label);

    return field ? strtoull(field, NULL, 10) : 0;
}

static void note_io(struct process_details *row, const char *text)
{
    if (!procfs_field(text, "syscw:"))
        return;
    row->io.read_bytes = greater(row->io.read_bytes, number_after(text, "rchar:"));
    row->io.written_bytes = greater(row->io.written_bytes, number_after(text, "wchar:"));
    row->io.calls =
        greater(row->io.calls, number_after(text, "syscr:") + number_after(text, "syscw:"));
    row->io_known = true;
}

static void note_exit_io(const struct watch *watch)
{
    char text[sizeof watch->header->io + 1] = "";

    memcpy(text, watch->header->io, sizeof watch->header->io);
    note_io(&watch->row->details, text);
}

static bool is_same_program(const struct state *state, const struct process_row *one,
                            const struct process_row *other)
{
    return one->forked_from == other->forked_from
           && strcmp(state_text(state, one->launch), state_text(state, other->launch)) == 0
           && strcmp(state_text(state, one->command), state_text(state, other->command)) == 0
           && strcmp(state_text(state, one->program), state_text(state, other->program)) == 0;
}

/* A rank's nth process of a program goes with the other ranks' nth, and a fork with its siblings.
 */
static uint32_t find_leader(const struct state *state, const struct process_row *row)
{
    uint32_t own = (uint32_t)(row - state->processes);
    uint32_t after = 0;

    if (!row->launch && !row->forked_from)
        return own;
    for (uint32_t number = 1; number < own && !row->forked_from; number++) {
        const struct process_row *other = &state->processes[number];

        if (other->rank == row->rank && is_same_program(state, other, row))
            after = other->details.leader;
    }
    for (uint32_t number = after + 1; number < own; number++) {
        const struct process_row *other = &state->processes[number];

        if (other->details.leader == number && is_same_program(state, other, row))
            return number;
    }
    return own;
}

static uint32_t leader_of(const struct state *state, struct process_row *row)
{
    if (!row->details.leader)
        row->details.leader = find_leader(state, row);
    return row->details.leader;
}

void details_add_sample(struct collector *collector, struct watch *watch, uint32_t thread,
                        uint32_t call, uint64_t address, uint64_t cpu_ns)
{
    struct state *state = collector->state;
    struct process_details *row = &watch->row->details;
    struct address_row sampled = {.address = address,
                                  .leader = leader_of(state, watch->row),
                                  .function = state->calls[call].function};
    uint32_t slot = state->threads[thread].slot;
    uint32_t number;

    number = state_is_tight(state) ? state_find(state, TABLE_ADDRESSES, &sampled)
                                   : state_find_or_add(state, TABLE_ADDRESSES, &sampled);
    if (number)
        state->addresses[number].cpu_ns += cpu_ns;
    if (slot == 0)
        timeline_add_sample(call, cpu_ns);
    /* The crash is its thread's last sample. */
    if (watch_slot(watch, slot)->crash_signal) {
        row->crash_call = call;
        row->crash_address = number;
        row->crash_signal = watch_slot(watch, slot)->crash_signal % NSIG;
    }
}

static const char *find_variable(const struct buffer *environment, const char *prefix)
{
    if (!environment->data)
        return NULL;
    for (size_t at = 0; at < environment->size; at += strlen(environment->data + at) + 1) {
        if (text_starts_with(environment->data + at, prefix))
            return environment->data + at + strlen(prefix);
    }
    return NULL;
}

static void meet_workload(struct collector *collector, const struct watch *watch,
                          const struct buffer *environment)
{
    struct workload_variables variables = {
        .tag = find_variable(environment, "SITEPROF_TAG="),
        .modules = find_variable(environment, "LOADEDMODULES="),
        .job_id = find_variable(environment, "SLURM_JOB_ID="),
        .stdin_hash = find_variable(environment, ENV_STDIN_HASH "="),
    };

    workloads_meet(collector, watch, &variables);
}

static void meet_process(struct collector *collector, struct watch *watch)
{
    int fd = openat(watch->loader.process_fd, "environ", O_RDONLY | O_CLOEXEC);
    struct process_details *row = &watch->row->details;
    struct buffer environment = {0};
    const char *counters;
    char text[4096];
    uint64_t nodes;

    watch->details.met = true;
    if (fd >= 0)
        buffer_read_fd(&environment, fd, ENVIRONMENT_BYTES_MAX);
    close_if_open(fd);
    if (text_to_number(find_variable(&environment, "SLURM_JOB_NUM_NODES="), LIMIT_RANKS, &nodes))
        row->job_nodes = (uint32_t)nodes;
    counters = find_variable(&environment, "SITEPROF_COUNTERS=");
    watch->details.counters =
        counters_create(counters && *counters ? counters : collector->settings.counters);
    meet_workload(collector, watch, &environment);
    buffer_release(&environment);

    if (procfs_read(watch->loader.process_fd, "cgroup", text, sizeof text))
        watch->details.memory_cgroup =
            node_memory_cgroup(NODE_CGROUPS, text, &row->memory_limit_kib);
    /* Without cgroups, Slurm holds the sum of a step's resident sets against this limit. */
    if (!watch->details.memory_cgroup
        && procfs_read(watch->loader.process_fd, "limits", text, sizeof text))
        row->memory_limit_kib = lesser(number_after(text, "Max resident set") / KIB, KIB_MAX);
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

static bool takes_counters(const char *name)
{
    return text_starts_with(name, "libpapi.so") || text_starts_with(name, "liblikwid.so");
}

static void note_images(struct state *state, struct watch *watch)
{
    const char *path = remote_library(watch->remote, is_gpu_runtime);

    watch->details.images_seen = remote_generation(watch->remote);
    if (path && !watch->row->details.gpu_library)
        watch->row->details.gpu_library = state_add_text(state, path);
    if (remote_library(watch->remote, takes_counters))
        counters_give_up(watch->details.counters, &watch->row->details, NO_COUNTERS__IN_USE);
}

/* No sample may ever fall in a library that matters. A compiler in the process changes the size all
 * the time, so the list is read again only as often as the age doubles. */
static void note_code_size(struct watch *watch, uint64_t code_kib)
{
    struct details *details = &watch->details;
    uint64_t age_ns = watch->row->end_ns - watch->row->start_ns;

    if (code_kib == details->code_kib || age_ns < 2 * details->code_age_ns)
        return;
    if (details->code_kib)
        remote_refresh(watch->remote);
    details->code_kib = code_kib;
    details->code_age_ns = age_ns;
}

static void poll_process(struct collector *collector, struct watch *watch)
{
    char text[4096];

    watch->details.polled_ns = collector->now_ns;
    if (procfs_read(watch->loader.process_fd, "io", text, sizeof text))
        note_io(&watch->row->details, text);
    if (procfs_read(watch->loader.process_fd, "status", text, sizeof text)) {
        watch->details.rss_kib = number_after(text, "VmRSS:");
        note_code_size(watch, number_after(text, "VmLib:"));
    }
    binding_note(collector->state, watch);
}

static bool is_due(const struct collector *collector, uint64_t polled_ns, uint64_t start_ns)
{
    uint64_t gap_ns = excess(collector->now_ns, start_ns) / POLLS_PER_AGE;

    return collector->answering
           || collector->now_ns - polled_ns
                  >= lesser(greater(gap_ns, POLL_GAP_NS_MIN), POLL_GAP_NS_MAX);
}

/* Whichever is newer: the last sample, or the last look that found the thread blocked. A look that
 * finds it awake tells nothing, since the signal that kills it wakes it too. */
static void note_latest_stack(const struct state *state, struct watch *watch)
{
    const struct thread_watch *thread = &watch->threads[0];
    const struct thread_row *thread_row = &state->threads[thread->row];
    struct process_details *row = &watch->row->details;
    struct details *details = &watch->details;

    if (thread->blocked_call) {
        details->blocked_call = thread->blocked_call;
        details->seen_blocked_ns = thread->looked_ns;
    }
    if (thread_row->samples != details->samples)
        details->sampled_ns = watch_slot(watch, 0)->seen_ns;
    details->samples = thread_row->samples;
    /* What an earlier collector saw may be all there is. */
    if (!thread->looked_ns && row->latest_call && state->totals->restarts > 0)
        return;
    row->latest_blocked = details->seen_blocked_ns > details->sampled_ns;
    row->latest_call =
        row->latest_blocked ? details->blocked_call : (uint32_t)(thread_row->cursor >> 32);
    /* The timeline must not put a stopped program back where it last blocked. */
    if (catalog_is_stopped(state, row->latest_call))
        details->blocked_call = row->latest_call;
}

void details_update(struct collector *collector, struct watch *watch)
{
    struct details *details = &watch->details;
    bool lives = watch->remote && !watch->ended;
    bool due = is_due(collector, details->polled_ns, watch->info.start_ns);

    if (watch->thread_count == 0)
        return;
    leader_of(collector->state, watch->row);
    if (lives && !details->met)
        meet_process(collector, watch);
    if (lives && due)
        poll_process(collector, watch);
    if (lives && details->images_seen != remote_generation(watch->remote))
        note_images(collector->state, watch);
    if (watch->ended && watch->header->exited)
        note_exit_io(watch);
    counters_update(details->counters, collector, watch, due || watch->ended);
    note_latest_stack(collector->state, watch);
    timeline_update(collector->state, watch);
}

/* Ranks share a cgroup or have one each, so remembering the last one saves most readings. */
static void note_limited_memory(const struct collector *collector, uint64_t node_rss_kib)
{
    const char *last_cgroup = "";
    uint64_t held_kib = 0;

    for (size_t i = 0; i < collector->watch_count; i++) {
        struct watch *watch = collector->watches[i];
        const char *cgroup = watch->details.memory_cgroup;

        if (!watch->details.met || watch->ended || !watch->row->details.memory_limit_kib)
            continue;
        if (cgroup && strcmp(cgroup, last_cgroup) != 0)
            held_kib = node_cgroup_held_kib(last_cgroup = cgroup);
        watch->row->details.limited_peak_kib =
            greater(watch->row->details.limited_peak_kib, cgroup ? held_kib : node_rss_kib);
    }
}

void details_end_round(struct collector *collector)
{
    uint64_t youngest_ns = 0;
    uint64_t node_rss_kib = 0;
    struct energy_step energy;

    for (size_t i = 0; i < collector->watch_count; i++) {
        const struct watch *watch = collector->watches[i];

        if (watch->details.met && !watch->ended) {
            node_rss_kib += watch->details.rss_kib;
            youngest_ns = greater(youngest_ns, watch->info.start_ns);
        }
    }
    if (!youngest_ns || !is_due(collector, collector->node_polled_ns, youngest_ns))
        return;
    note_limited_memory(collector, node_rss_kib);
    energy = node_energy_step(&collector->energy, NODE_SYSFS, collector->now_ns);
    for (size_t i = 0; i < collector->watch_count; i++) {
        const struct watch *watch = collector->watches[i];
        struct process_details *row = watch->details.met ? &watch->row->details : NULL;

        if (!row || watch->ended)
            continue;
        row->node_peak_kib = greater(row->node_peak_kib, node_rss_kib);
        if (watch->info.start_ns <= collector->node_polled_ns) {
            row->energy_ns += energy.ns;
            row->energy_uj += energy.uj;
        }
    }
    collector->node_polled_ns = collector->now_ns;
}

void details_release(struct details *details)
{
    counters_destroy(details->counters);
    free(details->memory_cgroup);
}
