#include "sampler/collector/probes/traffic/ticks.h"

#include <poll.h>

#include "common/base/clock.h"
#include "common/base/limits.h"
#include "sampler/arch/machine.h"

#define MEASURE_MS 2
#define TRIES 8

struct reading {
    uint64_t ticks;
    uint64_t ns;
};

/* Of several tries, the one in which the two clocks were read closest together. */
static struct reading read_both_clocks(void)
{
    struct reading best = {0, 0};
    uint64_t least = UINT64_MAX;

    for (int i = 0; i < TRIES; i++) {
        uint64_t before = machine_ticks();
        uint64_t ns = clock_ns(CLOCK_MONOTONIC);
        uint64_t gap = machine_ticks() - before;

        if (gap <= least) {
            least = gap;
            best = (struct reading){before + gap / 2, ns};
        }
    }
    return best;
}

static double measure_ns_per_tick(void)
{
    struct reading first = read_both_clocks();
    struct reading last;

    do {
        poll(NULL, 0, MEASURE_MS);
        last = read_both_clocks();
    } while (last.ns - first.ns < MEASURE_MS * NS_PER_MS);
    return (double)(last.ns - first.ns) / (double)(last.ticks - first.ticks);
}

uint64_t ticks_to_ns(uint64_t ticks)
{
    static double ns_per_tick;
    const uint64_t most_ns = LIMIT_DURATION_US * NS_PER_US;
    double ns;

    if (ns_per_tick == 0)
        ns_per_tick = measure_ns_per_tick();
    ns = (double)ticks * ns_per_tick;
    return ns < (double)most_ns ? (uint64_t)ns : most_ns;
}
