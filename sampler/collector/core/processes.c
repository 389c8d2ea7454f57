#include "sampler/collector/core/processes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/inject/inspect.h"
#include "sampler/collector/core/adoption.h"
#include "sampler/collector/core/ancestry.h"
#include "sampler/collector/core/ending.h"
#include "sampler/collector/core/leader.h"
#include "sampler/collector/core/probes.h"
#include "sampler/collector/core/rings.h"
#include "sampler/collector/core/startup.h"
#include "sampler/collector/core/threads.h"
#include "sampler/collector/core/unslotted.h"
#include "sampler/collector/outside/remote.h"
#include "sampler/collector/sources/interpreted.h"

/* Below both, a process is left to brief.h. The bounds double as rows run out, so that a script of
 * countless commands still leaves room for the program that matters. */
#define BRIEF_WALL_NS (150 * NS_PER_MS)
#define BRIEF_CPU_NS (40 * NS_PER_MS)
#define ROWS_PER_DOUBLING 1500

#define NEEDED_ANCESTORS_MAX 4
#define UNREADY_S_MAX 5
#define POLL_GAP_NS NS_PER_S
#define POLL_OFTEN_NS (5 * NS_PER_S)

static bool read_process_info(int fd, struct process_info *info, uint64_t now_ns)
{
    uint64_t magic = 0;

    /* The magic is written last, so it is read first. */
    if (pread(fd, &magic, sizeof magic, 0) != sizeof magic || magic != PROCESS_INFO_MAGIC
        || pread(fd, info, sizeof *info, 0) != sizeof *info)
        return false;
    info->pmix_namespace[sizeof info->pmix_namespace - 1] = '\0';
    info->executable[sizeof info->executable - 1] = '\0';
    info->command[sizeof info->command - 1] = '\0';
    info->obstacle = info->obstacle < OBSTACLES ? info->obstacle : OBSTACLE_UNEXPLAINED;
    /* A process in a time namespace has another clock. */
    if (info->start_ns > now_ns || now_ns - info->start_ns > LIMIT_DURATION_US * NS_PER_US / 2)
        info->start_ns = now_ns;
    return true;
}

static bool map_segment(struct watch *watch, const struct stat *status)
{
    void *mapping = MAP_FAILED;

    if ((size_t)status->st_size >= segment_size(1))
        mapping = mmap(NULL, segment_size(1), PROT_READ | PROT_WRITE, MAP_SHARED, watch->fd, 0);
    watch->header = mapping == MAP_FAILED ? NULL : mapping;
    watch->slots = watch->header != NULL;
    return watch->header != NULL;
}

/* A program's umask may have left even its owner no access. */
static int open_file(int folder_fd, const char *name)
{
    const int flags = O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    int fd = openat(folder_fd, name, flags);

    if (fd < 0 && errno == EACCES && fchmodat(folder_fd, name, 0600, 0) == 0)
        fd = openat(folder_fd, name, flags);
    return fd;
}

enum watch_outcome watch_open(struct collector *collector, const char *name, struct watch **opened)
{
    struct watch *watch = calloc(1, sizeof *watch + collector->probe_memory_bytes);
    enum watch_outcome outcome = WATCH_USELESS;
    struct stat status;

    if (!watch)
        return WATCH_NOT_READY;
    watch->loader.process_fd = -1;
    watch->fd = open_file(dirfd(collector->folder), name);
    if (watch->fd < 0 || fstat(watch->fd, &status) < 0)
        outcome = WATCH_NOT_READY;
    else if (!read_process_info(watch->fd, &watch->info, clock_ns(CLOCK_MONOTONIC)))
        outcome = time(NULL) - status.st_mtime < UNREADY_S_MAX ? WATCH_NOT_READY : WATCH_USELESS;
    else if (map_segment(watch, &status) || !watch_is_preloaded(watch))
        outcome = WATCH_OPENED;
    if (outcome != WATCH_OPENED) {
        watch_close(collector, watch);
        return outcome;
    }
    snprintf(watch->name, sizeof watch->name, "%s", name);
    watch->info.id = strtoull(name, NULL, 16);
    if (watch->info.pid_namespace == PROCESS_INFO_TRACERS_NAMESPACE)
        watch->info.pid_namespace = collector->pid_namespace;
    watch->alive_ns = watch->loader.start_ns = watch->info.start_ns;
    watch->loader.executable = watch->info.executable;
    *opened = watch;
    return outcome;
}

void watch_close(const struct collector *collector, struct watch *watch)
{
    threads_release(watch);
    probes_release_process(collector, watch);
    remote_destroy(watch->remote);
    if (watch->header)
        munmap(watch->header, segment_size(watch->slots));
    close_if_open(watch->loader.process_fd);
    close_if_open(watch->fd);
    interpreted_release(watch);
    vector_release(&watch->unslotted.threads);
    free(watch->modules);
    free(watch);
}

static void map_new_slots(struct watch *watch)
{
    uint32_t slots = watch->header->slots;
    struct stat status;
    void *mapping;

    if (slots <= watch->slots || slots > LIMIT_THREADS || fstat(watch->fd, &status) < 0
        || (size_t)status.st_size < segment_size(slots))
        return;
    mapping =
        mremap(watch->header, segment_size(watch->slots), segment_size(slots), MREMAP_MAYMOVE);
    if (mapping != MAP_FAILED) {
        watch->header = mapping;
        watch->slots = slots;
    }
}

/* A sampler's pid is believed only if that process has the segment mapped. */
static void find_process(struct collector *collector, struct watch *watch)
{
    const struct process_info *info = &watch->info;

    watch->pid = (pid_t)info->pid;
    if (info->pid_namespace != collector->pid_namespace)
        watch->pid = procfs_translate(AT_FDCWD, "/proc", info->pid_namespace, info->pid);
    watch->loader.process_fd = watch->pid > 0 ? procfs_open(watch->pid) : -1;
    if (watch->loader.process_fd < 0 || !watch_is_preloaded(watch)
        || procfs_maps_file(watch->loader.process_fd, watch->name))
        return;
    close(watch->loader.process_fd);
    watch->loader.process_fd = -1;
}

static bool read_stat(struct collector *collector, struct watch *watch, struct process_stat *stat)
{
    if (watch->loader.process_fd < 0)
        find_process(collector, watch);
    return process_stat_read(watch->loader.process_fd, "stat", stat);
}

bool watch_ended_while_starting(struct collector *collector, struct watch *watch)
{
    bool is_awaited = watch_may_be_starting(watch) && !watch->ended && !watch->replaced;
    struct process_stat stat;

    watch->lived_on = is_awaited && read_stat(collector, watch, &stat) && !stat.ended;
    return is_awaited && !watch->lived_on;
}

/* A process with no sampler tells nothing itself, but its figures can be read until it is reaped.
 */
static bool lives_without_sampler(struct collector *collector, struct watch *watch)
{
    const struct process_info *info = &watch->info;
    struct process_stat stat;

    if (!read_stat(collector, watch, &stat))
        return watch->lived_on;
    watch->replaced = !watch_is_same_program(watch, &stat);
    if (watch->replaced)
        return false;
    watch->stat = stat;
    watch->cpu_ns =
        NS_PER_US
        * excess(stat.user_us + stat.system_us, info->user_us_before + info->system_us_before);
    return !stat.ended || watch->lived_on;
}

static bool lives(struct collector *collector, struct watch *watch)
{
    if (watch->replaced)
        return false;
    if (watch_is_preloaded(watch))
        return !watch->header->exited && watch_holds_its_segment(watch);
    return lives_without_sampler(collector, watch);
}

/* Takes the CPU time that the segment tells of, and moves `alive_ns` up to its latest sign. */
static void survey_segment(const struct collector *collector, struct watch *watch)
{
    const struct segment_header *header = watch->header;
    uint64_t latest_ns = header->exited ? header->exit_ns : 0;
    uint64_t cpu_ns = 0;

    for (uint32_t i = 0; i < watch->slots; i++) {
        const struct slot *slot = watch_slot(watch, i);

        cpu_ns += slot->past_cpu_ns + (slot->turn % 2 ? slot->cpu_ns : 0);
        latest_ns = greater(latest_ns, slot->seen_ns);
    }
    watch->alive_ns = greater(watch->alive_ns, lesser(latest_ns, collector->now_ns));
    watch->cpu_ns = greater(watch->cpu_ns, watch->startup_ns + cpu_ns);
}

bool watch_deserves_row(const struct collector *collector, const struct watch *watch)
{
    const struct state *state = collector->state;
    unsigned doublings =
        (state_count(state, TABLE_PROCESSES) - state->totals->sums) / ROWS_PER_DOUBLING;

    if (watch->info.id == state->totals->adding_id)
        return false;
    if (doublings == 0 && !watch_is_preloaded(watch) && !watch_may_be_starting(watch))
        return true;
    return watch->identity.task || watch->needed
           || (watch->header && watch_slot(watch, 0)->crash_signal)
           || watch->alive_ns - watch->info.start_ns >= BRIEF_WALL_NS << doublings
           || watch->cpu_ns >= BRIEF_CPU_NS << doublings
           || (watch->header && rings_are_filling(watch));
}

static uint32_t add_row(struct state *state, const struct watch *watch)
{
    const struct process_info *info = &watch->info;
    struct stored_process row = {
        .id = info->id,
        .pid_namespace = info->pid_namespace,
        .pid = info->pid,
        .parent_pid = info->parent_pid,
        .program = state_add_text(state, text_file_name(info->executable)),
        .command = state_add_text(state, info->command),
        .word_breaks = info->word_breaks,
        .launch = state_add_text(state, watch->identity.launch),
        .launcher = watch->identity.launcher,
        .rank = watch->identity.rank,
        .launch_ranks = watch->identity.ranks,
        .task = watch->identity.task,
        .forked_from = state_find(state, TABLE_PROCESSES,
                                  &(struct stored_process){.id = info->forked_from_id}),
        .parent = ancestry_listed(watch),
        .plumbing = watch->plumbing,
        .obstacle = info->obstacle,
        .start_ns = info->start_ns,
        .end_ns = info->start_ns,
        .user_us_before = info->user_us_before,
        .system_us_before = info->system_us_before,
    };

    return state_find_or_add(state, TABLE_PROCESSES, &row);
}

/* What has taken the preload and looks static is a loader: ld.so itself, or proot's. */
static bool runs_through_loader(const struct watch *watch)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/self/fd/%d/exe", watch->loader.process_fd);
    return inspect_program(path) == OBSTACLE_STATIC;
}

void watch_resolve_executable(struct watch *watch)
{
    char *executable = watch->info.executable;
    char path[PATH_MAX] = "";

    if (readlinkat(watch->loader.process_fd, "exe", path, sizeof path - 1) > 0
        && !runs_through_loader(watch) && watch_runs_its_program(watch))
        procfs_drop_deleted_mark(path);
    else if (!realpath(executable, path))
        return;
    if (strlen(path) < sizeof watch->info.executable)
        memcpy(executable, path, strlen(path) + 1);
}

static void give_row(struct collector *collector, struct watch *watch)
{
    struct state *state = collector->state;
    uint32_t number =
        state_find(state, TABLE_PROCESSES, &(struct stored_process){.id = watch->info.id});

    if (!number && !watch_deserves_row(collector, watch))
        return;
    if (watch_is_preloaded(watch) && !watch->ended && watch->loader.process_fd < 0)
        find_process(collector, watch);
    if (watch_is_preloaded(watch))
        watch_resolve_executable(watch);
    watch->number = number ? number : add_row(state, watch);
    watch->row = watch->number ? state_process(state, watch->number) : NULL;
    if (watch->row && !watch->ended)
        ending_watch_memory(state, watch);
}

static void note_libraries(struct state *state, struct watch *watch)
{
    uint32_t modules = watch->header->modules;
    const char *mpi_library;

    /* Samples in a file not seen before suggest that the process has loaded more. */
    if (watch->polled_ns > 0 && modules != watch->modules_when_listed)
        remote_refresh(watch->remote);
    watch->modules_when_listed = modules;
    if (!watch->row->mpi_library && (mpi_library = remote_mpi_library(watch->remote)))
        watch->row->mpi_library = state_add_text(state, mpi_library);
}

static void poll_process(struct collector *collector, struct watch *watch)
{
    struct stored_process *row = watch->row;
    uint64_t peak_rss_kib = procfs_peak_rss_kib(watch->loader.process_fd);
    struct process_stat stat;

    if (!process_stat_read(watch->loader.process_fd, "stat", &stat)
        || !watch_runs_its_program(watch))
        return;
    ending_note_cpu(row, stat.user_us, stat.system_us);
    row->peak_rss_kib = greater(row->peak_rss_kib, peak_rss_kib);
    ending_note_memory_kills(collector->state, watch);
    if (watch->remote)
        note_libraries(collector->state, watch);
    watch->polled_ns = collector->now_ns;
}

/* Only a sampler tells its process's peak at the end. */
static bool poll_is_due(const struct collector *collector, const struct watch *watch)
{
    return collector->now_ns - watch->polled_ns >= POLL_GAP_NS
           || (!watch_is_preloaded(watch)
               && collector->now_ns - watch->info.start_ns < POLL_OFTEN_NS);
}

static void survey(struct collector *collector, struct watch *watch)
{
    struct stat status;

    collector->now_ns = clock_ns(CLOCK_MONOTONIC);
    if (!watch->has_start)
        startup_find(collector, watch);
    watch->ended = !lives(collector, watch);
    if (!watch->ended)
        watch->alive_ns = greater(watch->alive_ns, collector->now_ns);
    if (!watch->ended && !watch->header && adoption_try(collector, watch)
        && fstat(watch->fd, &status) == 0)
        map_segment(watch, &status);
    if (watch->header) {
        map_new_slots(watch);
        survey_segment(collector, watch);
    }
}

/* Only a process with a row is slowed: a change of rate would bias a brief one's few samples. */
static void update_threads(struct collector *collector, struct watch *watch)
{
    watch->header->interval_ns = NS_PER_S * collector->slowdown / collector->settings.rate_hz;
    if (watch->remote && !watch->ended) {
        unslotted_find(collector, watch);
        map_new_slots(watch);
    }
    threads_update(collector, watch);
    if (watch->thread_count > 0)
        leader_of(collector->state, watch->number);
}

static void update_row(struct collector *collector, struct watch *watch)
{
    struct stored_process *row = watch->row;

    row->end_ns = greater(row->end_ns, watch->alive_ns);
    row->has_children |= watch->has_children;
    if (watch->forbidden)
        row->refusal = OUTSIDE_REFUSAL__NOT_PERMITTED;
    if (watch->stat.start_ns)
        ending_note_cpu(row, watch->stat.user_us, watch->stat.system_us);
    if (watch->header && !watch->ended && !watch->remote && watch->loader.process_fd >= 0)
        watch->remote = remote_create(collector->symbolizer, watch->pid, &watch->loader);
    if (!watch->ended && poll_is_due(collector, watch))
        poll_process(collector, watch);
    if (watch->header) {
        update_threads(collector, watch);
        probes_update(collector, watch);
    }
    if (watch->ended)
        ending_settle(collector->state, watch);
}

static void advance(struct collector *collector, struct watch *watch)
{
    if (!watch->row)
        give_row(collector, watch);
    if (watch->row)
        update_row(collector, watch);
}

/* The programs that started a process get their rows first, however brief they have been so far. */
static void list_ancestors(struct collector *collector, const struct watch *watch)
{
    struct watch *ancestors[NEEDED_ANCESTORS_MAX];
    struct watch *ancestor = ancestry_unlisted(watch);
    size_t count = 0;

    for (; ancestor && count < NEEDED_ANCESTORS_MAX; ancestor = ancestry_unlisted(ancestor))
        ancestors[count++] = ancestor;
    while (count-- > 0) {
        ancestors[count]->needed = true;
        advance(collector, ancestors[count]);
    }
}

bool watch_was_start_of(const struct watch *watch, const struct watch *later)
{
    return watch_may_be_starting(watch) && watch_is_preloaded(later) && !watch->ended
           && !watch->replaced && watch->slots <= 1
           && strcmp(watch->info.command, later->info.command) == 0;
}

/* A collector that is killed in here finds both files, and does it again. */
void watch_take_segment(struct collector *collector, struct watch *watch, struct watch *later)
{
    struct process_info *info = &watch->info;
    struct watch earlier = *watch;

    if (!watch->has_start)
        startup_find(collector, watch);
    watch->fd = later->fd;
    watch->header = later->header;
    watch->slots = later->slots;
    memcpy(watch->name, later->name, sizeof watch->name);
    info->id = later->info.id;
    info->obstacle = OBSTACLE_NONE;
    info->peak_rss_kib_before = 0;
    watch->forbidden = false;
    watch->stat = (struct process_stat){0};
    watch->startup_ns = startup_since(info, &later->info);
    if (watch->row) {
        watch->row->obstacle = OBSTACLE_NONE;
        watch->row->refusal = OUTSIDE_REFUSAL__NOT_REFUSED;
        state_rename_process(collector->state, watch->number, info->id);
    }
    unlinkat(dirfd(collector->folder), earlier.name, 0);
    later->fd = earlier.fd;
    later->header = earlier.header;
    later->slots = earlier.slots;
    watch_close(collector, later);
}

void watch_update(struct collector *collector, struct watch *watch)
{
    survey(collector, watch);
    if (!watch->row && watch_deserves_row(collector, watch))
        list_ancestors(collector, watch);
    advance(collector, watch);
}
