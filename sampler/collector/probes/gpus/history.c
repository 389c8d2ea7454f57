#include "sampler/collector/probes/gpus/history.h"

#include <math.h>
#include <string.h>

#include "common/base/bounds.h"
#include "common/base/clock.h"

#define FIRST_SLICE_NS (100 * NS_PER_MS)
#define JOININGS_MAX 22 /* by then the slices hold 600 days */

/* After a longer silence, as of a suspended job or a driver that hung, nothing is known of it. */
#define SILENCE_NS_MAX (30 * NS_PER_S)

static uint64_t slice_ns(const struct gpu_history *history)
{
    return FIRST_SLICE_NS << lesser(history->joinings, JOININGS_MAX);
}

static void add_value(struct gpu_slice *slice, enum gpu_figure figure, float value, float weight_s)
{
    float *kept = &slice->values[figure];

    if (!(weight_s > 0))
        return;
    slice->weights_s[figure] += weight_s;
    if (figure == GPU_MEMORY)
        *kept = fmaxf(*kept, value);
    else
        *kept += (value - *kept) * (weight_s / slice->weights_s[figure]);
}

static void join_slices(struct gpu_history *history)
{
    const struct gpu_slice *from = history->slices[history->joinings % 2];
    struct gpu_slice *to = history->slices[(history->joinings + 1) % 2];

    memset(to, 0, sizeof history->slices[0]);
    for (size_t i = 0; i < LIMIT_GPU_SLICES; i++) {
        to[i / 2].measured_s += from[i].measured_s;
        for (enum gpu_figure figure = 0; figure < GPU_FIGURES; figure++)
            add_value(&to[i / 2], figure, from[i].values[figure], from[i].weights_s[figure]);
    }
    history->joinings++;
}

static void add_to_slice(struct gpu_slice *slice, const float figures[GPU_FIGURES], float seconds)
{
    for (enum gpu_figure figure = 0; figure < GPU_FIGURES; figure++) {
        float share = gpu_figure_is_of_busy_time(figure) ? figures[GPU_BUSY] : 1;

        if (figures[figure] >= 0 && figures[figure] <= gpu_figure_max(figure))
            add_value(slice, figure, figures[figure], share * seconds);
    }
    slice->measured_s += seconds;
}

/* A device that has fallen off the bus still gets readings, of nothing. */
static bool tells_anything(const struct gpu_reading *reading)
{
    return !isnan(reading->figures[GPU_BUSY]) || !isnan(reading->figures[GPU_MEMORY]);
}

void history_add(struct gpu_history *history, const struct gpu_reading *reading)
{
    uint64_t from_ns;
    uint64_t to_ns;

    if (!history->end_ns)
        history->start_ns = history->end_ns = reading->at_ns;
    if (reading->at_ns <= history->end_ns)
        return;
    from_ns = history->end_ns - history->start_ns;
    to_ns = reading->at_ns - history->start_ns;
    while (to_ns > LIMIT_GPU_SLICES * slice_ns(history) && history->joinings < JOININGS_MAX)
        join_slices(history);
    history->end_ns = reading->at_ns;
    if (to_ns - from_ns > SILENCE_NS_MAX || !tells_anything(reading))
        return;
    history->readings++;
    for (size_t i = from_ns / slice_ns(history); from_ns < to_ns && i < LIMIT_GPU_SLICES; i++) {
        uint64_t end_ns = lesser((i + 1) * slice_ns(history), to_ns);

        add_to_slice(&history->slices[history->joinings % 2][i], reading->figures,
                     (float)(end_ns - from_ns) / NS_PER_S);
        from_ns = end_ns;
    }
}

/* However little a device did, it does not come out as having done nothing. */
static uint32_t encode(enum gpu_figure figure, float value)
{
    double units = fmin(value, gpu_figure_max(figure)) / gpu_figure_unit(figure);

    return units > 0 ? 1 + (uint32_t)fmax(1, round(units)) : 1;
}

static ProfileGpus__Figure *describe_figure(const struct gpu_slice *slices, size_t count,
                                            enum gpu_figure figure, struct arena *arena)
{
    ProfileGpus__Figure *message = arena_array(arena, 1, sizeof *message);
    uint32_t *values = arena_array(arena, count, sizeof *values);

    if (!message || !values)
        return NULL;
    profile_gpus__figure__init(message);
    message->values = values;
    for (size_t i = 0; i < count; i++) {
        if (slices[i].weights_s[figure] > 0) {
            values[i] = encode(figure, slices[i].values[figure]);
            message->n_values = count;
        }
    }
    return message;
}

bool history_describe(const struct gpu_history *history, uint64_t epoch_offset_ns,
                      ProfileGpus__Device *device, struct arena *arena)
{
    const struct gpu_slice *slices = history->slices[history->joinings % 2];
    uint64_t slice_us = slice_ns(history) / NS_PER_US;
    uint64_t length_us =
        lesser(excess(history->end_ns, history->start_ns) / NS_PER_US, LIMIT_GPU_SLICES * slice_us);
    size_t count = (length_us + slice_us - 1) / slice_us;

    device->start_us = (history->start_ns + epoch_offset_ns) / NS_PER_US;
    device->end_us = device->start_us + length_us;
    device->slice_us = slice_us;
    device->readings = history->readings;
    device->measured_ms = arena_array(arena, count, sizeof *device->measured_ms);
    device->figures = arena_array(arena, GPU_FIGURES, sizeof(ProfileGpus__Figure *));
    if (!device->measured_ms || !device->figures)
        return false;
    for (size_t i = 0; i < count; i++)
        device->measured_ms[device->n_measured_ms++] =
            (uint32_t)lroundf(1000 * slices[i].measured_s);
    for (enum gpu_figure figure = 0; figure < GPU_FIGURES; figure++) {
        device->figures[figure] = describe_figure(slices, count, figure, arena);
        if (!device->figures[figure])
            return false;
    }
    device->n_figures = GPU_FIGURES;
    return true;
}
