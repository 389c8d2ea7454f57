/* Boils an upload down to what the merge needs, so that the decoded profile can go. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/led_stacks.h"
#include "analysis/core/section.h"
#include "common/base/command_shape.h"

/* Libraries start helper threads that do next to nothing. A worker uses at least this much. */
#define WORKER_MIN_CPU_S 0.02
#define WORKER_MIN_SHARE 0.02

/* Returns their CPU time, sampled or not. */
static double count_threads(const ProfileProcess *process, struct process_record *record)
{
    double stopped_cpu_s = 0;
    double worker_cpu_s = fmax(WORKER_MIN_CPU_S, WORKER_MIN_SHARE * record->lives_s);

    record->row.threads = 1;
    record->quality.threads_not_sampled = process->threads_not_sampled;
    for (size_t i = 0; i < process->n_threads; i++) {
        const ProfileThread *thread = process->threads[i];

        record->quality.samples += thread->samples;
        record->quality.blocked_samples += thread->blocked_samples;
        record->quality.samples_dropped += thread->samples_dropped;
        record->quality.stacks_cut += thread->stacks_cut;
        record->sampled_cpu_s += seconds_of(thread->cpu_us);
        stopped_cpu_s += seconds_of(thread->stopped_cpu_us);
        if (i > 0 && seconds_of(thread->cpu_us + thread->stopped_cpu_us) >= worker_cpu_s)
            record->row.threads++;
    }
    return process->n_threads ? record->sampled_cpu_s + stopped_cpu_s : NAN;
}

static void measure_process(const ProfileProcess *process, struct process_record *record)
{
    struct rank_row *row = &record->row;

    row->rank = record->launch ? process->rank : 0;
    row->node = record->node->upload.node;
    row->step_id = record->node->upload.step_id;
    row->elapsed_s = seconds_of(process->end_us - process->start_us);
    record->tasks = process->brief_tasks ? (uint32_t)process->brief_tasks->count : 1;
    record->lives_s =
        process->brief_tasks ? seconds_of(process->brief_tasks->total_us) : row->elapsed_s;
    row->ending = (struct ending){process->ending, process->ending_code};
    row->peak_rss_kib = process->peak_rss_kib ? (double)process->peak_rss_kib : NAN;
    row->user_s = process->cpu_known ? seconds_of(process->user_us) : NAN;
    row->system_s = process->cpu_known ? seconds_of(process->system_us) : NAN;
    /* The kernel's figure may be older than the last sample, and the samples miss a thread's end.
     * Each is a lower bound, and fmax() passes over one that is NAN. */
    row->cpu_s = fmax(row->user_s + row->system_s, count_threads(process, record));
}

static void describe_process(struct analysis *analysis, const ProfileProcess *process,
                             struct process_record *record)
{
    struct catalog *catalog = analysis->catalog;
    struct process_record *records = record->node->processes;

    record->command = catalog_text(catalog, process->command);
    record->mpi_library = catalog_text(catalog, process->mpi_library);
    if (process->launcher != LAUNCHER__NONE) {
        record->launch = catalog_text(catalog, process->launch);
        record->launcher = process->launcher;
        record->launch_ranks = process->launch_ranks;
    }
    if (process->forked_from) {
        const struct process_record *original = &records[process->forked_from - 1];

        record->parent = original;
        record->owner = original->owner ? original->owner : original;
        record->spawned = original->spawned;
    } else if (process->parent) {
        record->parent = &records[process->parent - 1];
    }
    record->leader = process->leader ? &records[process->leader - 1] : record;
    record->leader->led++;
    record->shape = command_shape(process->command);
    record->not_sampled = process->not_sampled;
    record->refusal = process->refusal;
    record->task = process->task;
    record->plumbing = rules_is_plumbing(analysis->rules, process->program);
    script_identify(catalog, process, record);
    record->gpu_library = record->plumbing ? "" : catalog_text(catalog, process->gpu_library);
    record->start_us = process->start_us;
    record->end_us = process->end_us;
}

/* A crash is seen by the process itself, even if nobody saw how it ended. */
static void note_crash(const ProfileProcess *process, struct process_record *record)
{
    record->crashed = process->crash_signal && process->crash_call;
    if (record->crashed && record->row.ending.kind == ENDING__UNKNOWN)
        record->row.ending = (struct ending){ENDING__SIGNAL, process->crash_signal};
}

static int digest_process(struct analysis *analysis, const struct digestion *digestion)
{
    const struct process_record *record = digestion->record;

    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        const struct section *section = sections[id];

        if (section->digest && (!record->plumbing || section->digests_plumbing)
            && section->digest(analysis, digestion) < 0)
            return -1;
    }
    return 0;
}

/* What is kept once for all of a run's processes on this node. */
static int digest_node(struct analysis *analysis, struct node_digestion *digestion,
                       struct arena *sketches)
{
    int result = led_stacks_list(digestion, catalog_functions(analysis->catalog), sketches);

    for (enum section_id id = 0; result == 0 && id < SECTION_COUNT; id++) {
        if (sections[id]->digest_node)
            result = sections[id]->digest_node(analysis, digestion);
    }
    return result;
}

static int allocate_sections(struct arena *arena, struct node_record *node)
{
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        size_t size = sections[id]->process_size;

        node->sections[id] = (struct section_array){arena_array(arena, node->process_count, size),
                                                    size, node->process_count};
        if (!node->sections[id].items)
            return -1;
    }
    return 0;
}

/* Most sections have nothing to say of most programs, or only of a run's leader. Then one struct
 * does for the rest of the node. */
static int keep_sections(struct arena *arena, struct node_record *node)
{
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        struct section_array *array = &node->sections[id];
        size_t size = array->item_size;
        char *kept;

        while (array->count > 1
               && memcmp(array->items + (array->count - 2) * size,
                         array->items + (array->count - 1) * size, size)
                      == 0)
            array->count--;
        kept = arena_array(arena, array->count, size);
        if (!kept)
            return -1;
        array->items = memcpy(kept, array->items, array->count * size);
    }
    return 0;
}

static int digest_sections(struct analysis *analysis, struct node_digestion *whole)
{
    const NodeProfile *profile = whole->profile;
    struct arena sketches = {0};
    int result = allocate_sections(&sketches, whole->node);

    for (size_t i = 0; i < profile->n_processes && result == 0; i++) {
        struct digestion digestion = {profile, whole->calls, profile->processes[i],
                                      &whole->node->processes[i]};

        result = digest_process(analysis, &digestion);
    }
    if (result == 0)
        result = digest_node(analysis, whole, &sketches);
    if (result == 0)
        result = keep_sections(&analysis->arena, whole->node);
    arena_release(&sketches);
    return result;
}

static Upload copy_envelope(struct catalog *catalog, const Upload *upload)
{
    Upload copy = *upload;

    copy.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&upload__descriptor);
    copy.profile = (ProtobufCBinaryData){0, NULL};
    copy.cluster = (char *)catalog_text(catalog, upload->cluster);
    copy.node = (char *)catalog_text(catalog, upload->node);
    copy.user = (char *)catalog_text(catalog, upload->user);
    copy.mode = (char *)catalog_text(catalog, upload->mode);
    copy.job_name = (char *)catalog_text(catalog, upload->job_name);
    copy.job_state = (char *)catalog_text(catalog, upload->job_state);
    copy.problem = (char *)catalog_text(catalog, upload->problem);
    return copy;
}

/* Processes too brief to be found, and the kernel's work as a process ends. */
static void add_unseen_time(struct node_record *node)
{
    double seen_s = node->brief_cpu_s;

    for (size_t i = 0; i < node->process_count; i++)
        seen_s += fmax(0, node->processes[i].row.cpu_s);
    node->unseen_cpu_s = fmax(0, seconds_of(node->upload.tasks_cpu_us) - seen_s);
    node->brief_cpu_s += node->unseen_cpu_s;
}

static void describe_node(struct analysis *analysis, const NodeProfile *profile,
                          struct node_record *node)
{
    node->cpu_model = catalog_text(analysis->catalog, profile->cpu_model);
    node->kernel = catalog_text(analysis->catalog, profile->kernel);
    node->rate_hz = profile->rate_hz;
    node->lowest_rate_hz = profile->lowest_rate_hz ? profile->lowest_rate_hz : profile->rate_hz;
    node->collector_restarts = profile->collector_restarts;
    node->threads_per_core = profile->threads_per_core;
    node->online_cpus = profile->online_cpus;
    node->job_nodes = profile->job_nodes;
    node->tells_kin = profile->tells_kin;
    node->job_cpus = profile->job_cpus;
    node->processes_lost = profile->processes_lost;
    node->brief_processes = profile->brief_processes;
    node->brief_cpu_s = seconds_of(profile->brief_cpu_us);
    node->overhead_cpu_s =
        seconds_of(profile->sampler_cpu_us) + seconds_of(profile->collector_cpu_us);
}

static int list_processes(struct analysis *analysis, const NodeProfile *profile,
                          struct node_record *node)
{
    node->processes = arena_array(&analysis->arena, profile->n_processes, sizeof *node->processes);
    if (!node->processes)
        return -1;
    node->process_count = profile->n_processes;
    for (size_t i = 0; i < node->process_count; i++) {
        struct process_record *record = &node->processes[i];

        record->node = node;
        record->row.process = (uint32_t)i;
        describe_process(analysis, profile->processes[i], record);
        measure_process(profile->processes[i], record);
        if (!record->plumbing)
            note_crash(profile->processes[i], record);
    }
    return 0;
}

static int digest_profile(struct analysis *analysis, const NodeProfile *profile,
                          struct node_record *node)
{
    struct charged_call *calls = charge_calls(profile, analysis->catalog);
    struct node_digestion digestion = {.profile = profile, .calls = calls, .node = node};
    int result = -1;

    describe_node(analysis, profile, node);
    if (calls && list_processes(analysis, profile, node) == 0
        && times_of_node(analysis, &digestion) == 0) {
        result = digest_sections(analysis, &digestion);
        add_unseen_time(node);
    }
    free(calls);
    return result;
}

int digest_upload(struct analysis *analysis, const Upload *upload, const NodeProfile *profile)
{
    struct node_record *node = arena_array(&analysis->arena, 1, sizeof *node);

    if (!node)
        return -1;
    node->upload = copy_envelope(analysis->catalog, upload);
    node->unreadable = !profile && !upload->problem[0];
    if ((profile && digest_profile(analysis, profile, node) < 0)
        || catalog_failed(analysis->catalog))
        return -1;
    return vector_push(&analysis->added, node);
}
