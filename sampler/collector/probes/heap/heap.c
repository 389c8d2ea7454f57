/* The figures of mode heap on their way into a profile. A living process's are read from its
 * segment for each snapshot. When it ends they are copied into the state. */
#include <stdlib.h>

#include "common/format/extension.h"
#include "sampler/collector/core/probe.h"
#include "sampler/collector/probes/heap/reader.h"
#include "sampler/heap_area.h"

#define STACKS_WHEN_TIGHT 16
#define WORD_BYTES sizeof(uint64_t)
#define WORDS_MAX (32 * MIB / WORD_BYTES)

struct heap_record {
    uint32_t sight;
    uint32_t figures; /* where in the table they begin, once it has ended */
};

struct heap_memory {
    struct heap_figures *figures;
};

static uint32_t sight_of(const struct area_entry *entry)
{
    if (entry->state == AREA_UNUSED)
        return PROFILE_HEAP__SIGHT__UNSEEN;
    if (entry->state == AREA_OPEN)
        return PROFILE_HEAP__SIGHT__SEEN;
    if (entry->words[0] == HEAP_OWN_ALLOCATOR)
        return PROFILE_HEAP__SIGHT__OWN_ALLOCATOR;
    return entry->words[0] == HEAP_SANITIZER ? PROFILE_HEAP__SIGHT__SANITIZER
                                             : PROFILE_HEAP__SIGHT__INTERRUPTED;
}

static void release_figures(const struct active_probe *self, struct watch *watch)
{
    struct heap_memory *memory = probe_memory(self, watch);

    free(memory->figures);
    memory->figures = NULL;
}

/* Shells and launchers are in no report, and naming their stacks would cost more than they ran. */
static void read_figures(const struct active_probe *self, struct watch *watch)
{
    struct heap_record *record = probe_record(self, watch->number);
    struct heap_memory *memory = probe_memory(self, watch);
    size_t most = state_is_tight(self->collector->state) ? STACKS_WHEN_TIGHT : LIMIT_HEAP_STACKS;

    release_figures(self, watch);
    if (record->figures || watch->plumbing)
        return;
    record->sight = sight_of(&watch->header->areas[AREA_HEAP]);
    if (record->sight == PROFILE_HEAP__SIGHT__SEEN)
        memory->figures = heap_read(self->collector, watch, most);
}

static void keep_figures(const struct active_probe *self, struct watch *watch)
{
    struct heap_record *record = probe_record(self, watch->number);
    const struct heap_memory *memory = probe_memory(self, watch);

    if (memory->figures)
        record->figures = state_append(self->collector->state, self->table, memory->figures,
                                       heap_figures_size(memory->figures) / WORD_BYTES);
}

static bool describe_stacks(const struct heap_figures *figures, ProfileHeap *message,
                            struct arena *arena)
{
    ProfileHeap__Stack *stacks = arena_array(arena, figures->stack_count, sizeof *stacks);

    message->stacks = arena_array(arena, figures->stack_count, sizeof(ProfileHeap__Stack *));
    if (!stacks || !message->stacks)
        return false;
    for (size_t i = 0; i < figures->stack_count; i++) {
        const struct stack_figures *stack = &figures->stacks[i];

        profile_heap__stack__init(&stacks[i]);
        stacks[i].call = stack->call;
        stacks[i].early = stack->early;
        stacks[i].peak_bytes = stack->peak_bytes;
        stacks[i].peak_variance_kib2 = stack->peak_variance_kib2;
        stacks[i].end_bytes = stack->end_bytes;
        stacks[i].growth_bytes_per_s = stack->growth_bytes_per_s;
        message->stacks[message->n_stacks++] = &stacks[i];
    }
    return true;
}

/* `figures` is NULL if there was no room for them. */
static bool describe_process(ProfileProcess *process, uint32_t sight, struct heap_figures *figures,
                             struct arena *arena)
{
    ProfileHeap message = PROFILE_HEAP__INIT;

    message.sight =
        sight == PROFILE_HEAP__SIGHT__SEEN && !figures ? PROFILE_HEAP__SIGHT__INTERRUPTED : sight;
    if (figures) {
        message.longest_interval_bytes = figures->longest_interval_bytes;
        message.peak_us = figures->peak_us;
        message.slice_us = figures->slice_us;
        message.n_slice_kib = figures->slice_count;
        message.slice_kib = figures->slice_kib;
        if (!describe_stacks(figures, &message, arena))
            return false;
    }
    return extension_add(&process->base, &message.base, arena) == 0;
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct collector *collector = self->collector;
    struct heap_figures **living = arena_array(arena, profile->n_processes, sizeof(void *));

    for (size_t i = 0; living && i < collector->watch_count; i++) {
        const struct watch *watch = collector->watches[i];
        const struct heap_memory *memory = probe_memory(self, watch);

        if (watch->row)
            living[watch->number - 1] = memory->figures;
    }
    for (size_t i = 0; living && i < profile->n_processes; i++) {
        const struct heap_record *record = probe_record(self, i + 1);
        struct heap_figures *figures =
            record->figures ? state_row(collector->state, self->table, record->figures) : living[i];

        if (record->sight != PROFILE_HEAP__SIGHT__UNSEEN
            && !describe_process(profile->processes[i], record->sight, figures, arena))
            return false;
    }
    return living != NULL;
}

const struct probe heap_probe = {
    .process_bytes = sizeof(struct heap_memory),
    .record_bytes = sizeof(struct heap_record),
    .tables = {{WORD_BYTES, WORDS_MAX, NULL}},
    .on_settle = read_figures,
    .on_end = keep_figures,
    .to_snapshot = describe,
    .release_process = release_figures,
};
