#include "tests/support/simulated_gpus.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/bounds.h"
#include "common/base/limits.h"

#define USERS_MAX 256

static void *room(struct simulated *sim, size_t count, size_t size)
{
    void *items = arena_array(&sim->arena, count, size);

    if (!items)
        abort();
    return items;
}

static void set_times(struct simulated *sim, ProfileGpus__Device *device)
{
    uint64_t end_us = sim->upload.end_us;

    for (size_t i = 0; i < sim->profile.n_processes; i++)
        end_us = greater(end_us, sim->profile.processes[i]->end_us);
    device->start_us = sim->upload.start_us;
    device->slice_us = (end_us - device->start_us) / SIMULATED_GPU_SLICES;
    device->end_us = device->start_us + SIMULATED_GPU_SLICES * device->slice_us;
    device->readings = (device->end_us - device->start_us) / 1000000;
    device->measured_ms = room(sim, SIMULATED_GPU_SLICES, sizeof *device->measured_ms);
    while (device->n_measured_ms < SIMULATED_GPU_SLICES)
        device->measured_ms[device->n_measured_ms++] = (uint32_t)(device->slice_us / 1000);
}

ProfileGpus__Device *simulated_gpu(struct simulated *sim, const char *uuid, double busy)
{
    ProfileGpus__Device *device = room(sim, 1, sizeof *device);
    ProfileGpus *gpus = sim->profile.gpus;

    if (!gpus) {
        gpus = sim->profile.gpus = room(sim, 1, sizeof *gpus);
        profile_gpus__init(gpus);
        gpus->devices = room(sim, LIMIT_GPUS, sizeof(ProfileGpus__Device *));
    }
    gpus->devices[gpus->n_devices++] = device;
    gpus->allocated++;

    profile_gpus__device__init(device);
    device->uuid = (char *)uuid;
    device->name = "Simulated GPU";
    device->memory_mib = 80 * KIB;
    device->allocated = device->processes_known = true;
    set_times(sim, device);
    device->figures = room(sim, GPU_FIGURES, sizeof(ProfileGpus__Figure *));
    for (; device->n_figures < GPU_FIGURES; device->n_figures++) {
        device->figures[device->n_figures] = room(sim, 1, sizeof(ProfileGpus__Figure));
        profile_gpus__figure__init(device->figures[device->n_figures]);
    }
    simulated_gpu_figure(sim, device, GPU_BUSY, 0, busy);
    simulated_gpu_figure(sim, device, GPU_POWER, 0, 300);
    simulated_gpu_figure(sim, device, GPU_CLOCK, 0, 1400);
    simulated_gpu_figure(sim, device, GPU_MEMORY, 0, 60 * KIB);
    return device;
}

void simulated_gpu_figure(struct simulated *sim, ProfileGpus__Device *device,
                          enum gpu_figure figure, size_t first, double value)
{
    ProfileGpus__Figure *list = device->figures[figure];

    if (!list->values)
        list->values = room(sim, SIMULATED_GPU_SLICES, sizeof *list->values);
    list->n_values = isnan(value) ? 0 : SIMULATED_GPU_SLICES;
    for (size_t i = first; i < list->n_values; i++)
        list->values[i] = 1 + (uint32_t)lround(value / gpu_figure_unit(figure));
}

void simulated_gpu_user(struct simulated *sim, ProfileGpus__Device *device, uint32_t process)
{
    if (!device->processes)
        device->processes = room(sim, USERS_MAX, sizeof *device->processes);
    if (device->n_processes == USERS_MAX)
        abort();
    device->processes[device->n_processes++] = process;
    device->occupied = true;
    sim->profile.processes[process]->gpu_library = "/usr/lib/libcuda.so.1";
}
