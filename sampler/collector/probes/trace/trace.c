/* Mode trace: passes each sample, and each MPI call that mode full has recorded, on to a file in
 * the user's folder. The profile gets only the file's place, and counts of what it holds and lacks.
 *
 * What was seen and what was written are counted apart, so whatever loses events in between, even a
 * kill of the collector, shows as dropped. */
#include <stdio.h>
#include <string.h>

#include "common/base/hash.h"
#include "common/base/text.h"
#include "common/format/extension.h"
#include "common/inject/environment.h"
#include "sampler/collector/core/probe.h"
#include "sampler/collector/probes/trace/drafts.h"
#include "sampler/collector/probes/trace/rings.h"
#include "sampler/full/mpi_table.h"

#define DEFAULT_LIMIT_MIB 256
#define LIMIT_MIB_MAX (1024UL * 1024)
#define WAITING_BYTES_LEAST (4 * MIB)

#define SEND_EVERY_NS (250 * NS_PER_MS)
#define PARCEL_BYTES (128 * KIB)
#define PARCEL_SAMPLES 20000

#define TOO_SLOW "The folder was too slow, or did not answer."

/* The one row of the table, which is added when there is first something to trace. */
struct trace_totals {
    uint64_t id;
    uint64_t bytes;
    uint64_t limit_bytes;
    bool limit_reached;
    char problem[TRACE_PROBLEM_BYTES];
};

struct trace_counts {
    uint64_t samples_seen;
    uint64_t calls_seen;
    struct trace_share written;
};

struct trace_node {
    struct trace_totals *totals;
    bool tried;
    struct trace_file *file; /* NULL if it could not be had */
    struct trace_file_status status;
    struct sample_draft draft;
    struct trace_parcel *calls; /* that are being gathered, or NULL */
    uint64_t sent_ns;
};

static bool is_traced(const struct active_probe *self, const struct watch *watch)
{
    const char *folder = self->collector->settings.trace_folder;

    return folder && *folder && watch->row && watch->header && !watch->row->plumbing;
}

static void note_problem(struct trace_totals *totals, const char *problem)
{
    snprintf(totals->problem, sizeof totals->problem, "%s", problem);
}

static struct trace_totals first_totals(const struct collector_settings *settings)
{
    struct trace_totals totals = {.id = hash_text(clock_ns(CLOCK_REALTIME), settings->segments)};
    uint64_t mib = DEFAULT_LIMIT_MIB;

    totals.id = hash_text(totals.id, settings->node);
    if (*settings->trace_mib
        && (!text_to_number(settings->trace_mib, LIMIT_MIB_MAX, &mib) || mib == 0)) {
        mib = DEFAULT_LIMIT_MIB;
        note_problem(&totals,
                     ENV_TRACE_MIB " is no whole number from 1 to 1048576, and was ignored.");
    }
    totals.limit_bytes = mib * MIB;
    return totals;
}

static char **list_call_names(void)
{
    static char names[CALL_COUNT][sizeof "MPI_" + sizeof mpi_calls->name];
    static char *list[CALL_COUNT];

    for (size_t i = 0; i < CALL_COUNT; i++) {
        list[i] = names[i];
        stpcpy(stpcpy(names[i], "MPI_"), mpi_calls[i].name);
    }
    return list;
}

static struct trace_file *create_file(const struct collector *collector,
                                      const struct trace_totals *totals)
{
    const struct collector_settings *settings = &collector->settings;
    struct trace_file_plan plan = {
        .folder = settings->trace_folder,
        .head = TRACE_HEAD__INIT,
        .replaces = !settings->in_job,
        .bytes = totals->bytes,
        .limit_bytes = totals->limit_bytes,
        .memory_bytes = greater(settings->memory_mib * MIB / 2, WAITING_BYTES_LEAST),
        .in_memory_max = settings->in_job ? settings->memory_mib * MIB : UINT64_MAX,
    };

    plan.head.id = totals->id;
    plan.head.node = (char *)settings->node;
    plan.head.step_id = settings->step_id;
    plan.head.epoch_offset_ns = collector->state->totals->epoch_offset_ns;
    plan.head.n_mpi_calls = CALL_COUNT;
    plan.head.mpi_calls = list_call_names();
    return trace_file_create(&plan);
}

static void credit(const struct active_probe *self, const struct trace_parcel *parcel)
{
    for (size_t i = 0; i < parcel->shares.count; i++) {
        const struct trace_share *share = &parcel->shares.items[i];
        struct trace_counts *counts = probe_record(self, share->process);

        counts->written.samples += share->samples;
        counts->written.calls += share->calls;
        counts->written.messages += share->messages;
    }
}

static void hear_from_file(const struct active_probe *self)
{
    struct trace_node *node = self->node;
    uint64_t cpu_ns_before = node->status.cpu_ns;
    struct trace_parcel *written = trace_file_poll(node->file, &node->status);

    for (; written; written = trace_parcel_destroy(written))
        credit(self, written);
    self->collector->tracing_cpu_ns += node->status.cpu_ns - cpu_ns_before;
    node->totals->bytes = node->status.bytes;
    node->totals->limit_bytes = node->status.limit_bytes;
    node->totals->limit_reached |= node->status.limit_reached;
    if (*node->status.problem)
        note_problem(node->totals, node->status.problem);
}

/* Returns whether there is a file to write to. */
static bool begin(const struct active_probe *self)
{
    struct trace_node *node = self->node;
    struct state *state = self->collector->state;
    struct trace_totals totals;

    if (node->tried)
        return node->file != NULL;
    node->tried = true;
    totals = first_totals(&self->collector->settings);
    if (state_count(state, self->table) == 0 && !state_append(state, self->table, &totals, 1))
        return false;
    node->totals = state_row(state, self->table, 1);
    node->file = create_file(self->collector, node->totals);
    if (node->file)
        hear_from_file(self);
    else
        note_problem(node->totals, "The collector could not start a thread to write it.");
    return node->file != NULL;
}

/* Samples go first, since their block defines the processes. Without room, both wait. */
static void send_drafts(const struct active_probe *self)
{
    struct trace_node *node = self->node;
    const struct state *state = self->collector->state;
    struct trace_parcel *samples;

    hear_from_file(self);
    if (!node->status.has_room)
        return;
    if (node->status.takes_any && sample_draft_has_news(&node->draft, state)) {
        samples = sample_draft_pack(&node->draft, state);
        if (!samples)
            return;
        trace_file_add(node->file, samples);
    }
    if (node->calls)
        trace_file_add(node->file, node->calls);
    node->calls = NULL;
    node->sent_ns = self->collector->now_ns;
}

static void add_sample(const struct active_probe *self, const struct watch *watch,
                       struct timed_sample sample)
{
    struct trace_counts *counts = probe_record(self, watch->number);
    struct trace_node *node = self->node;

    counts->samples_seen += sample.counts;
    if (!begin(self) || !node->status.takes_any)
        return;
    if (node->draft.samples.count >= PARCEL_SAMPLES)
        send_drafts(self);
    sample.process = watch->number;
    sample.span_ns = lesser(sample.span_ns, excess(sample.time_ns, watch->row->start_ns));
    if (node->draft.samples.count >= PARCEL_SAMPLES)
        note_problem(node->totals, TOO_SLOW);
    else if (sample.span_ns > 0 && sample.time_ns <= clock_ns(CLOCK_MONOTONIC))
        vector_push(&node->draft.samples, sample);
}

static void add_cpu_sample(const struct active_probe *self, struct watch *watch,
                           const struct cpu_sample *sample)
{
    if (is_traced(self, watch) && sample->time_ns)
        add_sample(self, watch,
                   (struct timed_sample){.thread = sample->slot,
                                         .call = sample->call,
                                         .counts = true,
                                         .time_ns = sample->time_ns,
                                         .span_ns = greater(sample->cpu_ns, NS_PER_US)});
}

/* The time that the kernel counted as blocked is taken to follow the first look and to lead up to
 * the second, which gives a long wait its true start and end. */
static void add_blocked_samples(const struct active_probe *self, struct watch *watch,
                                const struct looks *looks)
{
    uint64_t blocked_ns = lesser(looks->blocked_ns, looks->now_ns - looks->before_ns);
    struct timed_sample rest = {.thread = looks->slot, .call = looks->call_before, .blocked = true};
    struct timed_sample seen = {.thread = looks->slot, .call = looks->call, .blocked = true};

    if (!is_traced(self, watch))
        return;
    if (rest.call && rest.call != seen.call)
        rest.span_ns = seen.call ? blocked_ns / 2 : blocked_ns;
    rest.time_ns = looks->before_ns + rest.span_ns;
    seen.counts = true;
    seen.time_ns = looks->now_ns;
    seen.span_ns = greater(blocked_ns - rest.span_ns, NS_PER_US);
    if (rest.span_ns >= NS_PER_US)
        add_sample(self, watch, rest);
    if (seen.call)
        add_sample(self, watch, seen);
}

static bool is_calls_parcel_full(const struct trace_node *node)
{
    return node->calls && node->calls->packed.size >= PARCEL_BYTES;
}

/* Without room the calls stay in their ring. That is worth a wait only if the ring is about to go.
 */
static bool make_room_for_calls(const struct active_probe *self, const struct watch *watch)
{
    struct trace_node *node = self->node;

    if (is_calls_parcel_full(node))
        send_drafts(self);
    if (is_calls_parcel_full(node) && watch->ended) {
        trace_file_await(node->file);
        send_drafts(self);
    }
    if (is_calls_parcel_full(node) && !*node->totals->problem)
        note_problem(node->totals, TOO_SLOW);
    return node->status.takes_mpi && !is_calls_parcel_full(node);
}

/* No more than a ring holds, so that a thread which keeps filling it cannot keep us here. */
static void take_ring(const struct active_probe *self, struct watch *watch, uint32_t index)
{
    struct call_rings *rings = probe_memory(self, watch);
    struct trace_node *node = self->node;

    for (size_t pieces = 0; pieces < TRACE_PIECES_IN_RING; pieces++) {
        if (!make_room_for_calls(self, watch)
            || !call_rings_take(rings, watch, index, &node->calls))
            return;
    }
}

static void take_calls(const struct active_probe *self, struct watch *watch)
{
    struct call_rings *rings = probe_memory(self, watch);
    const struct trace_node *node = self->node;
    struct trace_counts *counts;
    uint32_t ring_count;
    uint64_t cpu_ns;

    if (!is_traced(self, watch))
        return;
    counts = probe_record(self, watch->number);
    ring_count = call_rings_open(rings, watch);
    counts->calls_seen = call_rings_count_calls(rings, watch);
    if (counts->calls_seen == 0 || !begin(self) || !node->status.takes_mpi)
        return;
    cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (uint32_t i = 0; i < ring_count; i++)
        take_ring(self, watch, i);
    self->collector->tracing_cpu_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    self->collector->hurried = true;
}

static void glance(const struct active_probe *self)
{
    const struct trace_node *node = self->node;

    for (size_t i = 0; node->file && i < self->collector->watch_count; i++)
        take_calls(self, self->collector->watches[i]);
}

static void send_if_due(const struct active_probe *self)
{
    const struct trace_node *node = self->node;

    if (!node->file)
        return;
    if (self->collector->now_ns >= node->sent_ns + SEND_EVERY_NS)
        send_drafts(self);
    else
        hear_from_file(self);
}

static void send_all(const struct active_probe *self)
{
    const struct trace_node *node = self->node;

    if (!node->file)
        return;
    hear_from_file(self);
    if (!node->status.has_room)
        trace_file_await(node->file);
    send_drafts(self);
    trace_file_await(node->file);
    hear_from_file(self);
}

static int describe_files(const struct active_probe *self, NodeProfile *profile,
                          struct arena *arena)
{
    struct trace_totals *totals = state_row(self->collector->state, self->table, 1);
    const struct trace_node *node = self->node;
    ProfileTraceFiles files = PROFILE_TRACE_FILES__INIT;

    totals->problem[sizeof totals->problem - 1] = '\0';
    files.folder = (char *)self->collector->settings.trace_folder;
    files.id = totals->id;
    files.bytes = totals->bytes;
    files.limit_bytes = totals->limit_bytes;
    files.limit_reached = totals->limit_reached;
    files.problem = totals->problem;
    if (node->file && !node->status.is_idle && node->status.takes_any)
        files.problem = TOO_SLOW;
    return extension_add(&profile->base, &files.base, arena);
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    if (state_count(self->collector->state, self->table) == 0)
        return true;
    for (size_t i = 0; i < profile->n_processes; i++) {
        const struct trace_counts *counts = probe_record(self, i + 1);
        ProfileTraceCounts message = PROFILE_TRACE_COUNTS__INIT;

        message.samples = counts->written.samples;
        message.samples_dropped = excess(counts->samples_seen, counts->written.samples);
        message.mpi_calls = counts->written.calls;
        message.mpi_calls_dropped = excess(counts->calls_seen, counts->written.calls);
        message.messages = counts->written.messages;
        if ((counts->samples_seen || counts->calls_seen)
            && extension_add(&profile->processes[i]->base, &message.base, arena) < 0)
            return false;
    }
    return describe_files(self, profile, arena) == 0;
}

static void release_process(const struct active_probe *self, struct watch *watch)
{
    call_rings_close(probe_memory(self, watch));
}

static void release(const struct active_probe *self)
{
    struct trace_node *node = self->node;

    trace_file_destroy(node->file);
    vector_release(&node->draft.samples);
    if (node->calls)
        trace_parcel_destroy(node->calls);
}

const struct probe trace_probe = {
    .node_bytes = sizeof(struct trace_node),
    .process_bytes = sizeof(struct call_rings),
    .record_bytes = sizeof(struct trace_counts),
    .tables = {{sizeof(struct trace_totals), 2, NULL}},
    .on_sample = add_cpu_sample,
    .on_blocked = add_blocked_samples,
    .on_update = take_calls,
    .after_round = send_if_due,
    .on_glance = glance,
    .before_snapshot = send_all,
    .to_snapshot = describe,
    .release_process = release_process,
    .release = release,
};
