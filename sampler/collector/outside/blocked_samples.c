#include "sampler/collector/outside/blocked_samples.h"

#include "common/base/clock.h"

#define WINDOW_NS NS_PER_S

/* Blocked samples explain up to twice their weight and this much more, and as much again waits for
 * the next window. The rest stays at no known place: a virtual machine's stolen time also shows as
 * blocked, and must not land on some later wait. */
#define LEEWAY_NS ((int64_t)(100 * NS_PER_MS))

static void add_weight(struct blocked_samples *samples, uint32_t call, uint64_t weight_ns)
{
    unsigned i = 0;

    while (i < samples->count && samples->calls[i] != call)
        i++;
    if (!call || i == BLOCKED_CALLS_MAX)
        return;
    if (i == samples->count) {
        samples->calls[samples->count++] = call;
        samples->weights_ns[i] = 0;
    }
    samples->weights_ns[i] += weight_ns + 1;
}

void blocked_samples_add(struct blocked_samples *samples, uint32_t call_before, uint32_t call,
                         uint64_t gap_ns)
{
    add_weight(samples, call_before, gap_ns / 2);
    add_weight(samples, call, gap_ns / 2);
    samples->window_ns += gap_ns;
}

bool blocked_samples_are_due(const struct blocked_samples *samples)
{
    return samples->window_ns >= WINDOW_NS || samples->count + 2 > BLOCKED_CALLS_MAX;
}

void blocked_samples_settle(struct blocked_samples *samples, struct state *state, uint32_t thread,
                            int64_t blocked_ns)
{
    int64_t open_ns = blocked_ns - samples->settled_ns;
    int64_t weight_ns = 0;

    for (unsigned i = 0; i < samples->count; i++)
        weight_ns += (int64_t)samples->weights_ns[i];
    if (open_ns > 2 * weight_ns + LEEWAY_NS)
        open_ns = 2 * weight_ns + LEEWAY_NS;
    for (unsigned i = 0; open_ns > 0 && i < samples->count; i++) {
        double share = (double)samples->weights_ns[i] / (double)weight_ns;

        state_charge(state, thread, samples->calls[i], METRIC_BLOCKED,
                     (uint64_t)(share * (double)open_ns));
    }
    if (open_ns > 0 && weight_ns > 0)
        samples->settled_ns += open_ns;
    if (samples->settled_ns < blocked_ns - LEEWAY_NS)
        samples->settled_ns = blocked_ns - LEEWAY_NS;
    samples->count = 0;
    samples->window_ns = 0;
}
