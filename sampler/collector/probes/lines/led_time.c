#include "sampler/collector/probes/lines/led_time.h"

#include <math.h>

struct led_time *led_times_sum(const struct state *state, const NodeProfile *profile,
                               struct arena *arena)
{
    struct led_time *sums = arena_array(arena, profile->n_processes + 1, sizeof *sums);

    for (uint32_t number = 1; sums && number <= state_count(state, TABLE_TIMES); number++) {
        const struct stored_time *time = &state->times[number];
        uint32_t leader = state_process(state, state->threads[time->thread].process)->leader;

        sums[leader].sampled_ns += (double)time->values[METRIC_CPU];
    }
    for (uint32_t number = 1; sums && number <= state_count(state, TABLE_THREADS); number++) {
        const struct stored_thread *row = &state->threads[number];
        struct led_time *sum = &sums[state_process(state, row->process)->leader];

        for_each_sample(sample, profile->processes[row->process - 1]->threads[row->slot])
            sum->fitted_ns += (double)sample.values[METRIC_CPU] * NS_PER_US;
    }
    return sums;
}

uint64_t led_time_fit(const struct led_time *sum, uint64_t cpu_ns)
{
    double share = fmin((double)cpu_ns / fmax(sum->sampled_ns, 1), 1);

    return (uint64_t)fmin(share * sum->fitted_ns, (double)INT64_MAX);
}
