#include "sampler/collector/core/samples.h"

#include "sampler/collector/core/probes.h"

/* Returns whether `*call` got as far as the sample's innermost frame. */
static bool follow(struct collector *collector, struct watch *watch,
                   const struct stack_sample *sample, uint32_t *call)
{
    const struct stored_call *calls = collector->state->calls;

    while (*call && calls[*call].depth > sample->kept)
        *call = calls[*call].parent;
    if ((*call ? calls[*call].depth : 0) < sample->kept)
        return false;
    return frames_follow(collector, watch, sample->frames, sample->fresh, call);
}

uint32_t sample_place(struct collector *collector, struct watch *watch,
                      const struct stack_sample *sample, uint32_t *reached)
{
    struct frame cut_short[] = {{.kind = FRAME_CUT}, sample->frames[sample->fresh - 1]};
    uint32_t call = 0;

    if (follow(collector, watch, sample, reached))
        return *reached;
    return frames_follow(collector, watch, cut_short, 2, &call) ? call : 0;
}

static bool is_cut(const struct state *state, uint32_t call)
{
    while (state->calls[call].parent)
        call = state->calls[call].parent;
    return state->functions[state->calls[call].function].kind == FUNCTION_KIND__CUT;
}

/* Such an address means nothing once the frame is resolved. */
static bool is_generated(enum frame_kind kind)
{
    return kind == FRAME_NO_FILE || kind == FRAME_JAVA_METHOD;
}

void sample_charge(struct collector *collector, struct watch *watch,
                   const struct stack_sample *sample, uint32_t call)
{
    struct state *state = collector->state;
    uint32_t thread = watch->threads[sample->slot].row;
    struct stored_thread *row = &state->threads[thread];
    const struct frame *innermost = &sample->frames[sample->fresh - 1];
    struct cpu_sample charged = {
        .slot = sample->slot,
        .call = call,
        .address = is_generated(innermost->kind) ? 0 : innermost->address,
        .cpu_ns = sample->cpu_ns,
        .time_ns = sample->time_ns,
        .crash_signal = watch_slot(watch, sample->slot)->crash_signal,
    };

    collector->samples++;
    collector->job_cpu_ns += sample->cpu_ns;
    if (!call || !state_charge(state, thread, call, METRIC_CPU, sample->cpu_ns)) {
        row->dropped_by_collector++;
        return;
    }
    row->samples++;
    row->cut += is_cut(state, call);
    row->stopped_samples += symbolizer_is_stopped(state, call);
    probes_add_sample(collector, watch, &charged);
}
