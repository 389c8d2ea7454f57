/* The source lines in which a run's samples fell, and the line of a crash. */
#include <stdlib.h>

#include "common/base/clock.h"
#include "common/base/hash.h"
#include "common/base/order.h"
#include "sampler/collector/core/leader.h"
#include "sampler/collector/probes/lines/led_time.h"
#include "sampler/collector/probes/lines/look_up.h"

#define LINES_PER_RUN 100
#define ADDRESSES_MAX 60000

static uint64_t address_key(const void *row)
{
    return hash_bytes(0, row, offsetof(struct stored_address, cpu_ns));
}

static void add_sample(const struct active_probe *self, struct watch *watch,
                       const struct cpu_sample *sample)
{
    struct state *state = self->collector->state;
    struct lines_record *record = probe_record(self, watch->number);
    struct stored_address key = {.address = sample->address,
                                 .leader = leader_of(state, watch->number),
                                 .function = state->calls[sample->call].function};
    uint32_t number = state_is_tight(state) ? state_find(state, self->table, &key)
                                            : state_find_or_add(state, self->table, &key);

    if (number)
        lines_rows(self)[number].cpu_ns += sample->cpu_ns;
    if (sample->crash_signal)
        record->crash_address = number;
}

static char *text(const struct state *state, uint32_t number)
{
    return (char *)state_text(state, number);
}

static ProfileLine *describe_line(const struct state *state, const struct stored_address *sampled,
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

static int compare_lines(const void *left_address, const void *right_address)
{
    const struct stored_address *a = left_address;
    const struct stored_address *b = right_address;

    return ORDER(a->leader, b->leader)
               ?: ORDER(a->function, b->function)
               ?: ORDER(a->line, b->line)
               ?: ORDER(a->file, b->file)
               ?: ORDER(a->inlined, b->inlined)
               ?: ORDER(a->call_line, b->call_line) ?: ORDER(a->call_file, b->call_file);
}

static int compare_times(const void *left_address, const void *right_address)
{
    const struct stored_address *a = left_address;
    const struct stored_address *b = right_address;

    return ORDER(b->cpu_ns, a->cpu_ns);
}

/* Leaves one sampled address for each line, heaviest first, and returns how many. */
static size_t fold_addresses(const struct active_probe *self, struct stored_address *addresses)
{
    const struct stored_address *rows = lines_rows(self);
    size_t count = 0;
    size_t kept = 0;

    for (uint32_t number = 1; number <= state_count(self->collector->state, self->table);
         number++) {
        if (rows[number].looked_up && rows[number].line)
            addresses[count++] = rows[number];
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

static void add_lines(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct state *state = self->collector->state;
    struct stored_address *addresses =
        calloc(state_count(state, self->table) + 1UL, sizeof *addresses);
    const struct led_time *sums = led_times_sum(state, profile, arena);
    size_t count = addresses && sums ? fold_addresses(self, addresses) : 0;

    for (size_t i = 0; i < count; i++) {
        ProfileProcess *leader = profile->processes[addresses[i].leader - 1];
        ProfileLine *line;

        addresses[i].cpu_ns = led_time_fit(&sums[addresses[i].leader], addresses[i].cpu_ns);
        if (!leader->lines)
            leader->lines = arena_array(arena, LINES_PER_RUN, sizeof(ProfileLine *));
        if (leader->lines && leader->n_lines < LINES_PER_RUN
            && (line = describe_line(state, &addresses[i], arena)))
            leader->lines[leader->n_lines++] = line;
    }
    free(addresses);
}

/* Without memory, some lines are left out. */
static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct state *state = self->collector->state;

    for (size_t i = 0; i < profile->n_processes; i++) {
        const struct lines_record *record = probe_record(self, i + 1);
        ProfileProcess *process = profile->processes[i];

        if (record->crash_address)
            process->crash_line =
                describe_line(state, &lines_rows(self)[record->crash_address], arena);
    }
    add_lines(self, profile, arena);
    return true;
}

const struct probe lines_probe = {
    .record_bytes = sizeof(struct lines_record),
    .tables = {{sizeof(struct stored_address), ADDRESSES_MAX, address_key}},
    .sums_samples = true,
    .on_sample = add_sample,
    .before_snapshot = lines_look_up,
    .to_snapshot = describe,
};
