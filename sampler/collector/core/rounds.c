#include "sampler/collector/core/rounds.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/order.h"
#include "common/base/text.h"
#include "sampler/collector/core/ancestry.h"
#include "sampler/collector/core/attachments.h"
#include "sampler/collector/core/brief.h"
#include "sampler/collector/core/discovery.h"
#include "sampler/collector/core/ending.h"
#include "sampler/collector/core/probes.h"
#include "sampler/collector/core/processes.h"
#include "sampler/collector/core/soundness.h"
#include "sampler/collector/core/threads.h"
#include "sampler/collector/outside/outside.h"

#define TASK_NOTES_AT_ONCE 256
#define TASK_NOTES_MAX (4UL * LIMIT_PROCESSES)

_Static_assert((int)OBSTACLE_CHOSEN == (int)NOT_SAMPLED__CHOSEN, "the two enums must agree");

/* A rank's program that the last round found gone, perhaps by an exec. The next program's file may
 * have come only after that round had read the folder. */
struct departed {
    uint64_t key;
    struct identity identity;
};

/* Whoever makes the report tells of a fault in the site's rules. */
static struct rules *load_rules(const char *site_file)
{
    struct error ignored;

    return rules_load(site_file, &ignored) ?: rules_load(NULL, &ignored);
}

static int open_parts(struct collector *collector)
{
    const struct collector_settings *settings = &collector->settings;
    struct state_layout layout = {0};

    collector->rules = load_rules(settings->rules_file);
    collector->folder = opendir(settings->segments);
    if (!collector->rules || !collector->folder || probes_create(collector, &layout) < 0)
        return -1;
    collector->state = state_open(settings->state_fd ?: -1, settings->memory_mib * MIB, &layout);
    if (!collector->state)
        return -1;
    if (!state_is_sound(collector->state))
        state_begin_afresh(collector->state);
    collector->symbolizer = symbolizer_create(collector->state, settings->debug_dirs);
    collector->outside = outside_create(collector->symbolizer);
    collector->discovery = discovery_create();
    collector->attachments = attachments_create();
    if (!collector->symbolizer || !collector->outside || !collector->discovery)
        return -1;
    return collector->attachments ? 0 : -1;
}

struct collector *collector_create(const struct collector_settings *settings, struct error *err)
{
    struct collector *collector = calloc(1, sizeof *collector);
    int self_fd;

    if (collector)
        collector->settings = *settings;
    if (!collector || open_parts(collector) < 0) {
        error_set(err, "cannot work in %s (%s)", settings->segments, strerror(errno));
        collector_destroy(collector);
        return NULL;
    }
    collector->slowdown = 1;
    collector->started_ns = collector->last_arrival_ns = clock_ns(CLOCK_MONOTONIC);
    self_fd = procfs_open(getpid());
    collector->pid_namespace = procfs_pid_namespace(self_fd);
    close_if_open(self_fd);
    return collector;
}

void collector_destroy(struct collector *collector)
{
    if (!collector)
        return;
    for (size_t i = 0; i < collector->watch_count; i++)
        watch_close(collector, collector->watches[i]);
    free(collector->watches);
    probes_release(collector);
    map_release(&collector->watched);
    vector_release(&collector->departed);
    vector_release(&collector->task_notes);
    attachments_destroy(collector->attachments);
    discovery_destroy(collector->discovery);
    outside_destroy(collector->outside);
    symbolizer_destroy(collector->symbolizer);
    state_close(collector->state);
    rules_destroy(collector->rules);
    if (collector->folder)
        closedir(collector->folder);
    free(collector);
}

static void open_file(struct collector *collector, const char *name)
{
    struct watch **grown =
        reallocarray(collector->watches, collector->watch_count + 1, sizeof(struct watch *));
    enum watch_outcome outcome;

    if (!grown)
        return;
    collector->watches = grown;
    outcome = watch_open(collector, name, &grown[collector->watch_count]);
    if (outcome == WATCH_OPENED)
        collector->watch_count++;
    if (outcome == WATCH_USELESS && unlinkat(dirfd(collector->folder), name, 0) == 0)
        collector->state->totals->processes_lost++;
    collector->files_not_ready += outcome == WATCH_NOT_READY;
}

static void open_new_files(struct collector *collector)
{
    const struct dirent *entry;

    collector->files_not_ready = 0;
    rewinddir(collector->folder);
    while ((entry = readdir(collector->folder))) {
        if (strspn(entry->d_name, "0123456789abcdef") == WATCH_NAME_LENGTH
            && entry->d_name[WATCH_NAME_LENGTH] == '\0'
            && !map_get(&collector->watched, strtoull(entry->d_name, NULL, 16)))
            open_file(collector, entry->d_name);
    }
}

static bool is_task(const struct collector *collector, const struct process_info *info)
{
    const struct task_note *notes = collector->task_notes.items;

    for (size_t i = 0; i < collector->task_notes.count; i++) {
        if (notes[i].pid == info->pid)
            return info->pid_namespace == collector->pid_namespace;
    }
    return false;
}

/* Its parent may have ended between the two programs' starts. */
static void succeed(struct watch *watch, struct watch *before_exec)
{
    before_exec->replaced = true;
    watch->before_exec = before_exec;
    if (!watch->parent) {
        watch->parent = before_exec->parent;
        watch->ancestor = before_exec->ancestor;
    }
}

static const struct identity *find_departed(const struct collector *collector,
                                            const struct process_info *info)
{
    for (size_t i = 0; i < collector->departed.count; i++) {
        if (collector->departed.items[i].key == ancestry_key(info->pid_namespace, info->pid))
            return &collector->departed.items[i].identity;
    }
    return NULL;
}

/* A program that lost its launcher's variables, as to `env -i` or a container, keeps its rank. */
static void inherit_rank(const struct collector *collector, struct watch *watch,
                         const struct watch *before_exec)
{
    const struct identity *earlier;
    const struct identity *origin;

    if (watch->identity.launcher != LAUNCHER__NONE)
        return;
    earlier = before_exec ? &before_exec->identity : find_departed(collector, &watch->info);
    origin = earlier || !watch->parent ? earlier : &watch->parent->identity;
    if (!origin || origin->launcher == LAUNCHER__NONE)
        return;
    watch->identity = *origin;
    watch->identity.task = earlier && earlier->task;
}

/* `by_pid` leads to the older watches, by their place in the list plus one. */
static void introduce(struct collector *collector, struct watch *watch, struct watch *before_exec,
                      const struct map *by_pid)
{
    const struct process_info *info = &watch->info;

    watch->plumbing = rules_is_plumbing(collector->rules, text_file_name(info->executable));
    watch->parent = ancestry_find_parent(collector, watch, by_pid);
    if (watch->parent)
        watch->parent->has_children = true;
    identity_find(&watch->identity, info, watch->parent ? &watch->parent->identity : NULL,
                  collector->last_proxy, &collector->settings);
    inherit_rank(collector, watch, before_exec);
    watch->identity.task |= is_task(collector, info);
    if (watch->identity.proxy[0])
        memcpy(collector->last_proxy, watch->identity.proxy, sizeof collector->last_proxy);
    if (before_exec)
        succeed(watch, before_exec);
    else
        ending_note_exec(collector->state, info);
}

static int compare_starts(const void *left, const void *right)
{
    uint64_t left_ns = (*(struct watch *const *)left)->info.start_ns;
    uint64_t right_ns = (*(struct watch *const *)right)->info.start_ns;

    return ORDER(left_ns, right_ns);
}

static void introduce_new(struct collector *collector, size_t first_new)
{
    struct map by_pid = {0};
    size_t kept = 0;

    qsort(collector->watches + first_new, collector->watch_count - first_new,
          sizeof(struct watch *), compare_starts);
    for (size_t i = 0; i < collector->watch_count; i++) {
        struct watch *watch = collector->watches[i];
        uint64_t key = ancestry_key(watch->info.pid_namespace, watch->info.pid);
        uint32_t place = i >= first_new ? map_get(&by_pid, key) : 0;
        struct watch *earlier = place ? collector->watches[place - 1] : NULL;

        if (i >= first_new)
            map_put(&collector->watched, watch->info.id, 1);
        if (earlier && watch_was_start_of(earlier, watch)) {
            watch_take_segment(collector, earlier, watch);
            continue;
        }
        if (i >= first_new)
            introduce(collector, watch, earlier, &by_pid);
        collector->watches[kept++] = watch;
        map_put(&by_pid, key, (uint32_t)kept);
    }
    collector->watch_count = kept;
    map_release(&by_pid);
    collector->last_arrival_ns = clock_ns(CLOCK_MONOTONIC);
}

static void take_new_files(struct collector *collector)
{
    size_t first_new = collector->watch_count;

    open_new_files(collector);
    if (collector->watch_count > first_new)
        introduce_new(collector, first_new);
}

static bool any_ended_while_starting(struct collector *collector)
{
    bool any = false;

    for (size_t i = 0; i < collector->watch_count; i++)
        any |= watch_ended_while_starting(collector, collector->watches[i]);
    return any;
}

/* A note that is only partly written is read again in the next round. */
static void read_task_notes(struct collector *collector, int fd)
{
    const size_t note_bytes = sizeof(struct task_note);

    while (collector->task_notes.count < TASK_NOTES_MAX
           && vector_reserve(&collector->task_notes, TASK_NOTES_AT_ONCE) == 0) {
        size_t count = collector->task_notes.count;
        ssize_t size = pread(fd, collector->task_notes.items + count,
                             TASK_NOTES_AT_ONCE * note_bytes, (off_t)(count * note_bytes));

        if (size < (ssize_t)note_bytes)
            return;
        collector->task_notes.count += (size_t)size / note_bytes;
    }
}

static void apply_task_notes(struct collector *collector, size_t count)
{
    const struct task_note *notes = collector->task_notes.items;
    uint64_t *applied = &collector->state->totals->task_notes_applied;

    for (; *applied < count; ++*applied) {
        if (notes[*applied].wait_status != TASK_STARTED)
            ending_note_task(collector->state, collector->pid_namespace, notes[*applied].pid,
                             notes[*applied].wait_status);
    }
}

static void note_departure(struct collector *collector, const struct watch *watch)
{
    struct departed departed = {ancestry_key(watch->info.pid_namespace, watch->info.pid),
                                watch->identity};

    if (watch->identity.launcher != LAUNCHER__NONE && !(watch->header && watch->header->exited))
        vector_push(&collector->departed, departed);
}

static void drop_ended(struct collector *collector)
{
    size_t kept = 0;

    collector->departed.count = 0;
    for (size_t i = 0; i < collector->watch_count; i++) {
        struct watch *watch = collector->watches[i];

        if (watch_is_done(watch)) {
            note_departure(collector, watch);
            unlinkat(dirfd(collector->folder), watch->name, 0);
            watch_close(collector, watch);
        } else {
            collector->watches[kept++] = watch;
        }
    }
    if (kept == collector->watch_count)
        return;
    collector->watch_count = kept;
    map_release(&collector->watched);
    for (size_t i = 0; i < kept; i++)
        map_put(&collector->watched, collector->watches[i]->info.id, 1);
}

/* News of an ending is applied only if it was there before the folder was read: the process that it
 * is about has then been seen to the end. */
void collector_round(struct collector *collector, int task_log_fd)
{
    size_t task_notes;

    read_task_notes(collector, task_log_fd);
    task_notes = collector->task_notes.count;
    for (size_t i = 0; i < collector->watch_count; i++) {
        if (collector->watches[i]->header)
            collector->watches[i]->events_seen = collector->watches[i]->header->event_head;
    }
    take_new_files(collector);
    if (discovery_post_unwatched(collector))
        take_new_files(collector);
    if (any_ended_while_starting(collector))
        take_new_files(collector);
    collector->hurried = false;
    attachments_note_ends(collector->attachments);
    for (size_t i = 0; i < collector->watch_count; i++)
        watch_update(collector, collector->watches[i]);
    for (size_t i = 0; i < collector->watch_count; i++) {
        if (collector->watches[i]->header)
            ending_read_events(collector, collector->watches[i]);
    }
    apply_task_notes(collector, task_notes);
    brief_add_ended(collector);
    ancestry_let_go(collector);
    drop_ended(collector);
    probes_after_round(collector);
}

void collector_glance(struct collector *collector)
{
    collector->now_ns = clock_ns(CLOCK_MONOTONIC);
    for (size_t i = 0; i < collector->watch_count; i++)
        threads_glance(collector, collector->watches[i]);
    probes_glance(collector);
}
