#include "sampler/collector/core/discovery.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/files.h"
#include "sampler/collector/core/ancestry.h"
#include "sampler/collector/core/description.h"

/* Most programs have their sampler within a millisecond or two. One is posted that has none after
 * this long, on a CPU or by the clock. */
#define PATIENCE_NS (15 * NS_PER_MS)

#define START_ERROR_NS (10 * NS_PER_MS)

/* In a calm step, the walks take no more than this part of a core or of the job's CPU time. */
#define WALK_COST_RATIO 2000

struct known_process {
    pid_t pid;
    int fd;
    uint64_t pid_namespace; /* these two as it sees itself */
    uint32_t inner_pid;
    Launcher launcher; /* these two of its last program that had a rank */
    uint32_t rank;

    /* While it has no watch. */
    uint64_t program;  /* as at the last look */
    uint64_t since_ns; /* when that program began, as far as we can tell */
    uint64_t seen_ns;
    uint64_t cpu_ns;
    bool has_sampler; /* whose watch has ended, as when the program exits slowly */
};

struct discovery {
    VECTOR(struct known_process) known;
    struct map by_pid; /* to a place in `known`, plus one */
    size_t notes_seen;
    int load_fd;
    uint64_t last_pid; /* the last that the node had given out at our last walk */
    uint64_t walked_ns;
    uint64_t walk_cost_ns;
    uint64_t job_cpu_ns;
};

struct discovery *discovery_create(void)
{
    struct discovery *discovery = calloc(1, sizeof *discovery);

    if (discovery)
        discovery->load_fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
    return discovery;
}

void discovery_destroy(struct discovery *discovery)
{
    if (!discovery)
        return;
    for (size_t i = 0; i < discovery->known.count; i++)
        close(discovery->known.items[i].fd);
    vector_release(&discovery->known);
    map_release(&discovery->by_pid);
    close_if_open(discovery->load_fd);
    free(discovery);
}

static void meet(const struct collector *collector, pid_t pid)
{
    struct discovery *discovery = collector->discovery;
    struct known_process process = {.pid = pid, .inner_pid = (uint32_t)pid};

    if (map_get(&discovery->by_pid, (uint64_t)pid))
        return;
    process.fd = procfs_open(pid);
    if (process.fd < 0)
        return;
    process.pid_namespace = procfs_pid_namespace(process.fd) ?: collector->pid_namespace;
    if (process.pid_namespace != collector->pid_namespace)
        process.inner_pid = procfs_inner_id(process.fd);
    if (vector_push(&discovery->known, process) < 0)
        close(process.fd);
    else
        map_put(&discovery->by_pid, (uint64_t)pid, (uint32_t)discovery->known.count);
}

static bool task_has_ended(const struct collector *collector, size_t start_note)
{
    const struct task_note *notes = collector->task_notes.items;

    for (size_t i = start_note + 1; i < collector->task_notes.count; i++) {
        if (notes[i].pid == notes[start_note].pid)
            return true;
    }
    return false;
}

static void meet_tasks(const struct collector *collector)
{
    size_t *seen = &collector->discovery->notes_seen;

    for (; *seen < collector->task_notes.count; ++*seen) {
        const struct task_note *note = &collector->task_notes.items[*seen];

        if (note->wait_status == TASK_STARTED && !task_has_ended(collector, *seen))
            meet(collector, (pid_t)note->pid);
    }
}

static void forget_ended(struct discovery *discovery)
{
    size_t kept = 0;

    map_release(&discovery->by_pid);
    for (size_t i = 0; i < discovery->known.count; i++) {
        struct known_process process = discovery->known.items[i];

        if (procfs_thread_count(process.fd) == 0) {
            close(process.fd);
            continue;
        }
        discovery->known.items[kept++] = process;
        map_put(&discovery->by_pid, (uint64_t)process.pid, (uint32_t)kept);
    }
    discovery->known.count = kept;
}

/* No process can have begun on the node unless that has moved on. */
static uint64_t read_last_pid(const struct discovery *discovery)
{
    char text[128];
    const char *field =
        procfs_reread(discovery->load_fd, text, sizeof text) ? strrchr(text, ' ') : NULL;

    return field ? strtoull(field, NULL, 10) : 0;
}

static bool walk_is_due(const struct collector *collector, uint64_t last_pid)
{
    const struct discovery *discovery = collector->discovery;
    uint64_t earned_ns = greater(collector->now_ns - discovery->walked_ns,
                                 collector->job_cpu_ns - discovery->job_cpu_ns);

    if (last_pid && last_pid == discovery->last_pid
        && discovery->notes_seen == collector->task_notes.count)
        return false;
    return collector->now_ns - collector->last_arrival_ns < CALM_AFTER_NS
           || discovery->walk_cost_ns * WALK_COST_RATIO <= earned_ns;
}

static struct watch *watch_of(const struct collector *collector, const struct map *watches,
                              const struct known_process *process)
{
    uint32_t place = map_get(watches, ancestry_key(process->pid_namespace, process->inner_pid));

    return place && !collector->watches[place - 1]->ended ? collector->watches[place - 1] : NULL;
}

/* A watched process is a root too, since it may have left the tree before any walk. */
static void walk_tree(const struct collector *collector, const struct map *watches)
{
    struct discovery *discovery = collector->discovery;
    uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    pid_list children = {0};

    forget_ended(discovery);
    meet_tasks(collector);
    for (size_t i = 0; i < collector->watch_count; i++) {
        if (collector->watches[i]->remote && !collector->watches[i]->ended)
            meet(collector, collector->watches[i]->pid);
    }
    for (size_t i = 0; i < discovery->known.count; i++) {
        const struct known_process *process = &discovery->known.items[i];
        struct watch *watch = watch_of(collector, watches, process);

        children.count = 0;
        procfs_list_children(process->fd, process->pid, &children);
        if (children.count > 0 && watch)
            watch->has_children = true;
        for (size_t k = 0; k < children.count; k++)
            meet(collector, children.items[k]);
    }
    vector_release(&children);
    discovery->walked_ns = collector->now_ns;
    discovery->job_cpu_ns = collector->job_cpu_ns;
    discovery->walk_cost_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
}

static void name_parent(const struct collector *collector, const struct map *watches,
                        const struct process_stat *stat, struct process_info *info)
{
    const struct discovery *discovery = collector->discovery;
    uint32_t place = map_get(&discovery->by_pid, stat->parent);
    const struct known_process *parent = place ? &discovery->known.items[place - 1] : NULL;
    const struct watch *watch = parent ? watch_of(collector, watches, parent) : NULL;

    if (info->pid_namespace == collector->pid_namespace)
        info->parent_pid = stat->parent;
    else if (parent && parent->pid_namespace == info->pid_namespace)
        info->parent_pid = parent->inner_pid;
    if (stat->is_fork && watch)
        info->forked_from_id = watch->info.id;
}

/* A container's runtime cleans its own environment too, and may start pids of its own, so no watch
 * leads from the program to srun's task. */
static uint32_t find_slurm_rank(const struct discovery *discovery,
                                const struct known_process *process)
{
    while (process->launcher == LAUNCHER__NONE) {
        uint32_t place = map_get(&discovery->by_pid, procfs_parent((uint32_t)process->pid));

        if (!place)
            break;
        process = &discovery->known.items[place - 1];
    }
    return process->launcher == LAUNCHER__SLURM ? process->rank : PROCESS_INFO_NO_NUMBER;
}

static bool post(const struct collector *collector, const struct map *watches,
                 const struct known_process *process, const struct process_stat *stat)
{
    char path[PROCESS_INFO_PATH_BYTES];
    struct process_info info;
    struct process_stat after;

    description_read(collector, process->fd, &info);
    if (!process_stat_read(process->fd, "stat", &after) || after.program != stat->program)
        return false;
    info.pid = process->inner_pid;
    info.pid_namespace = process->pid_namespace;
    info.start_ns = process->since_ns;
    info.id = collector->now_ns ^ (uint64_t)process->pid << 42;
    info.program_mark = stat->program;
    info.user_us_before = stat->user_us;
    info.system_us_before = stat->system_us;
    name_parent(collector, watches, stat, &info);
    if (info.variables[VARIABLE_SLURM_RANK] == PROCESS_INFO_NO_NUMBER
        && collector->settings.step_tasks > 0)
        info.variables[VARIABLE_SLURM_RANK] = find_slurm_rank(collector->discovery, process);
    return info.executable[0] && process_info_post(&info, collector->settings.segments, path);
}

/* A fork makes its own file at its first sample, and a task is a fork until its exec. */
static bool has_waited_enough(const struct collector *collector,
                              const struct known_process *process, const struct process_stat *stat,
                              bool is_new_program)
{
    const struct collector_settings *settings = &collector->settings;

    if (stat->is_fork)
        return map_get(&collector->discovery->by_pid, stat->parent)
               && process->cpu_ns
                      >= PATIENCE_NS
                             + (settings->outside_alone ? 0 : 3 * NS_PER_S / settings->rate_hz);
    return settings->outside_alone || process->cpu_ns >= PATIENCE_NS
           || (!is_new_program && collector->now_ns - process->since_ns >= PATIENCE_NS);
}

/* Linux tells a start only to a clock tick. A parent must still come before its children, which
 * take their launch from it. */
static uint64_t find_start(const struct collector *collector, const struct known_process *process,
                           const struct process_stat *stat)
{
    const struct discovery *discovery = collector->discovery;
    uint32_t place = map_get(&discovery->by_pid, stat->parent);
    uint64_t parents_ns = place ? discovery->known.items[place - 1].since_ns : 0;
    uint64_t start_ns = lesser(greater(stat->start_ns, process->seen_ns), collector->now_ns);

    if (parents_ns >= start_ns && parents_ns - start_ns <= START_ERROR_NS)
        return parents_ns + 1;
    return start_ns;
}

/* A look that decides nothing leaves `cpu_ns` at 0, so that the next one is not skipped. */
static bool consider(const struct collector *collector, const struct map *watches,
                     struct known_process *process)
{
    uint64_t cpu_ns = procfs_cpu_ns(process->pid);
    struct process_stat stat;
    bool is_new_program;

    if (cpu_ns == process->cpu_ns || !process_stat_read(process->fd, "stat", &stat) || stat.ending
        || stat.in_exec)
        return false;
    is_new_program = !process->since_ns || stat.program != process->program;
    if (is_new_program) {
        process->since_ns = find_start(collector, process, &stat);
        process->program = stat.program;
        process->has_sampler = false;
    }
    process->cpu_ns = cpu_ns;
    if (!has_waited_enough(collector, process, &stat, is_new_program)) {
        process->cpu_ns = stat.is_fork ? cpu_ns : 0;
        return false;
    }
    if (!process->has_sampler && !collector->settings.outside_alone)
        process->has_sampler = procfs_maps_file(process->fd, collector->settings.segments);
    return !process->has_sampler && post(collector, watches, process, &stat);
}

static bool post_unwatched(const struct collector *collector, const struct map *watches)
{
    struct discovery *discovery = collector->discovery;
    bool posted = false;

    for (size_t i = 0; i < discovery->known.count; i++) {
        struct known_process *process = &discovery->known.items[i];
        const struct watch *watch = watch_of(collector, watches, process);

        if (watch && watch->identity.launcher != LAUNCHER__NONE) {
            process->launcher = watch->identity.launcher;
            process->rank = watch->identity.rank;
        }
        if (watch)
            process->since_ns = 0;
        else
            posted |= consider(collector, watches, process);
        process->seen_ns = collector->now_ns;
    }
    return posted;
}

bool discovery_post_unwatched(struct collector *collector)
{
    uint64_t last_pid = read_last_pid(collector->discovery);
    struct map watches = {0};
    bool posted;

    collector->now_ns = clock_ns(CLOCK_MONOTONIC);
    for (size_t i = 0; i < collector->watch_count; i++) {
        const struct process_info *info = &collector->watches[i]->info;

        map_put(&watches, ancestry_key(info->pid_namespace, info->pid), (uint32_t)i + 1);
    }
    if (walk_is_due(collector, last_pid)) {
        collector->discovery->last_pid = last_pid;
        walk_tree(collector, &watches);
    }
    posted = post_unwatched(collector, &watches);
    map_release(&watches);
    return posted;
}
