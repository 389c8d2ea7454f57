#include "sampler/collector/core/rings.h"

#include <stdlib.h>

#include "common/base/clock.h"
#include "sampler/collector/core/samples.h"
#include "sampler/collector/sources/interpreted.h"

#define MODULE_UNSEEN 0
#define MODULE_UNUSABLE UINT16_MAX

struct ring_reader {
    const struct slot *slot;
    uint32_t words;
    uint32_t head;
    uint32_t tail;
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
        number = symbolizer_module(collector->symbolizer, &module, &watch->loader);
        watch->modules[index] = number ? (uint16_t)number : MODULE_UNUSABLE;
    }
    return watch->modules[index] == MODULE_UNUSABLE ? 0 : watch->modules[index];
}

struct frame ring_read_frame(struct collector *collector, struct watch *watch, uint64_t word)
{
    struct frame frame = {frame_kind_of(word), frame_index(word), frame_address(word)};

    if (frame.kind == FRAME_NATIVE)
        frame.index = find_module(collector, watch, frame.index);
    if (frame.kind == FRAME_SOURCE)
        frame = interpreted_read_frame(collector, watch, word);
    return frame;
}

static bool read_sample(struct collector *collector, struct watch *watch, struct ring_reader *ring,
                        struct stack_sample *sample)
{
    uint32_t used = ring_used(ring->head, ring->tail, ring->words);
    uint64_t shape;

    if (used <= SAMPLE_WORDS)
        return false;
    shape = next_word(ring);
    sample->kept = (uint32_t)(shape >> 32);
    sample->fresh = (uint32_t)shape;
    sample->cpu_ns = next_word(ring);
    sample->time_ns = next_word(ring);
    if (sample->fresh == 0 || sample->fresh > used - SAMPLE_WORDS
        || (uint64_t)sample->kept + sample->fresh > LIMIT_STACK_DEPTH + 1
        || sample->cpu_ns > LIMIT_DURATION_US * NS_PER_US)
        return false;
    for (uint32_t i = 0; i < sample->fresh; i++)
        sample->frames[i] = ring_read_frame(collector, watch, next_word(ring));
    return true;
}

/* After a silence, a sample stands for all of it. Part of that may have been sampled from outside.
 */
static void leave_out_outside_time(struct watch *watch, struct stack_sample *sample)
{
    uint64_t *outside_ns = &watch->threads[sample->slot].outside_ns;

    if (*outside_ns > 0)
        sample->cpu_ns -= lesser(*outside_ns, excess(sample->cpu_ns, watch->header->interval_ns));
    *outside_ns = 0;
}

void ring_drain(struct collector *collector, struct watch *watch, uint32_t slot_index)
{
    uint32_t thread = watch->threads[slot_index].row;
    struct stored_thread *row = &collector->state->threads[thread];
    struct slot *slot = watch_slot(watch, slot_index);
    struct ring_reader ring = {slot, segment_ring_words(slot_index), slot->head,
                               (uint32_t)row->cursor};
    struct stack_sample sample;

    if (ring.head >= ring.words)
        return;
    sample.slot = slot_index;
    while (ring.tail != ring.head) {
        if (read_sample(collector, watch, &ring, &sample)) {
            uint32_t reached = (uint32_t)(row->cursor >> 32);
            uint32_t call = sample_place(collector, watch, &sample, &reached);

            leave_out_outside_time(watch, &sample);
            row->cursor = (uint64_t)reached << 32 | ring.tail;
            sample_charge(collector, watch, &sample, call);
        } else {
            row->dropped_by_collector++;
            row->cursor = ring.tail = ring.head;
        }
    }
    slot->tail = ring.tail;
}
