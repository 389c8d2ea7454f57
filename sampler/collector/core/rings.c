#include "sampler/collector/core/rings.h"

#include <stdlib.h>

#include "common/base/clock.h"

#define MODULE_UNSEEN 0
#define MODULE_UNUSABLE UINT16_MAX

struct ring_reader {
    const struct slot *slot;
    uint32_t words;
    uint32_t head;
    uint32_t tail;
};

struct sample {
    uint32_t kept;
    uint32_t fresh;
    uint64_t cpu_ns;
    uint64_t frames[LIMIT_STACK_DEPTH + 1];
};

bool rings_are_filling(const struct watch *watch)
{
    for (uint32_t i = 0; i < watch->slots; i++) {
        const struct slot *slot = watch_slot(watch, i);

        if (ring_used(slot->head, slot->tail, segment_ring_words(i)) > segment_ring_words(i) / 4)
            return true;
    }
    return false;
}

static uint64_t next_word(struct ring_reader *ring)
{
    uint64_t word = ring->slot->ring[ring->tail];

    ring->tail = (ring->tail + 1) % ring->words;
    return word;
}

static bool read_sample(struct ring_reader *ring, struct sample *sample)
{
    uint32_t used = ring_used(ring->head, ring->tail, ring->words);
    uint64_t shape;

    if (used <= SAMPLE_WORDS)
        return false;
    shape = next_word(ring);
    sample->kept = (uint32_t)(shape >> 32);
    sample->fresh = (uint32_t)shape;
    sample->cpu_ns = next_word(ring);
    if (sample->fresh == 0 || sample->fresh > used - SAMPLE_WORDS
        || (uint64_t)sample->kept + sample->fresh > LIMIT_STACK_DEPTH + 1
        || sample->cpu_ns > LIMIT_DURATION_US * NS_PER_US)
        return false;
    for (uint32_t i = 0; i < sample->fresh; i++)
        sample->frames[i] = next_word(ring);
    return true;
}

static uint32_t find_module(struct collector *collector, struct watch *watch, uint32_t index)
{
    struct module module;
    uint32_t number;

    if (index >= SEGMENT_MODULES || index >= watch->header->modules
        || (!watch->modules && !(watch->modules = calloc(SEGMENT_MODULES, sizeof *watch->modules))))
        return 0;
    if (watch->modules[index] == MODULE_UNSEEN) {
        module = *segment_module(watch->header, index);
        module.path[sizeof module.path - 1] = '\0';
        module.build_id_size = (uint32_t)lesser(module.build_id_size, sizeof module.build_id);
        number = catalog_module(collector->catalog, &module, &watch->loader);
        watch->modules[index] = number ? (uint16_t)number : MODULE_UNUSABLE;
    }
    return watch->modules[index] == MODULE_UNUSABLE ? 0 : watch->modules[index];
}

static uint32_t find_call(struct collector *collector, struct watch *watch, uint32_t parent,
                          uint64_t frame)
{
    struct place place = {0, frame_address(frame)};

    if (frame_module(frame) == MODULE_CUT)
        return parent == 0 ? catalog_cut(collector->catalog) : 0;
    if (frame_module(frame) == MODULE_STOPPED)
        return catalog_stopped(collector->catalog);
    if (frame_module(frame) != MODULE_NO_FILE
        && !(place.module = find_module(collector, watch, frame_module(frame))))
        return 0;
    return catalog_call(collector->catalog, parent, place);
}

/* Follows the sample from the previous one's call, as far as there is room, and leaves `*call`
 * there. Returns whether that is the sample's innermost frame. */
static bool follow(struct collector *collector, struct watch *watch, const struct sample *sample,
                   uint32_t *call)
{
    const struct call_row *calls = collector->state->calls;

    while (*call && calls[*call].depth > sample->kept)
        *call = calls[*call].parent;
    if ((*call ? calls[*call].depth : 0) < sample->kept)
        return false;
    for (uint32_t i = 0; i < sample->fresh; i++) {
        uint32_t callee = find_call(collector, watch, *call, sample->frames[i]);

        if (!callee)
            return false;
        *call = callee;
    }
    return true;
}

static bool is_cut(const struct state *state, uint32_t call)
{
    while (state->calls[call].parent)
        call = state->calls[call].parent;
    return state->functions[state->calls[call].function].kind == FUNCTION_KIND__CUT;
}

static uint32_t find_time(struct state *state, uint32_t thread, uint32_t call)
{
    struct time_row row = {.thread = thread, .call = call};

    return call ? state_find_or_add(state, TABLE_TIMES, &row) : 0;
}

/* The cursor moves before the time is added: if we are killed between, that one sample's time is
 * left at no known place, and never counted twice. */
static void add_sample(struct collector *collector, struct watch *watch, uint32_t thread,
                       const struct sample *sample, uint32_t tail)
{
    struct state *state = collector->state;
    struct thread_row *row = &state->threads[thread];
    uint32_t reached = (uint32_t)(row->cursor >> 32);
    uint32_t call = follow(collector, watch, sample, &reached) ? reached : 0;
    uint32_t time;

    if (!call && (call = catalog_cut(collector->catalog)))
        call = find_call(collector, watch, call, sample->frames[sample->fresh - 1]);
    time = find_time(state, thread, call);
    row->cursor = (uint64_t)reached << 32 | tail;
    collector->samples++;
    collector->job_cpu_ns += sample->cpu_ns;
    if (!time) {
        row->dropped_by_collector++;
        return;
    }
    state->times[time].cpu_ns += sample->cpu_ns;
    row->samples++;
    row->cut += is_cut(state, call);
    row->stopped_samples += catalog_is_stopped(state, call);
    details_add_sample(collector, watch, thread, call,
                       frame_address(sample->frames[sample->fresh - 1]), sample->cpu_ns);
}

void ring_drain(struct collector *collector, struct watch *watch, uint32_t slot_index)
{
    uint32_t thread = watch->threads[slot_index].row;
    struct thread_row *row = &collector->state->threads[thread];
    struct slot *slot = watch_slot(watch, slot_index);
    struct ring_reader ring = {slot, segment_ring_words(slot_index), slot->head,
                               (uint32_t)row->cursor};
    struct sample sample;

    if (ring.head >= ring.words)
        return;
    while (ring.tail != ring.head) {
        if (read_sample(&ring, &sample)) {
            add_sample(collector, watch, thread, &sample, ring.tail);
        } else {
            row->dropped_by_collector++;
            row->cursor = ring.tail = ring.head;
        }
    }
    slot->tail = ring.tail;
}
