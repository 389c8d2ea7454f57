/* AMD's devices, through sysfs. The compute driver, KFD, numbers them as ROCm does, and refuses to
 * describe one that a device cgroup hides. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"
#include "sampler/gpu_reader/driver.h"
#include "sampler/gpu_reader/kernel_files.h"

#define FIRST_RENDER_MINOR 128
#define FOLDER_BYTES (PATH_MAX / 2)

/* ROCm takes a little memory on every device that a process can see. */
#define WORKING_MIN_BYTES (32.0 * MIB)

struct device {
    char *folder;
    char *sensors; /* its folder of hwmon, or NULL */
    char memory_name[32];
};

static struct device devices[LIMIT_GPUS];
static char kfd[FOLDER_BYTES];

/* The older chips have no unique id, and are known by their PCI address. */
static void name_device(const char *folder, struct gpu_description *description)
{
    char path[PATH_MAX];
    char id[32];

    if (kernel_file_text(folder, "unique_id", id, sizeof id))
        snprintf(description->uuid, GPU_TEXT_BYTES, "GPU-%s", id);
    else
        snprintf(description->uuid, GPU_TEXT_BYTES, "AMD-%.64s",
                 text_file_name(realpath(folder, path) ?: folder));
    if (!kernel_file_text(folder, "product_name", description->name, GPU_TEXT_BYTES))
        strcpy(description->name, "AMD GPU");
}

/* An MI300 that is divided has all its figures in the folder of its first part. */
static bool is_divided(const char *folder)
{
    char mode[16];

    return kernel_file_text(folder, "current_compute_partition", mode, sizeof mode)
           && strcmp(mode, "SPX") != 0;
}

static void add_device(const char *root, const char *node, uint32_t place, struct gpu_list *list)
{
    double minor = kernel_file_field(node, "properties", "drm_render_minor");
    struct gpu_description *description = &list->devices[list->count];
    struct device *device = &devices[list->count];
    glob_t sensors;

    if (!(minor >= FIRST_RENDER_MINOR)
        || asprintf(&device->folder, "%s/sys/class/drm/renderD%.0f/device", root, minor) < 0)
        return;
    snprintf(device->memory_name, sizeof device->memory_name, "vram_%.0f",
             kernel_file_number(node, "gpu_id"));
    sensors = kernel_files_like(device->folder, "hwmon/hwmon*");
    device->sensors = sensors.gl_pathc > 0 ? strdup(sensors.gl_pathv[0]) : NULL;
    globfree(&sensors);

    name_device(device->folder, description);
    description->memory_mib =
        (uint32_t)fmax(0, kernel_file_number(device->folder, "mem_info_vram_total") / MIB);
    description->place = place;
    description->minor = (uint32_t)minor - FIRST_RENDER_MINOR;
    description->divided = is_divided(device->folder);
    list->count++;
}

static void list_devices(const char *root, struct gpu_list *list)
{
    uint32_t place = 0;

    snprintf(kfd, sizeof kfd, "%s/sys/class/kfd/kfd", root);
    for (unsigned i = 0; list->count < LIMIT_GPUS; i++) {
        char node[PATH_MAX];

        snprintf(node, sizeof node, "%s/topology/nodes/%u", kfd, i);
        if (access(node, F_OK) != 0)
            return;
        /* A CPU has the id 0, and a hidden GPU has none that we may read. */
        if (kernel_file_number(node, "gpu_id") != 0)
            add_device(root, node, place++, list);
    }
}

static bool is_asleep(const struct device *device)
{
    char status[16];

    kernel_file_text(device->folder, "power/runtime_status", status, sizeof status);
    return strcmp(status, "suspended") == 0;
}

/* An MI250's first die tells the whole card's power, and its second tells none. */
static void read_sensors(const char *sensors, float figures[GPU_FIGURES])
{
    double power_uw = kernel_file_number(sensors, "power1_average");

    if (isnan(power_uw))
        power_uw = kernel_file_number(sensors, "power1_input");
    if (power_uw > 0)
        figures[GPU_POWER] = (float)(power_uw / 1e6);
    if (figures[GPU_BUSY] > 0)
        figures[GPU_CLOCK] = (float)(kernel_file_number(sensors, "freq1_input") / 1e6);
}

static void read_figures(struct gpu_reading *reading)
{
    const struct device *device = &devices[reading->device];

    reading->figures[GPU_MEMORY] =
        (float)(kernel_file_number(device->folder, "mem_info_vram_used") / MIB);
    /* Asking one that sleeps would wake it, or be refused. */
    if (is_asleep(device)) {
        reading->figures[GPU_BUSY] = 0;
        return;
    }
    reading->figures[GPU_BUSY] =
        (float)(kernel_file_number(device->folder, "gpu_busy_percent") / 100);
    if (device->sensors)
        read_sensors(device->sensors, reading->figures);
}

/* Before Linux 5.8 a process's folder does not tell on which devices it is. */
static void read_pids(struct gpu_reading *reading)
{
    glob_t processes = kernel_files_like(kfd, "proc/[0-9]*");

    reading->pids_known = processes.gl_pathc == 0;
    for (size_t i = 0; i < processes.gl_pathc && reading->pid_count < GPU_PIDS_MAX; i++) {
        const char *folder = processes.gl_pathv[i];
        double bytes = kernel_file_number(folder, devices[reading->device].memory_name);

        reading->pids_known |= !isnan(bytes);
        if (bytes >= WORKING_MIN_BYTES)
            reading->pids[reading->pid_count++] =
                (uint32_t)strtoul(text_file_name(folder), NULL, 10);
    }
    globfree(&processes);
}

const struct gpu_driver amd_driver = {list_devices, read_figures, read_pids};
