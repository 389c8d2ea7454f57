/* Boils a process's ledger down to its record. */
#include "analysis/sections/traffic/records.h"

#include <math.h>
#include <string.h>

#include "common/inject/mode.h"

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
        .laps = arena_array(&analysis->arena, call->n_lap_size, sizeof *record->laps),
        .size_count = (uint32_t)call->n_sizes,
        .lap_count = (uint32_t)call->n_lap_size,
    };
    if (!record->sizes || !record->laps)
        return -1;
    for (size_t i = 0; i < call->n_sizes; i++)
        record->sizes[i] = call->sizes[i];
    for (size_t i = 0; i < call->n_lap_size; i++)
        record->laps[i] =
            (struct lap){call->lap_size[i], call->lap_ranks[i], (float)call->lap_calls[i],
                         (float)seconds_of_ns(call->lap_time_ns[i]), call->lap_rough[i]};
    return 0;
}

static size_t count_peers(const ProfilePeers *peers)
{
    return peers ? peers->n_rank_step : 0;
}

static void digest_peers(const ProfilePeers *peers, bool fetched, struct ledger_record *record)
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

static int digest_ledger(struct analysis *analysis, const ProfileTraffic *ledger,
                         struct ledger_record *record)
{
    struct arena *arena = &analysis->arena;
    size_t pairs = count_peers(ledger->sent) + count_peers(ledger->fetched);

    *record = (struct ledger_record){
        .incomplete = ledger->incomplete,
        .mpi = ledger->mpi,
        .world_rank = ledger->world_rank,
        .world_size = ledger->world_size,
        .unplaced_bytes = (double)ledger->unplaced_bytes,
        .calls = arena_array(arena, ledger->n_calls, sizeof *record->calls),
        .pairs = arena_array(arena, pairs, sizeof *record->pairs),
        .files = arena_array(arena, ledger->n_files, sizeof *record->files),
        .call_count = ledger->n_calls,
        .file_count = ledger->n_files,
    };
    if (!record->calls || !record->pairs || !record->files)
        return -1;
    for (size_t i = 0; i < ledger->n_calls; i++) {
        if (digest_call(analysis, ledger->calls[i], &record->calls[i]) < 0)
            return -1;
    }
    digest_peers(ledger->sent, false, record);
    digest_peers(ledger->fetched, true, record);
    for (size_t i = 0; i < ledger->n_files; i++)
        record->files[i] = digest_file(analysis->catalog, ledger->files[i]);
    return 0;
}

int ledgers_of_process(struct analysis *analysis, const struct digestion *digestion)
{
    static const struct ledger_record nothing_to_count;
    struct process_record *process = digestion->record;
    struct ledger_record *record;

    if (!digestion->process->traffic) {
        if (strcmp(process->node->upload.mode, mode_name(MODE_FULL)) == 0 && !process->not_sampled)
            process->ledger = &nothing_to_count;
        return 0;
    }
    if (!(record = arena_array(&analysis->arena, 1, sizeof *record)))
        return -1;
    process->ledger = record;
    return digest_ledger(analysis, digestion->process->traffic, record);
}

int ledgers_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run)
{
    for (size_t i = 0; i < cohort->count; i++)
        run->full |= cohort->members[i]->ledger != NULL;
    if (!run->full)
        return 0;
    return traffic_merge(analysis, cohort, run) < 0 ? -1 : file_io_merge(analysis, cohort, run);
}
