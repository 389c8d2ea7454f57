/* Checks what mode full counted in a process, and boils it down to its record. */
#include "analysis/sections/traffic/records.h"

#include <math.h>
#include <string.h>

#include "analysis/sections/outside/outside.h"
#include "common/inject/mode.h"

static bool call_is_sound(const ProfileMpiCall *call)
{
    size_t bins = call->n_bin_size;

    if (call->n_sizes > LIMIT_SIZE_CLASSES || bins > LIMIT_TIME_BINS || call->n_bin_ranks != bins
        || call->n_bin_calls != bins || call->n_bin_time_ns != bins || call->n_bin_rough != bins)
        return false;
    for (size_t i = 0; i < bins; i++) {
        if (call->bin_ranks[i] == 0 || call->bin_calls[i] == 0)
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

bool traffic_is_sound(const ProfileProcess *process, const NodeProfile *profile)
{
    const ProfileTraffic *counted = process->traffic;

    (void)profile;
    if (!counted)
        return true;
    for (size_t i = 0; i < counted->n_calls; i++) {
        if (!call_is_sound(counted->calls[i]))
            return false;
    }
    return counted->n_calls <= LIMIT_MPI_CALLS && counted->n_files <= LIMIT_FILES
           && counted->world_size <= LIMIT_RANKS
           && (counted->mpi != MPI_COUNTING__EXACT || counted->world_rank < counted->world_size)
           && peers_are_sound(counted->sent, counted->world_size)
           && peers_are_sound(counted->fetched, counted->world_size);
}

static double seconds_of_ns(uint64_t ns)
{
    return (double)ns / 1e9;
}

static int digest_call(struct analysis *analysis, const ProfileMpiCall *call,
                       struct call_record *record)
{
    *record = (struct call_record){
        .name = catalog_text(analysis->catalog, call->name),
        .share = {(double)call->calls, seconds_of_ns(call->time_ns),
                  call->bytes_known ? (double)call->bytes : NAN},
        .sends = call->sends,
        .sizes = arena_array(&analysis->arena, call->n_sizes, sizeof *record->sizes),
        .bins = arena_array(&analysis->arena, call->n_bin_size, sizeof *record->bins),
        .size_count = (uint32_t)call->n_sizes,
        .bin_count = (uint32_t)call->n_bin_size,
    };
    if (!record->sizes || !record->bins)
        return -1;
    for (size_t i = 0; i < call->n_sizes; i++)
        record->sizes[i] = call->sizes[i];
    for (size_t i = 0; i < call->n_bin_size; i++)
        record->bins[i] =
            (struct time_bin){call->bin_size[i], call->bin_ranks[i], (float)call->bin_calls[i],
                              (float)seconds_of_ns(call->bin_time_ns[i]), call->bin_rough[i]};
    return 0;
}

static size_t count_peers(const ProfilePeers *peers)
{
    return peers ? peers->n_rank_step : 0;
}

static void digest_peers(const ProfilePeers *peers, bool fetched, struct process_traffic *record)
{
    uint32_t peer = 0;

    for (size_t i = 0; i < count_peers(peers); i++) {
        peer += peers->rank_step[i];
        record->pairs[record->pair_count++] = (struct rank_pair){
            .from = fetched ? peer : record->world_rank,
            .to = fetched ? record->world_rank : peer,
            .bytes = peers->bytes[i],
            .messages = peers->messages[i],
        };
    }
}

static struct file_row digest_file(struct catalog *catalog, const ProfileFile *file)
{
    return (struct file_row){
        .path = *file->path ? catalog_text(catalog, file->path) : NULL,
        .opens = (double)file->opens,
        .reads = (double)file->reads,
        .read_bytes = (double)file->read_bytes,
        .read_s = seconds_of_ns(file->read_ns),
        .writes = (double)file->writes,
        .written_bytes = (double)file->written_bytes,
        .write_s = seconds_of_ns(file->write_ns),
        .other_s = seconds_of_ns(file->other_ns),
        .tiny_writes = (double)file->tiny_writes,
        .tiny_s = seconds_of_ns(file->tiny_ns),
    };
}

static int digest_counts(struct analysis *analysis, const ProfileTraffic *counted,
                         struct process_traffic *record)
{
    struct arena *arena = &analysis->arena;
    size_t pairs = count_peers(counted->sent) + count_peers(counted->fetched);

    *record = (struct process_traffic){
        .incomplete = counted->incomplete,
        .mpi = counted->mpi,
        .world_rank = counted->world_rank,
        .world_size = counted->world_size,
        .file_bypasses = counted->file_bypasses,
        .unplaced_bytes = (double)counted->unplaced_bytes,
        .calls = arena_array(arena, counted->n_calls, sizeof *record->calls),
        .pairs = arena_array(arena, pairs, sizeof *record->pairs),
        .files = arena_array(arena, counted->n_files, sizeof *record->files),
        .call_count = counted->n_calls,
        .file_count = counted->n_files,
    };
    if (!record->calls || !record->pairs || !record->files)
        return -1;
    for (size_t i = 0; i < counted->n_calls; i++) {
        if (digest_call(analysis, counted->calls[i], &record->calls[i]) < 0)
            return -1;
    }
    digest_peers(counted->sent, false, record);
    digest_peers(counted->fetched, true, record);
    for (size_t i = 0; i < counted->n_files; i++)
        record->files[i] = digest_file(analysis->catalog, counted->files[i]);
    return 0;
}

int traffic_digest(struct analysis *analysis, const struct digestion *digestion)
{
    static const struct process_traffic nothing_to_count;
    struct process_record *process = digestion->record;
    const struct process_traffic **kept = process_data(process, SECTION_TRAFFIC);
    struct process_traffic *record;

    if (!digestion->process->traffic) {
        if (mode_text_has(process->node->upload.mode, MODE_FULL) && !process->not_sampled
            && !outside_is_alone(process))
            *kept = &nothing_to_count;
        return 0;
    }
    if (!(record = arena_array(&analysis->arena, 1, sizeof *record)))
        return -1;
    *kept = record;
    return digest_counts(analysis, digestion->process->traffic, record);
}
