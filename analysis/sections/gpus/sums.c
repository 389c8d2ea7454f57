#include "analysis/sections/gpus/sums.h"

#include <math.h>

#include "analysis/core/stats.h"
#include "common/base/bounds.h"

/* Making a context runs a few kernels. A device that was busy for less than both of these is idle.
 */
#define IDLE_MAX_S 2
#define IDLE_MAX_SHARE 0.005

static double value_in(const struct gpu_slices *slices, enum gpu_figure figure, size_t index)
{
    if (!slices->values[figure] || slices->values[figure][index] == 0)
        return NAN;
    return fmin((slices->values[figure][index] - 1) * gpu_figure_unit(figure),
                gpu_figure_max(figure));
}

static void add_value(struct gpu_sum *sum, enum gpu_figure figure, double value, double weight_s)
{
    if (isnan(value) || !(weight_s > 0))
        return;
    sum->weights_s[figure] += weight_s;
    if (figure == GPU_MEMORY)
        sum->values[figure] = fmax(sum->values[figure], value);
    else
        sum->values[figure] += value * weight_s;
}

static void add_slice(struct gpu_sum *sum, const struct gpu_slices *slices, size_t index,
                      double seconds)
{
    double busy = value_in(slices, GPU_BUSY, index);

    sum->measured_s += seconds;
    sum->readings += slices->readings * seconds / seconds_of(slices->length_us);
    for (enum gpu_figure figure = 0; figure < GPU_FIGURES; figure++)
        add_value(sum, figure, value_in(slices, figure, index),
                  gpu_figure_is_of_busy_time(figure) ? busy * seconds : seconds);
}

void gpu_sum_add(struct gpu_sum *sum, const struct gpu_slices *slices, struct gpu_window *window)
{
    uint64_t from_us = excess(window->from_us, slices->start_us);
    uint64_t to_us = lesser(excess(window->to_us, slices->start_us), slices->length_us);

    if (from_us >= to_us)
        return;
    for (size_t i = from_us / slices->slice_us; i * slices->slice_us < to_us; i++) {
        uint64_t start_us = i * slices->slice_us;
        uint64_t end_us = lesser(start_us + slices->slice_us, slices->length_us);
        uint64_t within_us = lesser(end_us, to_us) - greater(start_us, from_us);
        double share = fmin(1, 1e3 * slices->measured_ms[i] / (double)(end_us - start_us));

        if (!window->whole_slices || within_us == end_us - start_us)
            add_slice(sum, slices, i, share * seconds_of(within_us));
    }
    window->from_us = slices->start_us + to_us;
}

void gpu_sum_join(struct gpu_sum *sum, const struct gpu_sum *other, double factor)
{
    sum->measured_s += factor * other->measured_s;
    sum->readings += factor * other->readings;
    for (enum gpu_figure figure = 0; figure < GPU_FIGURES; figure++)
        add_value(sum, figure, gpu_sum_figure(other, figure), factor * other->weights_s[figure]);
}

double gpu_sum_figure(const struct gpu_sum *sum, enum gpu_figure figure)
{
    if (!(sum->weights_s[figure] > 0))
        return NAN;
    return sum->values[figure] / (figure == GPU_MEMORY ? 1 : sum->weights_s[figure]);
}

double gpu_sum_energy_j(const struct gpu_sum *sum)
{
    return sum->weights_s[GPU_POWER] > 0 ? sum->values[GPU_POWER] : NAN;
}

bool gpu_sum_is_idle(const struct gpu_sum *sum)
{
    return gpu_sum_figure(sum, GPU_BUSY) < IDLE_MAX_SHARE && sum->values[GPU_BUSY] < IDLE_MAX_S;
}

bool gpu_sum_works(const struct gpu_sum *sum)
{
    return sum->weights_s[GPU_BUSY] > 0 && !gpu_sum_is_idle(sum);
}

struct gpu_time gpu_sum_time(const struct gpu_sum *sum, double held_s)
{
    return (struct gpu_time){held_s, sum->values[GPU_BUSY],
                             fmax(0, sum->weights_s[GPU_BUSY] - sum->values[GPU_BUSY])};
}

void gpu_time_add(struct gpu_time *time, struct gpu_time more)
{
    time->held_s += more.held_s;
    time->busy_s += more.busy_s;
    time->idle_s += more.idle_s;
}
