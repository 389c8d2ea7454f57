#include "sampler/collector/core/snapshot_details.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/order.h"
#include "sampler/collector/probes/timeline/timeline.h"

#define LINES_PER_RUN 100

static char *text(const struct state *state, uint32_t number)
{
    return (char *)state_text(state, number);
}

static ProfileLine *describe_line(const struct state *state, const struct address_row *sampled,
                                  struct arena *arena)
{
    ProfileLine *line =
        sampled->looked_up && sampled->line ? arena_array(arena, 1, sizeof *line) : NULL;

    if (!line)
        return NULL;
    profile_line__init(line);
    line->function = sampled->function - 1;
    line->cpu_us = lesser(sampled->cpu_ns / NS_PER_US, LIMIT_DURATION_US * LIMIT_THREADS);
    line->file = text(state, sampled->file);
    line->line = sampled->line;
    line->inlined = text(state, sampled->inlined);
    line->call_file = text(state, sampled->call_file);
    line->call_line = sampled->call_line;
    return line;
}

static void describe_process(const struct state *state, struct process_details *row,
                             ProfileProcess *process, struct arena *arena)
{
    process->gpu_library = text(state, row->gpu_library);
    process->cpus = text(state, row->cpus);
    process->cpu_count = row->cpu_count;
    process->io_known = row->io_known;
    process->read_bytes = row->io.read_bytes;
    process->written_bytes = row->io.written_bytes;
    process->io_calls = row->io.calls;
    process->node_peak_kib = row->node_peak_kib;
    process->memory_limit_kib = row->memory_limit_kib;
    process->limited_peak_kib = row->limited_peak_kib;
    process->node_power_mw =
        row->energy_ns ? (uint64_t)((double)row->energy_uj * 1e6 / (double)row->energy_ns) : 0;
    process->no_counters = row->no_counters;
    process->counter_names = text(state, row->counter_names);
    process->counts = row->counts;
    process->n_counts = *process->counter_names != '\0';
    for (const char *at = process->counter_names; (at = strchr(at, ',')); at++)
        process->n_counts++;
    process->counted_us = row->counted_ns / NS_PER_US;
    process->latest_call = row->latest_call;
    process->latest_blocked = row->latest_blocked;
    process->crash_signal = row->crash_signal;
    process->crash_call = row->crash_call;
    process->inputs_hash = row->inputs_hash;
    process->stdin_hash = row->stdin_hash;
    process->stdin_unseen = row->stdin_unseen;
    process->tag = text(state, row->tag);
    process->loaded_modules = text(state, row->loaded_modules);
    if (row->crash_address)
        process->crash_line = describe_line(state, &state->addresses[row->crash_address], arena);
}

static int compare_lines(const void *left_address, const void *right_address)
{
    const struct address_row *a = left_address;
    const struct address_row *b = right_address;

    return ORDER(a->leader, b->leader)
               ?: ORDER(a->function, b->function)
               ?: ORDER(a->line, b->line)
               ?: ORDER(a->file, b->file)
               ?: ORDER(a->inlined, b->inlined)
               ?: ORDER(a->call_line, b->call_line) ?: ORDER(a->call_file, b->call_file);
}

static int compare_times(const void *left_address, const void *right_address)
{
    const struct address_row *a = left_address;
    const struct address_row *b = right_address;

    return ORDER(b->cpu_ns, a->cpu_ns);
}

/* Leaves one sampled address for each line, heaviest first, and returns how many. */
static size_t fold_addresses(const struct state *state, struct address_row *addresses)
{
    size_t count = 0;
    size_t kept = 0;

    for (uint32_t number = 1; number <= state_count(state, TABLE_ADDRESSES); number++) {
        if (state->addresses[number].looked_up && state->addresses[number].line)
            addresses[count++] = state->addresses[number];
    }
    qsort(addresses, count, sizeof *addresses, compare_lines);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && compare_lines(&addresses[kept - 1], &addresses[i]) == 0)
            addresses[kept - 1].cpu_ns += addresses[i].cpu_ns;
        else
            addresses[kept++] = addresses[i];
    }
    qsort(addresses, kept, sizeof *addresses, compare_times);
    return kept;
}

static void add_lines(const struct state *state, NodeProfile *profile, struct arena *arena)
{
    struct address_row *addresses =
        calloc(state_count(state, TABLE_ADDRESSES) + 1UL, sizeof *addresses);
    size_t count = addresses ? fold_addresses(state, addresses) : 0;

    for (size_t i = 0; i < count; i++) {
        ProfileProcess *leader = profile->processes[addresses[i].leader - 1];
        ProfileLine *line;

        if (!leader->lines)
            leader->lines = arena_array(arena, LINES_PER_RUN, sizeof(ProfileLine *));
        if (leader->lines && leader->n_lines < LINES_PER_RUN
            && (line = describe_line(state, &addresses[i], arena)))
            leader->lines[leader->n_lines++] = line;
    }
    free(addresses);
}

void snapshot_add_details(const struct collector *collector, NodeProfile *profile,
                          struct arena *arena)
{
    const struct state *state = collector->state;
    uint32_t count = state_count(state, TABLE_TIMELINES);
    ProfileTimeline *timelines = arena_array(arena, count, sizeof *timelines);

    for (size_t i = 0; i < profile->n_processes; i++) {
        struct process_details *row = &state->processes[i + 1].details;

        describe_process(state, row, profile->processes[i], arena);
        profile->processes[i]->leader = row->leader <= i ? row->leader : 0;
        profile->job_nodes = (uint32_t)greater(profile->job_nodes, row->job_nodes);
    }
    for (uint32_t i = 0; timelines && i < count; i++) {
        timeline_describe(&state->timelines[i + 1], &timelines[i]);
        profile->processes[state->timelines[i + 1].process - 1]->timeline = &timelines[i];
    }
    add_lines(state, profile, arena);
    profile->threads_per_core = node_threads_per_core(NODE_SYSFS);
    profile->power_of_whole_node = collector->energy.whole_node;
}
