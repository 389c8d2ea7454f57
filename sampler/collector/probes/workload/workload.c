/* Notes what makes runs comparable: the tag, the loaded modules and the fingerprint of the inputs.
 * Only a launch's rank 0 and processes with no rank are looked at, so one node of a job reads
 * files.
 *
 * Each look at files runs in a thread of its own, which touches only its `struct inputs`. If it
 * hangs, the fingerprint stays unknown and all else goes on. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/content.h"
#include "common/base/files.h"
#include "sampler/collector/core/probe.h"
#include "sampler/collector/probes/workload/inputs.h"

#define ARGUMENTS_BYTES_MAX (64 * KIB)
#define THREAD_STACK_BYTES (256 * KIB)
#define THREADS_MAX 32 /* that are busy or hang */
#define ANSWER_WAIT_MS 500

struct workload_record {
    uint32_t tag;
    uint32_t loaded_modules;
    bool stdin_unseen;
    bool input_named;
    uint64_t folder_hash;
    uint64_t usual_files_hash;
    uint64_t stdin_hash;
    uint64_t inputs_hash;
};

/* One that is in the making. */
struct fingerprint {
    struct fingerprint *next;
    struct stored_process *row;
    struct workload_record *record;
    struct inputs inputs;
    bool last_look;
    bool overdue;             /* it was waited for once, in vain */
    _Atomic bool busy;        /* while it is set, `inputs` is the thread's */
    _Atomic unsigned holders; /* the collector, and a thread, which may outlast it */
};

struct workload_node {
    struct fingerprint *first;
};

static void fingerprint_release(struct fingerprint *fingerprint)
{
    if (--fingerprint->holders > 0)
        return;
    if (!fingerprint->last_look) {
        close_if_open(fingerprint->inputs.cwd_fd);
        close_if_open(fingerprint->inputs.root_fd);
    }
    buffer_release(&fingerprint->inputs.arguments);
    free(fingerprint);
}

static void *look(void *data)
{
    struct fingerprint *fingerprint = data;

    if (fingerprint->last_look)
        inputs_look_last(&fingerprint->inputs);
    else
        inputs_look_first(&fingerprint->inputs);
    fingerprint->busy = false;
    fingerprint_release(fingerprint);
    return NULL;
}

static bool start_look(const struct workload_node *node, struct fingerprint *fingerprint)
{
    pthread_attr_t attributes;
    pthread_t thread;
    unsigned busy = 0;
    bool started;

    for (const struct fingerprint *other = node->first; other; other = other->next)
        busy += other->busy;
    if (busy >= THREADS_MAX || pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    fingerprint->busy = true;
    fingerprint->holders++;
    started = pthread_create(&thread, &attributes, look, fingerprint) == 0;
    if (!started) {
        fingerprint->busy = false;
        fingerprint->holders--;
    }
    pthread_attr_destroy(&attributes);
    return started;
}

static bool read_arguments(struct inputs *inputs)
{
    int fd = openat(inputs->process_fd, "cmdline", O_RDONLY | O_CLOEXEC);
    bool whole = fd >= 0 && buffer_read_fd(&inputs->arguments, fd, ARGUMENTS_BYTES_MAX) == 0;

    close_if_open(fd);
    return whole && inputs->arguments.size > 0;
}

static void begin_fingerprint(const struct active_probe *self, const struct watch *watch,
                              const struct buffer *environment)
{
    const struct collector *collector = self->collector;
    struct workload_node *node = self->node;
    bool parent_counts = !watch->row->task && watch->info.pid_namespace == collector->pid_namespace;
    struct fingerprint *fingerprint = calloc(1, sizeof *fingerprint);
    struct inputs *inputs;

    if (!fingerprint)
        return;
    fingerprint->row = watch->row;
    fingerprint->record = probe_record(self, watch->number);
    fingerprint->holders = 1;
    inputs = &fingerprint->inputs;
    inputs->cwd_fd = inputs->root_fd = -1;
    inputs->process_fd = fcntl(watch->loader.process_fd, F_DUPFD_CLOEXEC, 0);
    inputs->parent_fd = parent_counts ? procfs_open((pid_t)watch->info.parent_pid) : -1;
    inputs->start_ns = watch->info.start_ns + clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC);
    snprintf(inputs->job_id, sizeof inputs->job_id, "%s",
             probe_variable(environment, "SLURM_JOB_ID") ?: "");
    inputs->srun_stdin_hash = strtoull(probe_variable(environment, ENV_STDIN_HASH) ?: "", NULL, 16);
    if (read_arguments(inputs) && start_look(node, fingerprint)) {
        fingerprint->next = node->first;
        node->first = fingerprint;
        return;
    }
    close_if_open(inputs->process_fd);
    close_if_open(inputs->parent_fd);
    fingerprint_release(fingerprint);
}

/* A list that is too long loses whole names, as half of one would pass for another version. */
static uint32_t add_modules(struct state *state, const char *modules)
{
    char list[LIMIT_TEXT_BYTES + 1];

    if (snprintf(list, sizeof list, "%s", modules) >= (int)sizeof list)
        *(strrchr(list, ':') ?: list) = '\0';
    return state_add_text(state, list);
}

static void meet_process(const struct active_probe *self, struct watch *watch,
                         const struct buffer *environment)
{
    struct workload_record *record = probe_record(self, watch->number);
    struct state *state = self->collector->state;

    if (watch->row->rank != 0 || watch->info.forked_from_id)
        return;
    record->tag = state_add_text(state, probe_variable(environment, "SITEPROF_TAG") ?: "");
    record->loaded_modules = add_modules(state, probe_variable(environment, "LOADEDMODULES") ?: "");
    begin_fingerprint(self, watch, environment);
}

static bool has_ended(const struct collector *collector, const struct fingerprint *fingerprint)
{
    return !map_get(&collector->watched, fingerprint->row->id);
}

/* Returns whether it is done with. */
static bool advance(const struct active_probe *self, struct fingerprint *fingerprint)
{
    struct stored_process *row = fingerprint->row;
    struct inputs *inputs = &fingerprint->inputs;

    if (fingerprint->busy)
        return false;
    fingerprint->record->stdin_hash = inputs->stdin_hash;
    fingerprint->record->stdin_unseen = inputs->stdin_unseen;
    if (fingerprint->last_look) {
        fingerprint->record->input_named = inputs->input_named;
        fingerprint->record->folder_hash = inputs->folder_hash;
        fingerprint->record->usual_files_hash = inputs->usual_files_hash;
        fingerprint->record->inputs_hash = inputs->hash;
        return true;
    }
    if (has_ended(self->collector, fingerprint)) {
        inputs->end_ns = inputs->start_ns + (row->end_ns - row->start_ns);
        fingerprint->last_look = true;
        if (!start_look(self->node, fingerprint))
            fingerprint->last_look = false;
    }
    return false;
}

/* Returns whether a profile taken now would lack something that is about to be known. */
static bool advance_all(const struct active_probe *self, bool give_up)
{
    struct workload_node *node = self->node;
    bool awaited = false;

    for (struct fingerprint **link = &node->first; *link;) {
        struct fingerprint *fingerprint = *link;
        bool pending = fingerprint->busy || has_ended(self->collector, fingerprint);

        if (advance(self, fingerprint)) {
            *link = fingerprint->next;
            fingerprint_release(fingerprint);
            continue;
        }
        fingerprint->overdue |= pending && give_up;
        awaited |= pending && !fingerprint->overdue;
        link = &fingerprint->next;
    }
    return awaited;
}

/* Before a profile it waits briefly for the looks. */
static void end_round(const struct active_probe *self)
{
    int64_t deadline = deadline_in(ANSWER_WAIT_MS);

    while (advance_all(self, deadline_left_ms(deadline) == 0) && self->collector->answering)
        poll(NULL, 0, 1);
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct state *state = self->collector->state;

    (void)arena;
    for (size_t i = 0; i < profile->n_processes; i++) {
        const struct workload_record *record = probe_record(self, i + 1);
        ProfileProcess *process = profile->processes[i];

        process->inputs_hash = record->inputs_hash;
        process->input_named = record->input_named;
        process->folder_hash = record->folder_hash;
        process->usual_files_hash = record->usual_files_hash;
        process->stdin_hash = record->stdin_hash;
        process->stdin_unseen = record->stdin_unseen;
        process->tag = (char *)state_text(state, record->tag);
        process->loaded_modules = (char *)state_text(state, record->loaded_modules);
    }
    return true;
}

static void release(const struct active_probe *self)
{
    struct workload_node *node = self->node;

    while (node->first) {
        struct fingerprint *fingerprint = node->first;

        node->first = fingerprint->next;
        fingerprint_release(fingerprint);
    }
}

const struct probe workload_probe = {
    .node_bytes = sizeof(struct workload_node),
    .record_bytes = sizeof(struct workload_record),
    .on_start = meet_process,
    .after_round = end_round,
    .to_snapshot = describe,
    .release = release,
};
