#include "common/format/profile.h"

#include <stdbool.h>
#include <stdlib.h>
#include <zstd.h>

#include "common/base/limits.h"
#include "common/format/extension.h"
#include "common/format/message.h"

#define COMPRESSION_LEVEL 6

int profile_encode(const NodeProfile *profile, struct buffer *out, struct error *err)
{
    struct buffer packed = {0};
    ZSTD_CCtx *context = ZSTD_createCCtx();
    char *compressed = NULL;
    int result = -1;

    if (context && message_pack(&profile->base, &packed) == 0
        && (compressed = malloc(ZSTD_compressBound(packed.size)))) {
        size_t size;

        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        size = ZSTD_compress2(context, compressed, ZSTD_compressBound(packed.size), packed.data,
                              packed.size);
        if (!ZSTD_isError(size))
            result = buffer_append(out, compressed, size);
    }
    free(compressed);
    ZSTD_freeCCtx(context);
    buffer_release(&packed);
    return result < 0 ? error_set(err, "out of memory for a profile") : 0;
}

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
    }
    for (size_t i = 0; i < profile->n_functions; i++) {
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
        return error_set(err, "out of memory for a profile");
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
static bool thread_is_sound(const ProfileThread *thread, size_t calls)
{
    uint64_t call = 0;
    uint64_t placed_us = 0;

    if (thread->n_call_cpu_us != thread->n_call_step
        || thread->n_call_blocked_us != thread->n_call_step)
        return false;
    for (size_t i = 0; i < thread->n_call_step; i++) {
        call += thread->call_step[i];
        placed_us += thread->call_cpu_us[i] + thread->call_blocked_us[i];
        if (thread->call_step[i] == 0 || call > calls || thread->call_cpu_us[i] > LIMIT_DURATION_US
            || thread->call_blocked_us[i] > LIMIT_DURATION_US || placed_us > LIMIT_DURATION_US)
            return false;
    }
    return thread->wall_us <= LIMIT_DURATION_US && thread->cpu_us <= LIMIT_DURATION_US
           && thread->core_wait_us <= LIMIT_DURATION_US && thread->samples <= LIMIT_DURATION_US
           && thread->samples_dropped <= LIMIT_DURATION_US && thread->stacks_cut <= thread->samples
           && thread->blocked_samples <= LIMIT_DURATION_US
           && thread->stopped_cpu_us <= LIMIT_DURATION_US;
}

static bool line_is_sound(const ProfileLine *line, const NodeProfile *profile)
{
    return line->function < profile->n_functions
           && line->cpu_us <= LIMIT_DURATION_US * LIMIT_THREADS;
}

static bool timeline_is_sound(const ProfileTimeline *timeline, size_t calls)
{
    size_t marks = (timeline->n_ticks + TICKS_PER_MARK - 1) / TICKS_PER_MARK;

    for (size_t i = 0; i < timeline->n_ticks; i++) {
        if (timeline->ticks[i] / 2 > calls)
            return false;
    }
    return timeline->tick_us > 0 && timeline->tick_us <= LIMIT_DURATION_US
           && timeline->n_ticks <= LIMIT_TICKS && timeline->n_rss_kib == marks
           && timeline->n_read_kib == marks && timeline->n_written_kib == marks;
}

static bool regions_are_sound(const ProfileProcess *process)
{
    ProfileNamedRegions *message =
        extension_unpack(&process->base, &profile_named_regions__descriptor);
    bool sound = message && message->n_regions <= LIMIT_REGIONS;

    for (size_t i = 0; sound && i < message->n_regions; i++) {
        const ProfileNamedRegions__Region *region = message->regions[i];

        sound = region->total_us <= LIMIT_DURATION_US && region->self_us <= region->total_us
                && region->other_threads_us <= LIMIT_DURATION_US * LIMIT_THREADS;
    }
    extension_destroy(message);
    return sound && process->stopped_us <= process->end_us - process->start_us;
}

static bool details_are_sound(const ProfileProcess *process, const NodeProfile *profile)
{
    size_t calls = profile->n_call_parent;

    for (size_t i = 0; i < process->n_lines; i++) {
        if (!line_is_sound(process->lines[i], profile))
            return false;
    }
    return process->n_lines <= LIMIT_LINES && process->n_counts <= LIMIT_COUNTERS
           && process->latest_call <= calls && process->crash_call <= calls
           && (!process->crash_line || line_is_sound(process->crash_line, profile))
           && (!process->timeline || timeline_is_sound(process->timeline, calls));
}

static bool call_is_sound(const ProfileMpiCall *call)
{
    size_t laps = call->n_lap_size;

    if (call->n_sizes > LIMIT_SIZE_CLASSES || laps > LIMIT_LAPS || call->n_lap_ranks != laps
        || call->n_lap_calls != laps || call->n_lap_time_ns != laps || call->n_lap_rough != laps)
        return false;
    for (size_t i = 0; i < laps; i++) {
        if (call->lap_ranks[i] == 0 || call->lap_calls[i] == 0)
            return false;
    }
    return true;
}

static bool peers_are_sound(const ProfilePeers *peers, uint32_t world_size)
{
    uint64_t rank = 0;

    if (!peers)
        return true;
    for (size_t i = 0; i < peers->n_rank_step; i++)
        rank += peers->rank_step[i];
    return rank < world_size && peers->n_rank_step <= LIMIT_PEERS
           && peers->n_messages == peers->n_rank_step && peers->n_bytes == peers->n_rank_step;
}

static bool ledger_is_sound(const ProfileTraffic *ledger)
{
    for (size_t i = 0; i < ledger->n_calls; i++) {
        if (!call_is_sound(ledger->calls[i]))
            return false;
    }
    return ledger->n_calls <= LIMIT_MPI_CALLS && ledger->n_files <= LIMIT_FILES
           && ledger->world_size <= LIMIT_RANKS
           && (ledger->mpi != MPI_COUNTING__EXACT || ledger->world_rank < ledger->world_size)
           && peers_are_sound(ledger->sent, ledger->world_size)
           && peers_are_sound(ledger->fetched, ledger->world_size);
}

static int check_process(const NodeProfile *profile, size_t index, struct error *err)
{
    const ProfileProcess *process = profile->processes[index];
    const uint64_t most_cpu_us = LIMIT_DURATION_US * LIMIT_THREADS;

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
    if (!details_are_sound(process, profile) || !regions_are_sound(process)
        || process->leader > index
        || (process->leader && profile->processes[process->leader - 1]->leader))
        return error_set(err, "the details of the profile's process %zu are damaged", index);
    if (process->traffic && !ledger_is_sound(process->traffic))
        return error_set(err, "the counts of the profile's process %zu are damaged", index);
    for (size_t i = 0; i < process->n_threads; i++) {
        if (!thread_is_sound(process->threads[i], profile->n_call_parent))
            return error_set(err, "thread %zu of the profile's process %zu is damaged", i, index);
    }
    return check_count(process->n_threads, LIMIT_THREADS, "threads in a process", err);
}

static int profile_validate(const NodeProfile *profile, struct error *err)
{
    if (profile->format_version == 0 || profile->format_version > FORMAT_VERSION)
        return error_set(err, "the profile has format %u, and this siteprof reads 1 to %d",
                         profile->format_version, FORMAT_VERSION);
    if (check_count(profile->n_modules, LIMIT_MODULES, "files", err) < 0
        || check_count(profile->n_functions, LIMIT_FUNCTIONS, "functions", err) < 0
        || check_count(profile->n_call_parent, LIMIT_CALLS, "calls", err) < 0
        || check_count(profile->n_processes, LIMIT_PROCESSES, "processes", err) < 0
        || check_names(profile, err) < 0 || check_calls(profile, err) < 0)
        return -1;
    for (size_t i = 0; i < profile->n_processes; i++) {
        if (check_process(profile, i, err) < 0)
            return -1;
    }
    return 0;
}

static NodeProfile *inflate_and_unpack(const void *data, size_t size, struct error *err)
{
    unsigned long long inflated_size = ZSTD_getFrameContentSize(data, size);
    NodeProfile *profile = NULL;
    char *inflated = NULL;

    if (inflated_size > LIMIT_INFLATED_BYTES && inflated_size < ZSTD_CONTENTSIZE_ERROR) {
        error_set(err, "the profile inflates to more than %lu MiB", LIMIT_INFLATED_BYTES / MIB);
        return NULL;
    }
    if (inflated_size <= LIMIT_INFLATED_BYTES && (inflated = malloc(inflated_size + 1))
        && ZSTD_decompress(inflated, inflated_size, data, size) == inflated_size)
        profile = (NodeProfile *)message_unpack(&node_profile__descriptor, inflated, inflated_size);
    free(inflated);
    if (!profile)
        error_set(err, "the profile is damaged, or too large to unpack");
    return profile;
}

NodeProfile *profile_decode(const void *data, size_t size, struct error *err)
{
    NodeProfile *profile = inflate_and_unpack(data, size, err);

    if (profile && profile_validate(profile, err) < 0) {
        profile_destroy(profile);
        return NULL;
    }
    return profile;
}

void profile_destroy(NodeProfile *profile)
{
    if (profile)
        node_profile__free_unpacked(profile, NULL);
}
