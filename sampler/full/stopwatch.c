#include "sampler/full/stopwatch.h"

void stopwatch_plan(struct stopwatch *stopwatch)
{
    bool rushing = stopwatch->rush_ends_ns > 0;
    uint64_t now_ns;

    stopwatch->calls += rushing ? EXACT_EVERY : 1;
    if (!stopwatch->clock.read || (!rushing && stopwatch->calls < RUSH_CALLS))
        return;
    now_ns = coarse_clock_ns(&stopwatch->clock);
    if (stopwatch->calls >= RUSH_CALLS) {
        stopwatch->rush_ends_ns = now_ns - stopwatch->counting_ns <= RUSH_NS ? now_ns + RUSH_NS : 0;
        stopwatch->counting_ns = now_ns;
        stopwatch->calls = 0;
    }
    if (now_ns >= stopwatch->rush_ends_ns)
        stopwatch->rush_ends_ns = 0;
    stopwatch->rough_left = stopwatch->rush_ends_ns > 0 ? EXACT_EVERY - 1 : 0;
}
