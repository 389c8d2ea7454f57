#include "sampler/collector/probes/workload/workloads.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "sampler/collector/core/watch.h"
#include "sampler/collector/probes/workload/inputs.h"

#define ARGUMENTS_BYTES_MAX (64 * KIB)
#define THREAD_STACK_BYTES (256 * KIB)
#define THREADS_MAX 32 /* that are busy or hang */
#define ANSWER_WAIT_MS 500

struct workload {
    struct workload *next;
    struct process_row *row;
    struct inputs inputs;
    bool last_look;
    bool overdue;             /* it was waited for once, in vain */
    _Atomic bool busy;        /* while it is set, `inputs` is the thread's */
    _Atomic unsigned holders; /* the collector, and a thread, which may outlast it */
};

static void workload_release(struct workload *workload)
{
    if (--workload->holders > 0)
        return;
    if (!workload->last_look) {
        close_if_open(workload->inputs.cwd_fd);
        close_if_open(workload->inputs.root_fd);
    }
    buffer_release(&workload->inputs.arguments);
    free(workload);
}

static void *look(void *data)
{
    struct workload *workload = data;

    if (workload->last_look)
        inputs_look_last(&workload->inputs);
    else
        inputs_look_first(&workload->inputs);
    workload->busy = false;
    workload_release(workload);
    return NULL;
}

static bool start_look(const struct collector *collector, struct workload *workload)
{
    pthread_attr_t attributes;
    pthread_t thread;
    unsigned busy = 0;
    bool started;

    for (const struct workload *other = collector->workloads; other; other = other->next)
        busy += other->busy;
    if (busy >= THREADS_MAX || pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    workload->busy = true;
    workload->holders++;
    started = pthread_create(&thread, &attributes, look, workload) == 0;
    if (!started) {
        workload->busy = false;
        workload->holders--;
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

static void begin_fingerprint(struct collector *collector, const struct watch *watch,
                              const struct workload_variables *variables)
{
    bool parent_counts = !watch->row->task && watch->info.pid_namespace == collector->pid_namespace;
    struct workload *workload = calloc(1, sizeof *workload);
    struct inputs *inputs;

    if (!workload)
        return;
    workload->row = watch->row;
    workload->holders = 1;
    inputs = &workload->inputs;
    inputs->cwd_fd = inputs->root_fd = -1;
    inputs->process_fd = fcntl(watch->loader.process_fd, F_DUPFD_CLOEXEC, 0);
    inputs->parent_fd = parent_counts ? procfs_open((pid_t)watch->info.parent_pid) : -1;
    inputs->start_ns = watch->info.start_ns + clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC);
    snprintf(inputs->job_id, sizeof inputs->job_id, "%s", variables->job_id ?: "");
    inputs->srun_stdin_hash = strtoull(variables->stdin_hash ?: "", NULL, 16);
    if (read_arguments(inputs) && start_look(collector, workload)) {
        workload->next = collector->workloads;
        collector->workloads = workload;
        return;
    }
    close_if_open(inputs->process_fd);
    close_if_open(inputs->parent_fd);
    workload_release(workload);
}

/* A list that is too long loses whole names, as half of one would pass for another version. */
static uint32_t add_modules(struct state *state, const char *modules)
{
    char list[LIMIT_TEXT_BYTES + 1];

    if (snprintf(list, sizeof list, "%s", modules) >= (int)sizeof list)
        *(strrchr(list, ':') ?: list) = '\0';
    return state_add_text(state, list);
}

void workloads_meet(struct collector *collector, const struct watch *watch,
                    const struct workload_variables *variables)
{
    struct process_details *row = &watch->row->details;

    if (watch->row->rank != 0 || watch->info.forked_from_id)
        return;
    row->tag = state_add_text(collector->state, variables->tag ?: "");
    row->loaded_modules = add_modules(collector->state, variables->modules ?: "");
    begin_fingerprint(collector, watch, variables);
}

static bool has_ended(const struct collector *collector, const struct workload *workload)
{
    return !map_get(&collector->watched, workload->row->id);
}

/* Returns whether it is done with. */
static bool advance(const struct collector *collector, struct workload *workload)
{
    struct process_row *row = workload->row;
    struct inputs *inputs = &workload->inputs;

    if (workload->busy)
        return false;
    row->details.stdin_hash = inputs->stdin_hash;
    row->details.stdin_unseen = inputs->stdin_unseen;
    if (workload->last_look) {
        row->details.inputs_hash = inputs->hash;
        return true;
    }
    if (has_ended(collector, workload)) {
        inputs->end_ns = inputs->start_ns + (row->end_ns - row->start_ns);
        workload->last_look = true;
        if (!start_look(collector, workload))
            workload->last_look = false;
    }
    return false;
}

/* Returns whether a profile taken now would lack something that is about to be known. */
static bool advance_all(struct collector *collector, bool give_up)
{
    bool awaited = false;

    for (struct workload **link = &collector->workloads; *link;) {
        struct workload *workload = *link;
        bool pending = workload->busy || has_ended(collector, workload);

        if (advance(collector, workload)) {
            *link = workload->next;
            workload_release(workload);
            continue;
        }
        workload->overdue |= pending && give_up;
        awaited |= pending && !workload->overdue;
        link = &workload->next;
    }
    return awaited;
}

void workloads_end_round(struct collector *collector)
{
    int64_t deadline = deadline_in(ANSWER_WAIT_MS);

    while (advance_all(collector, deadline_left_ms(deadline) == 0) && collector->answering)
        poll(NULL, 0, 1);
}

void workloads_release(struct collector *collector)
{
    while (collector->workloads) {
        struct workload *workload = collector->workloads;

        collector->workloads = workload->next;
        workload_release(workload);
    }
}
