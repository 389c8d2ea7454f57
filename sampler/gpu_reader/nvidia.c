/* NVIDIA's devices, through NVML. Under a device cgroup it lists only those that we may use, and
 * numbers them anew, so its indexes say nothing of Slurm's. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/base/clock.h"
#include "sampler/gpu_reader/driver.h"
#include "sampler/gpu_reader/kernel_files.h"
#include "sampler/gpu_reader/nvml_calls.h"

/* Whether the library has that call, and it succeeds. */
#define ASK(call, ...) (nvml.call && nvml.call(__VA_ARGS__) == 0)

struct device {
    void *handle;
    void *parent; /* of an instance of MIG; else NULL */
    unsigned instance_id;

    unsigned long long energy_mj;
    uint64_t energy_ns; /* when that was read; 0 for never */

    bool has_gpm;
    bool has_sample;
    void *samples[2]; /* the last one, and room for the next */
};

static struct nvml_calls nvml;
static struct device devices[LIMIT_GPUS];

/* The driver has a folder for each GPU, whatever the cgroup, named by its PCI address. Slurm's
 * AutoDetect numbers them in that order, and so does CUDA if they are alike. */
static uint32_t find_place(const char *root, unsigned minor)
{
    glob_t folders = kernel_files_like(root, "proc/driver/nvidia/gpus/*");
    uint32_t found = GPU_NO_NUMBER;
    uint32_t place = 0;

    for (size_t i = 0; i < folders.gl_pathc && found == GPU_NO_NUMBER; i++) {
        char text[2048];

        kernel_file_text(folders.gl_pathv[i], "information", text, sizeof text);
        if (strstr(text, "Excluded:\t Yes") || strstr(text, "Blacklisted:\t Yes"))
            continue;
        if (kernel_text_field(text, "Device Minor:") == minor)
            found = place;
        place++;
    }
    globfree(&folders);
    return found;
}

static bool read_memory(void *handle, double *used_mib, double *total_mib)
{
    struct nvidia_memory_v2 newer = {.version = NVIDIA_MEMORY_VERSION};
    struct nvidia_memory memory;

    if (ASK(memory_v2, handle, &newer))
        memory = (struct nvidia_memory){.total = newer.total, .used = newer.used};
    else if (!ASK(memory, handle, &memory))
        return false;
    *used_mib = (double)memory.used / MIB;
    *total_mib = (double)memory.total / MIB;
    return true;
}

/* Returns its description, or NULL if it was not added. */
static struct gpu_description *add_device(struct gpu_list *list, struct device device)
{
    struct nvidia_gpm_support gpm = {.version = NVIDIA_GPM_VERSION};
    struct gpu_description description = {.place = GPU_NO_NUMBER, .minor = GPU_NO_NUMBER};
    double used_mib;
    double total_mib;

    if (list->count == LIMIT_GPUS || !ASK(uuid, device.handle, description.uuid, GPU_TEXT_BYTES))
        return NULL;
    if (!ASK(name, device.handle, description.name, GPU_TEXT_BYTES))
        strcpy(description.name, "NVIDIA GPU");
    if (read_memory(device.handle, &used_mib, &total_mib))
        description.memory_mib = (uint32_t)total_mib;
    description.instance = device.parent;
    device.has_gpm = ASK(gpm_support, device.parent ?: device.handle, &gpm) && gpm.supported
                     && ASK(gpm_allocate, &device.samples[0])
                     && ASK(gpm_allocate, &device.samples[1]);
    devices[list->count] = device;
    list->devices[list->count] = description;
    return &list->devices[list->count++];
}

static void add_instances(struct gpu_list *list, void *parent)
{
    unsigned count;

    if (!ASK(instances, parent, &count))
        return;
    for (unsigned i = 0; i < count; i++) {
        struct device device = {.parent = parent};

        if (ASK(instance, parent, i, &device.handle)
            && ASK(instance_id, device.handle, &device.instance_id))
            add_device(list, device);
    }
}

static void add_gpu(const char *root, struct gpu_list *list, void *handle)
{
    struct gpu_description *description;
    unsigned mode;
    unsigned next_mode;
    unsigned minor;

    if (ASK(mig_mode, handle, &mode, &next_mode) && mode == NVIDIA_MIG_IS_ON) {
        add_instances(list, handle);
        return;
    }
    description = add_device(list, (struct device){.handle = handle});
    if (description && ASK(minor, handle, &minor)) {
        description->minor = minor;
        description->place = find_place(root, minor);
    }
}

static void list_devices(const char *root, struct gpu_list *list)
{
    unsigned count = 0;
    int status;

    if (!nvml_calls_load(&nvml))
        return;
    status = nvml.init();
    if (status != 0) {
        snprintf(list->error, sizeof list->error, "NVML failed (%s)", nvml.error_text(status));
        return;
    }
    if (!ASK(count, &count))
        count = 0;
    for (unsigned i = 0; i < count; i++) {
        void *handle;

        if (ASK(device, i, &handle))
            add_gpu(root, list, handle);
    }
    if (list->count == 0)
        strcpy(list->error, "NVML shows no device");
}

static float share_in(const struct nvidia_gpm_metric *metric)
{
    return metric->status == 0 ? (float)(metric->pct / 100) : NAN;
}

/* Hopper and later count all the time, so these figures cover all since the last reading. */
static void read_gpm(struct device *device, float figures[GPU_FIGURES])
{
    static struct nvidia_gpm_query query;
    bool had_sample = device->has_sample;

    query.earlier = device->samples[0];
    query.later = device->samples[1];
    device->samples[0] = query.later;
    device->samples[1] = query.earlier;
    if (device->parent)
        device->has_sample =
            ASK(gpm_instance_sample, device->parent, device->instance_id, query.later);
    else
        device->has_sample = ASK(gpm_sample, device->handle, query.later);

    query.version = NVIDIA_GPM_VERSION;
    query.count = 3;
    query.metrics[0].id = NVIDIA_GPM_BUSY;
    query.metrics[1].id = NVIDIA_GPM_SM;
    query.metrics[2].id = NVIDIA_GPM_TENSOR;
    if (!had_sample || !device->has_sample || !ASK(gpm_metrics, &query))
        return;
    if (device->parent)
        figures[GPU_BUSY] = share_in(&query.metrics[0]);
    figures[GPU_SM] = share_in(&query.metrics[1]);
    figures[GPU_TENSOR] = share_in(&query.metrics[2]);
}

/* The counter misses nothing between two readings. It begins anew when the driver is reloaded. */
static float read_power_w(struct device *device, uint64_t now_ns)
{
    unsigned long long before_mj = device->energy_mj;
    uint64_t before_ns = device->energy_ns;
    unsigned power_mw;

    device->energy_ns = ASK(energy_mj, device->handle, &device->energy_mj) ? now_ns : 0;
    if (before_ns && device->energy_ns > before_ns && device->energy_mj >= before_mj)
        return (float)((double)(device->energy_mj - before_mj) * 1e6
                       / (double)(now_ns - before_ns));
    return ASK(power_mw, device->handle, &power_mw) ? (float)power_mw / 1000 : NAN;
}

static void read_clock(void *handle, float figures[GPU_FIGURES])
{
    unsigned long long reasons;
    unsigned clock_mhz;

    if (ASK(clock_mhz, handle, NVIDIA_SM_CLOCK, &clock_mhz))
        figures[GPU_CLOCK] = (float)clock_mhz;
    if (ASK(reasons, handle, &reasons) || ASK(old_reasons, handle, &reasons))
        figures[GPU_SLOWED] = reasons & NVIDIA_SLOWED ? 1 : 0;
}

static void read_figures(struct gpu_reading *reading)
{
    struct device *device = &devices[reading->device];
    struct nvidia_utilization utilization;
    double used_mib;
    double total_mib;

    if (read_memory(device->handle, &used_mib, &total_mib))
        reading->figures[GPU_MEMORY] = (float)used_mib;
    if (device->has_gpm)
        read_gpm(device, reading->figures);
    /* Power and clock are the whole GPU's, which other jobs have instances of. */
    if (device->parent)
        return;
    if (ASK(utilization, device->handle, &utilization))
        reading->figures[GPU_BUSY] = (float)utilization.kernels_pct / 100;
    reading->figures[GPU_POWER] = read_power_w(device, reading->at_ns);
    if (reading->figures[GPU_BUSY] > 0)
        read_clock(device->handle, reading->figures);
}

static void add_pids(struct gpu_reading *reading, const struct nvidia_process *processes,
                     unsigned count)
{
    for (unsigned i = 0; i < count && reading->pid_count < GPU_PIDS_MAX; i++)
        reading->pids[reading->pid_count++] = processes[i].pid;
}

static void read_pids(struct gpu_reading *reading)
{
    struct nvidia_process processes[GPU_PIDS_MAX];
    void *handle = devices[reading->device].handle;
    unsigned count = GPU_PIDS_MAX;

    reading->pids_known = ASK(processes, handle, &count, processes);
    if (!reading->pids_known || count == 0)
        return;
    add_pids(reading, processes, count);
    /* Under MPS the first list may have only its server. */
    count = GPU_PIDS_MAX;
    if (ASK(mps_processes, handle, &count, processes))
        add_pids(reading, processes, count);
}

const struct gpu_driver nvidia_driver = {list_devices, read_figures, read_pids};
