#include "analysis/core/decode.h"

#include <errno.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "analysis/core/section.h"
#include "common/format/message.h"
#include "common/format/metrics.h"

#define DAMAGED "the profile is damaged, or too large to unpack"

/* A check returns 0, or -1 for damage, or this when it could not tell. */
#define NO_MEMORY (-2)

static int check_count(size_t count, size_t limit, const char *things, struct error *err)
{
    if (count > limit)
        return error_set(err, "the profile has %zu %s; the limit is %zu", count, things, limit);
    return 0;
}

static int check_names(const NodeProfile *profile, struct error *err)
{
    for (size_t i = 0; i < profile->n_modules; i++) {
        if (check_count(profile->modules[i]->build_id.len, LIMIT_BUILD_ID_BYTES,
                        "bytes in a build id", err)
            < 0)
            return -1;
        if (profile->modules[i]->package > profile->n_packages)
            return error_set(err, "file %zu of the profile is of a package that it lacks", i);
    }
    for (size_t i = 0; i < profile->n_functions; i++) {
        const ProfileSource *source = profile->functions[i]->source;

        if (source && source->package > profile->n_packages)
            return error_set(err, "function %zu of the profile is of a package that it lacks", i);
        if (profile->functions[i]->module > profile->n_modules)
            return error_set(err, "function %zu of the profile is in a file that it lacks", i);
    }
    return 0;
}

static int check_calls(const NodeProfile *profile, struct error *err)
{
    uint16_t *depth;
    int result = 0;

    if (profile->n_call_parent != profile->n_call_function)
        return error_set(err, "the lists of the profile's call tree differ in length");
    depth = calloc(profile->n_call_parent + 1, sizeof *depth);
    if (!depth)
        return NO_MEMORY;
    for (size_t i = 0; i < profile->n_call_parent && result == 0; i++) {
        if (profile->call_parent[i] > i || profile->call_function[i] >= profile->n_functions) {
            result = error_set(err, "call %zu of the profile refers to nothing", i + 1);
        } else {
            depth[i + 1] = depth[profile->call_parent[i]] + 1;
            result = check_count(depth[i + 1] - 1U, LIMIT_STACK_DEPTH, "frames in a stack", err);
        }
    }
    free(depth);
    return result;
}

/* Short threads that ran one after another add up, but never to more than their process's life. */
static bool samples_are_sound(const ProfileThread *thread, size_t calls)
{
    uint32_t last_call = 0;
    uint64_t placed_us = 0;

    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        size_t length = *metric_length(thread, metric);

        if (length != 0 && length != thread->n_call_step)
            return false;
    }
    for_each_sample(sample, thread) {
        placed_us += sample_wall_us(&sample);
        if (sample.call <= last_call || sample.call > calls
            || sample.values[METRIC_CPU] > LIMIT_DURATION_US
            || sample.values[METRIC_BLOCKED] > LIMIT_DURATION_US || placed_us > LIMIT_DURATION_US)
            return false;
        last_call = sample.call;
    }
    return true;
}

static bool thread_is_sound(const ProfileThread *thread, size_t calls)
{
    return samples_are_sound(thread, calls) && thread->wall_us <= LIMIT_DURATION_US
           && thread->cpu_us <= LIMIT_DURATION_US && thread->core_wait_us <= LIMIT_DURATION_US
           && thread->samples <= LIMIT_DURATION_US && thread->samples_dropped <= LIMIT_DURATION_US
           && thread->stacks_cut <= thread->samples && thread->blocked_samples <= LIMIT_DURATION_US
           && thread->stopped_cpu_us <= LIMIT_DURATION_US;
}

static int check_sections(const NodeProfile *profile, size_t index, struct error *err)
{
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        errno = 0;
        if (!sections[id]->is_sound || sections[id]->is_sound(profile->processes[index], profile))
            continue;
        if (errno == ENOMEM)
            return NO_MEMORY;
        return error_set(err, "section '%s' of the profile's process %zu is damaged",
                         sections[id]->name, index);
    }
    return 0;
}

static int check_process(const NodeProfile *profile, size_t index, struct error *err)
{
    const ProfileProcess *process = profile->processes[index];
    const uint64_t most_cpu_us = LIMIT_DURATION_US * LIMIT_THREADS;
    int result;

    if (process->parent > index)
        return error_set(err, "process %zu of the profile is a child of a later one", index);
    if (process->forked_from > index)
        return error_set(err, "process %zu of the profile is a copy of a later one", index);
    if (process->launch_ranks > LIMIT_RANKS
        || (process->launcher != LAUNCHER__NONE && process->rank >= process->launch_ranks))
        return error_set(err, "process %zu of the profile is rank %u of %u", index, process->rank,
                         process->launch_ranks);
    if (process->end_us < process->start_us || process->end_us > LIMIT_TIME_US
        || process->end_us - process->start_us > LIMIT_DURATION_US || process->user_us > most_cpu_us
        || process->system_us > most_cpu_us || process->peak_rss_kib > 1ULL << 48)
        return error_set(err, "process %zu of the profile has impossible figures", index);
    if (process->leader > index
        || (process->leader && profile->processes[process->leader - 1]->leader))
        return error_set(err, "process %zu of the profile has an impossible leader", index);
    result = check_sections(profile, index, err);
    if (result < 0)
        return result;
    for (size_t i = 0; i < process->n_threads; i++) {
        if (!thread_is_sound(process->threads[i], profile->n_call_parent))
            return error_set(err, "thread %zu of the profile's process %zu is damaged", i, index);
    }
    return check_count(process->n_threads, LIMIT_THREADS, "threads in a process", err);
}

int profile_validate(const NodeProfile *profile, struct error *err)
{
    int result;

    if (profile->format_version == 0 || profile->format_version > FORMAT_VERSION)
        return error_set(err, "the profile has format %u, and this siteprof reads 1 to %d",
                         profile->format_version, FORMAT_VERSION);
    if (check_count(profile->n_modules, LIMIT_MODULES, "files", err) < 0
        || check_count(profile->n_functions, LIMIT_FUNCTIONS, "functions", err) < 0
        || check_count(profile->n_packages, LIMIT_PACKAGES, "packages", err) < 0
        || check_count(profile->n_call_parent, LIMIT_CALLS, "calls", err) < 0
        || check_count(profile->n_processes, LIMIT_PROCESSES, "processes", err) < 0
        || check_names(profile, err) < 0)
        return -1;
    result = check_calls(profile, err);
    for (size_t i = 0; result == 0 && i < profile->n_processes; i++)
        result = check_process(profile, i, err);
    return result;
}

static int inflate(const void *data, size_t size, char *inflated, size_t inflated_size)
{
    size_t outcome = ZSTD_decompress(inflated, inflated_size, data, size);

    if (outcome == inflated_size)
        return 0;
    return ZSTD_getErrorCode(outcome) == ZSTD_error_memory_allocation ? NO_MEMORY : -1;
}

static int unpack(const char *inflated, size_t size, NodeProfile **profile)
{
    *profile = (NodeProfile *)message_unpack(&node_profile__descriptor, inflated, size);
    if (*profile)
        return 0;
    return errno == EBADMSG ? -1 : NO_MEMORY;
}

static int inflate_and_unpack(const void *data, size_t size, NodeProfile **profile,
                              struct error *err)
{
    unsigned long long inflated_size = ZSTD_getFrameContentSize(data, size);
    char *inflated;
    int result;

    if (inflated_size >= ZSTD_CONTENTSIZE_ERROR)
        return error_set(err, DAMAGED);
    if (inflated_size > LIMIT_INFLATED_BYTES)
        return error_set(err, "the profile inflates to more than %lu MiB",
                         LIMIT_INFLATED_BYTES / MIB);
    inflated = malloc(inflated_size + 1);
    result = inflated ? inflate(data, size, inflated, inflated_size) : NO_MEMORY;
    if (result == 0)
        result = unpack(inflated, inflated_size, profile);
    free(inflated);
    return result == -1 ? error_set(err, DAMAGED) : result;
}

NodeProfile *profile_decode(const void *data, size_t size, struct error *err)
{
    NodeProfile *profile = NULL;
    int result = inflate_and_unpack(data, size, &profile, err);

    if (profile)
        result = profile_validate(profile, err);
    if (result == 0)
        return profile;
    profile_destroy(profile);
    if (result == NO_MEMORY)
        error_set(err, "out of memory for a profile");
    errno = result == NO_MEMORY ? ENOMEM : EBADMSG;
    return NULL;
}

void profile_destroy(NodeProfile *profile)
{
    message_destroy(profile);
}
