/* The GPUs that Slurm gave the step, and those that its processes are on. A step that has neither
 * starts no reader, and keeps nothing. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/hash.h"
#include "common/format/upload.h"
#include "sampler/collector/probes/gpus/allocation.h"
#include "sampler/collector/probes/gpus/history.h"
#include "sampler/collector/probes/gpus/reader.h"
#include "sampler/collector/probes/resources/resources.h"

/* A step that is over by then is spared the driver's start, which can take seconds. */
#define BRIEF_STEP_NS (300 * NS_PER_MS)

#define LOOKS_PER_AGE 4
#define LOOK_GAP_NS_MAX (60 * NS_PER_S)

/* A process that has just ended may still be on the driver's list. */
#define STRANGER_READINGS 3

/* The inode of the first pid namespace, by whose numbers a driver knows processes. */
#define HOST_PID_NAMESPACE 0xEFFFFFFCULL

enum {
    SUMMARY_TABLE,
    DEVICE_TABLE,
};

struct stored_summary {
    uint32_t allocated;
    char problem[GPU_TEXT_BYTES];
};

struct stored_gpu {
    struct gpu_description description;
    bool allocated;
    bool used; /* by a process of this step */
    bool shared;
    bool pids_known;
    bool occupied;
    uint32_t stranger;          /* the pid of one in the last reading, or 0 */
    uint32_t stranger_readings; /* in a row, that had it */
    struct gpu_history history;
};

struct gpus_record {
    uint64_t rows; /* a bit for each stored_gpu that the process was on */
};

struct gpus_memory {
    bool has_device_open;
    uint64_t looked_ns;
};

struct gpus_node {
    bool wanted;
    bool sharded;      /* Slurm gave it shards, or a share through MPS */
    uint64_t fresh_ns; /* when the step was last found to have more GPUs */
    struct allocation allocation;
    struct gpu_reader reader;
};

static uint64_t key_of(const void *row)
{
    const char *uuid = ((const struct stored_gpu *)row)->description.uuid;

    return hash_bytes(0, uuid, strnlen(uuid, GPU_TEXT_BYTES)) | 1;
}

static struct stored_gpu *gpu_at(const struct active_probe *self, uint32_t row)
{
    return state_row(self->collector->state, self->table + DEVICE_TABLE, row);
}

/* The row of one of the reader's devices; 0 if it has none, or there is no room for one. */
static uint32_t row_of(const struct active_probe *self, unsigned device, bool add)
{
    const struct gpus_node *node = self->node;
    static struct stored_gpu sought;

    sought.description = node->reader.devices[device];
    if (add)
        return state_find_or_add(self->collector->state, self->table + DEVICE_TABLE, &sought);
    return state_find(self->collector->state, self->table + DEVICE_TABLE, &sought);
}

static void want_gpus(const struct active_probe *self)
{
    struct gpus_node *node = self->node;

    node->wanted = true;
    node->fresh_ns = self->collector->now_ns;
}

/* srun hands the script's SLURM_JOB_GPUS on to all nodes, where it means nothing. */
static void note_allocation(const struct active_probe *self, struct watch *watch,
                            const struct buffer *environment)
{
    const struct collector_settings *settings = &self->collector->settings;
    const char *name = settings->step_id < STEP_INTERACTIVE ? "SLURM_STEP_GPUS" : "SLURM_JOB_GPUS";
    const char *places = probe_variable(environment, name);
    const char *visible = probe_variable(environment, "CUDA_VISIBLE_DEVICES")
                              ?: probe_variable(environment, "ROCR_VISIBLE_DEVICES");
    struct gpus_node *node = self->node;
    uint64_t before = node->allocation.places;

    if (!settings->gpus || !settings->in_job || !places)
        return;
    /* A script may have chosen other devices for the programs that it starts. */
    allocation_add(&node->allocation, places, watch->identity.task ? visible : NULL);
    if (node->allocation.places == before)
        return;
    node->sharded |= probe_variable(environment, "SLURM_SHARDS_ON_NODE")
                     || probe_variable(environment, "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE");
    want_gpus(self);
}

/* Many an MPI loads a GPU's runtime, and never opens a device. */
static void look_for_device(const struct active_probe *self, struct watch *watch)
{
    const struct collector *collector = self->collector;
    const struct resources_record *resources =
        probe_record(probe_find(collector, &resources_probe), watch->number);
    struct gpus_memory *memory = probe_memory(self, watch);
    const struct gpus_node *node = self->node;
    uint64_t gap_ns = excess(collector->now_ns, watch->info.start_ns) / LOOKS_PER_AGE;

    if (!resources->gpu_library || !collector->settings.gpus || memory->has_device_open
        || collector->now_ns < memory->looked_ns + lesser(gap_ns, LOOK_GAP_NS_MAX))
        return;
    memory->looked_ns = collector->now_ns;
    memory->has_device_open = procfs_maps_file(watch->loader.process_fd, "/dev/nvidia")
                              || procfs_maps_file(watch->loader.process_fd, "/dev/kfd");
    if (memory->has_device_open && !node->wanted)
        want_gpus(self);
}

static const struct watch *watch_with_pid(const struct collector *collector, uint32_t pid)
{
    for (size_t i = collector->watch_count; i-- > 0;) {
        const struct watch *watch = collector->watches[i];

        if (watch->met && !watch->ended && watch->pid == (pid_t)pid)
            return watch;
    }
    return NULL;
}

/* Of a process that is not this step's. On a device that Slurm gave the job, one of the same user
 * is of another step, and one of root's is the site's monitor. */
static bool is_stranger(const struct collector *collector, uint32_t pid, bool allocated)
{
    char path[32];
    struct stat status;

    snprintf(path, sizeof path, "/proc/%u", pid);
    if (stat(path, &status) < 0)
        return collector->pid_namespace == HOST_PID_NAMESPACE;
    return !allocated || (status.st_uid != getuid() && status.st_uid != 0);
}

static void note_users(const struct active_probe *self, const struct gpu_reading *reading)
{
    for (uint32_t i = 0; i < reading->pid_count; i++) {
        const struct watch *watch = watch_with_pid(self->collector, reading->pids[i]);
        uint32_t row = watch ? row_of(self, reading->device, true) : 0;
        struct gpus_record *record;

        if (!row)
            continue;
        record = probe_record(self, watch->number);
        record->rows |= gpu_bit(row - 1);
        gpu_at(self, row)->used = true;
    }
}

/* The count is of one process, since a farm of brief tasks always has one that has just ended. */
static void note_strangers(const struct collector *collector, const struct gpu_reading *reading,
                           struct stored_gpu *gpu)
{
    uint32_t stranger = 0;

    for (uint32_t i = 0; i < reading->pid_count; i++) {
        uint32_t pid = reading->pids[i];

        if ((!stranger || pid == gpu->stranger) && !watch_with_pid(collector, pid)
            && is_stranger(collector, pid, gpu->allocated))
            stranger = pid;
    }
    gpu->stranger_readings = stranger && stranger == gpu->stranger ? gpu->stranger_readings + 1 : 1;
    gpu->stranger = stranger;
}

static void note_reading(const struct active_probe *self, const struct gpu_reading *reading)
{
    const struct gpus_node *node = self->node;
    struct stored_gpu *gpu;
    uint32_t row;

    note_users(self, reading);
    row = row_of(self, reading->device, false);
    if (!row)
        return;
    gpu = gpu_at(self, row);
    gpu->pids_known |= reading->pids_known;
    gpu->occupied |= reading->pid_count > 0;
    note_strangers(self->collector, reading, gpu);
    gpu->shared |=
        node->sharded || gpu->description.divided || gpu->stranger_readings >= STRANGER_READINGS;
    history_add(&gpu->history, reading);
}

/* The reader's devices that have rows; with `used`, only those that a process was on. */
static gpu_set devices_kept(const struct active_probe *self, bool used)
{
    const struct gpus_node *node = self->node;
    gpu_set devices = 0;

    for (unsigned i = 0; i < node->reader.device_count; i++) {
        uint32_t row = row_of(self, i, false);

        if (row && (!used || gpu_at(self, row)->used))
            devices |= gpu_bit(i);
    }
    return devices;
}

/* Whether a process has a device open, and was seen on none. */
static bool has_unplaced_user(const struct active_probe *self)
{
    for (size_t i = 0; i < self->collector->watch_count; i++) {
        const struct watch *watch = self->collector->watches[i];
        const struct gpus_memory *memory = probe_memory(self, watch);

        if (memory->has_device_open
            && !((const struct gpus_record *)probe_record(self, watch->number))->rows)
            return true;
    }
    return false;
}

static void keep_allocated(const struct active_probe *self)
{
    const struct gpus_node *node = self->node;
    gpu_set allocated = allocation_find(&node->allocation, node->reader.devices,
                                        node->reader.device_count, devices_kept(self, true));

    for (unsigned i = 0; i < node->reader.device_count; i++) {
        uint32_t row = allocated & gpu_bit(i) ? row_of(self, i, true) : 0;

        if (row)
            gpu_at(self, row)->allocated = true;
    }
}

static void ask(const struct active_probe *self)
{
    struct gpus_node *node = self->node;
    bool seeks = has_unplaced_user(self);

    keep_allocated(self);
    /* In a container the driver's pids are not ours, but a lone device can only be the one. */
    if (seeks && node->reader.device_count == 1
        && self->collector->pid_namespace != HOST_PID_NAMESPACE)
        row_of(self, 0, true);
    /* Slurm's numbers say nothing of a job that was given none, and it may take any device. */
    reader_ask(&node->reader,
               (struct gpu_request){devices_kept(self, false),
                                    seeks || !node->allocation.places ? ~0ULL : 0},
               self->collector->now_ns);
}

static void tend(const struct active_probe *self)
{
    struct collector *collector = self->collector;
    struct gpus_node *node = self->node;
    uint64_t cpu_ns = node->reader.cpu_ns;
    struct gpu_reading reading;

    if (!node->wanted)
        return;
    while (reader_take(&node->reader, &reading))
        note_reading(self, &reading);
    collector->state->totals->collector_cpu_ns += node->reader.cpu_ns - cpu_ns;
    if (collector->watch_count == 0 || collector->now_ns < collector->started_ns + BRIEF_STEP_NS)
        return;
    reader_tend(&node->reader, collector->now_ns);
    if (reader_is_due(&node->reader, collector->now_ns, excess(collector->now_ns, node->fresh_ns)))
        ask(self);
}

static const char *find_problem(const struct active_probe *self)
{
    const struct gpus_node *node = self->node;
    const char *problem = reader_problem(&node->reader, self->collector->now_ns);
    unsigned found = 0;

    for (uint32_t row = state_count(self->collector->state, self->table + DEVICE_TABLE); row; row--)
        found += gpu_at(self, row)->allocated;
    if (!problem[0] && node->reader.asked_ns && found < allocation_count(&node->allocation))
        return "Slurm's numbers do not tell which devices are the job's";
    return problem;
}

/* A fresh collector that meets no process leaves what its forerunner knew. */
static void summarize(const struct active_probe *self)
{
    struct state *state = self->collector->state;
    enum state_table table = self->table + SUMMARY_TABLE;
    const struct gpus_node *node = self->node;
    struct stored_summary *summary;

    if (!node->wanted
        || (!state_count(state, table)
            && !state_append(state, table, &(struct stored_summary){0}, 1)))
        return;
    summary = state_row(state, table, 1);
    summary->allocated = (uint32_t)greater(summary->allocated, allocation_count(&node->allocation));
    snprintf(summary->problem, sizeof summary->problem, "%s", find_problem(self));
}

static void after_round(const struct active_probe *self)
{
    tend(self);
    summarize(self);
}

static bool list_processes(const struct active_probe *self, uint32_t row, size_t process_count,
                           ProfileGpus__Device *device, struct arena *arena)
{
    device->processes = arena_array(arena, process_count, sizeof *device->processes);
    for (uint32_t i = 0; device->processes && i < process_count; i++) {
        const struct gpus_record *record = probe_record(self, i + 1);

        if (record->rows & gpu_bit(row - 1))
            device->processes[device->n_processes++] = i;
    }
    return device->processes;
}

static ProfileGpus__Device *describe_device(const struct active_probe *self, uint32_t row,
                                            size_t process_count, struct arena *arena)
{
    ProfileGpus__Device *device = arena_array(arena, 1, sizeof *device);
    struct stored_gpu *gpu = gpu_at(self, row);

    if (!device)
        return NULL;
    profile_gpus__device__init(device);
    device->uuid = gpu->description.uuid;
    device->name = gpu->description.name;
    device->memory_mib = gpu->description.memory_mib;
    device->instance = gpu->description.instance;
    device->allocated = gpu->allocated;
    device->shared = gpu->shared;
    device->processes_known = gpu->pids_known;
    device->occupied = gpu->occupied;
    if (!list_processes(self, row, process_count, device, arena)
        || !history_describe(&gpu->history, self->collector->state->totals->epoch_offset_ns, device,
                             arena))
        return NULL;
    return device;
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct state *state = self->collector->state;
    uint32_t count = state_count(state, self->table + DEVICE_TABLE);
    struct stored_summary *summary = state_row(state, self->table + SUMMARY_TABLE, 1);
    ProfileGpus *gpus;

    if (state_count(state, self->table + SUMMARY_TABLE) == 0)
        return true;
    gpus = profile->gpus = arena_array(arena, 1, sizeof *gpus);
    if (!gpus)
        return false;
    profile_gpus__init(gpus);
    gpus->allocated = summary->allocated;
    gpus->problem = summary->problem;
    gpus->devices = arena_array(arena, count, sizeof(ProfileGpus__Device *));
    for (uint32_t row = 1; gpus->devices && row <= count; row++) {
        ProfileGpus__Device *device = describe_device(self, row, profile->n_processes, arena);

        if (!device)
            return false;
        gpus->devices[gpus->n_devices++] = device;
    }
    return gpus->devices;
}

static void release(const struct active_probe *self)
{
    struct gpus_node *node = self->node;

    reader_stop(&node->reader);
}

const struct probe gpus_probe = {
    .node_bytes = sizeof(struct gpus_node),
    .process_bytes = sizeof(struct gpus_memory),
    .record_bytes = sizeof(struct gpus_record),
    .tables = {[SUMMARY_TABLE] = {sizeof(struct stored_summary), 1, NULL},
               [DEVICE_TABLE] = {sizeof(struct stored_gpu), LIMIT_GPUS, key_of}},
    .on_start = note_allocation,
    .on_poll = look_for_device,
    .after_round = after_round,
    .to_snapshot = describe,
    .release = release,
};
