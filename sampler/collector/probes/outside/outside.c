/* Tells how much of each process was sampled from outside, and why. */
#include "common/format/extension.h"
#include "sampler/collector/core/probe.h"

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct state *state = self->collector->state;
    uint64_t *outside_ns = arena_array(arena, profile->n_processes + 1, sizeof *outside_ns);

    if (!outside_ns)
        return false;
    for (uint32_t number = 1; number <= state_count(state, TABLE_THREADS); number++)
        outside_ns[state->threads[number].process] += state->threads[number].outside_ns;
    for (size_t number = 1; number <= profile->n_processes; number++) {
        ProfileProcess *process = profile->processes[number - 1];
        ProfileOutside message = PROFILE_OUTSIDE__INIT;

        message.obstacle = state_process(state, number)->obstacle;
        message.cpu_us = lesser(outside_ns[number] / NS_PER_US, LIMIT_DURATION_US);
        if (process->n_threads > 0 && (message.obstacle || message.cpu_us)
            && extension_add(&process->base, &message.base, arena) < 0)
            return false;
    }
    return true;
}

const struct probe outside_probe = {
    .to_snapshot = describe,
};
