/* Checks and keeps what one step saw of its node's GPUs. */
#include <string.h>

#include "analysis/sections/gpus/records.h"

static bool slices_are_sound(const ProfileGpus__Device *device)
{
    uint64_t length_us = device->end_us - device->start_us;

    if (device->end_us < device->start_us || length_us > LIMIT_DURATION_US || device->slice_us == 0
        || device->slice_us > LIMIT_DURATION_US
        || (length_us > 0 && device->end_us > LIMIT_TIME_US))
        return false;
    for (size_t i = 0; i < device->n_figures; i++) {
        size_t count = device->figures[i]->n_values;

        if (count != 0 && count != device->n_measured_ms)
            return false;
    }
    return device->n_measured_ms <= LIMIT_GPU_SLICES
           && device->n_measured_ms == (length_us + device->slice_us - 1) / device->slice_us;
}

static bool device_is_sound(const ProfileGpus__Device *device, size_t process_count)
{
    for (size_t i = 0; i < device->n_processes; i++) {
        if (device->processes[i] >= process_count)
            return false;
    }
    return *device->uuid && slices_are_sound(device);
}

/* The devices are the node's, so they are checked once, with its first process. */
bool gpus_are_sound(const ProfileProcess *process, const NodeProfile *profile)
{
    const ProfileGpus *gpus = profile->gpus;

    if (!gpus || process != profile->processes[0])
        return true;
    for (size_t i = 0; i < gpus->n_devices; i++) {
        if (!device_is_sound(gpus->devices[i], profile->n_processes))
            return false;
    }
    return gpus->n_devices <= LIMIT_GPUS && gpus->allocated <= LIMIT_GPUS;
}

static const uint32_t *copy_list(struct arena *arena, const uint32_t *values, size_t count)
{
    uint32_t *copy = arena_array(arena, count, sizeof *copy);

    if (copy && count > 0)
        memcpy(copy, values, count * sizeof *copy);
    return copy;
}

static int keep_slices(struct arena *arena, const ProfileGpus__Device *device,
                       struct gpu_slices *slices)
{
    slices->length_us = device->end_us - device->start_us;
    slices->slice_us = device->slice_us;
    slices->readings = (double)device->readings;
    for (size_t i = 0; i < device->n_figures && i < GPU_FIGURES; i++) {
        const ProfileGpus__Figure *figure = device->figures[i];

        if (figure->n_values == 0)
            continue;
        slices->values[i] = copy_list(arena, figure->values, figure->n_values);
        if (!slices->values[i])
            return -1;
    }
    slices->measured_ms = copy_list(arena, device->measured_ms, device->n_measured_ms);
    return slices->measured_ms ? 0 : -1;
}

static int keep_series(struct analysis *analysis, const Upload *step,
                       const ProfileGpus__Device *device, struct gpu_series *series)
{
    series->seen = (struct gpu_device){
        .node = step->node,
        .uuid = catalog_text(analysis->catalog, device->uuid),
        .name = catalog_text(analysis->catalog, device->name),
        .memory_mib = device->memory_mib ? (double)device->memory_mib : NAN,
        .instance = device->instance,
        .allocated = device->allocated,
        .shared = device->shared,
        .processes_known = device->processes_known,
        .occupied = device->occupied,
        .seen_used = device->n_processes > 0,
    };
    if (device->end_us > device->start_us)
        series->offset_us = (int64_t)(device->start_us - step->start_us);
    return keep_slices(&analysis->arena, device, &series->slices);
}

int gpus_digest(struct analysis *analysis, const struct node_digestion *digestion)
{
    const ProfileGpus *gpus = digestion->profile->gpus;
    struct node_record *node = digestion->node;
    struct step_gpus *step;

    if (!gpus || node->process_count == 0)
        return 0;
    step = arena_array(&analysis->arena, 1, sizeof *step);
    if (!step)
        return -1;
    step->allocated = gpus->allocated;
    step->problem = catalog_text(analysis->catalog, gpus->problem);
    step->series = arena_array(&analysis->arena, gpus->n_devices, sizeof *step->series);
    for (size_t i = 0; i < node->process_count; i++)
        process_gpus_of(&node->processes[i])->step = step;
    for (; step->series && step->count < gpus->n_devices; step->count++) {
        const ProfileGpus__Device *device = gpus->devices[step->count];

        if (keep_series(analysis, &node->upload, device, &step->series[step->count]) < 0)
            return -1;
        for (size_t i = 0; i < device->n_processes; i++)
            process_gpus_of(&node->processes[device->processes[i]])->used |= 1ULL << step->count;
    }
    return step->series ? 0 : -1;
}
