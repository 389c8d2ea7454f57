#include "sampler/collector/outside/blocked_samples.h"

#include "common/base/clock.h"

#define WINDOW_NS NS_PER_S

/* Sightings explain up to twice their weight and this much more, and as much again waits for the
 * next window. The rest stays at no known place: a virtual machine's stolen time also shows as
 * blocked, and must not land on some later wait. */
#define LEEWAY_NS ((int64_t)(100 * NS_PER_MS))

static void add_weight(struct sightings *sightings, uint32_t call, uint64_t weight_ns)
{
    unsigned i = 0;

    while (i < sightings->count && sightings->calls[i] != call)
        i++;
    if (!call || i == SIGHTED_CALLS_MAX)
        return;
    if (i == sightings->count) {
        sightings->calls[sightings->count++] = call;
        sightings->weights_ns[i] = 0;
    }
    sightings->weights_ns[i] += weight_ns + 1;
}

void sightings_add(struct sightings *sightings, uint32_t call_before, uint32_t call,
                   uint64_t gap_ns)
{
    add_weight(sightings, call_before, gap_ns / 2);
    add_weight(sightings, call, gap_ns / 2);
    sightings->window_ns += gap_ns;
}

bool sightings_are_due(const struct sightings *sightings)
{
    return sightings->window_ns >= WINDOW_NS || sightings->count + 2 > SIGHTED_CALLS_MAX;
}

void sightings_settle(struct sightings *sightings, struct state *state, uint32_t thread,
                      int64_t blocked_ns)
{
    int64_t open_ns = blocked_ns - sightings->settled_ns;
    int64_t weight_ns = 0;

    for (unsigned i = 0; i < sightings->count; i++)
        weight_ns += (int64_t)sightings->weights_ns[i];
    if (open_ns > 2 * weight_ns + LEEWAY_NS)
        open_ns = 2 * weight_ns + LEEWAY_NS;
    for (unsigned i = 0; open_ns > 0 && i < sightings->count; i++) {
        struct time_row row = {.thread = thread, .call = sightings->calls[i]};
        uint32_t time = state_find_or_add(state, TABLE_TIMES, &row);
        double share = (double)sightings->weights_ns[i] / (double)weight_ns;

        if (time)
            state->times[time].blocked_ns += (uint64_t)(share * (double)open_ns);
    }
    if (open_ns > 0 && weight_ns > 0)
        sightings->settled_ns += open_ns;
    if (sightings->settled_ns < blocked_ns - LEEWAY_NS)
        sightings->settled_ns = blocked_ns - LEEWAY_NS;
    sightings->count = 0;
    sightings->window_ns = 0;
}
