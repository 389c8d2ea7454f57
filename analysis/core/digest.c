/* Boils an upload down to what the merge needs, so that the decoded profile can go. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/draft.h"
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

/* The caller frees the list. NULL for lack of memory. */
static uint32_t *list_followers(const NodeProfile *profile)
{
    uint32_t *followers = calloc(profile->n_processes + 1, sizeof *followers);

    for (uint32_t i = (uint32_t)profile->n_processes; followers && i-- > 0;) {
        uint32_t leader = profile->processes[i]->leader;

        if (leader) {
            followers[i] = followers[leader - 1];
            followers[leader - 1] = i;
        }
    }
    return followers;
}

/* What is kept once for all of a run's processes on this node. */
static int digest_node(struct analysis *analysis, const NodeProfile *profile,
                       const struct charged_call *calls, struct node_record *node)
{
    uint32_t *followers = list_followers(profile);
    struct node_digestion digestion = {profile, calls, followers, node};
    int result = followers ? 0 : -1;

    for (enum section_id id = 0; result == 0 && id < SECTION_COUNT; id++) {
        if (sections[id]->digest_node)
            result = sections[id]->digest_node(analysis, &digestion);
    }
    free(followers);
    return result;
}

static int allocate_sections(struct arena *arena, struct node_record *node)
{
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        size_t size = sections[id]->process_size;

        node->sections[id] =
            (struct section_array){arena_array(arena, node->process_count, size), size};
        if (!node->sections[id].items)
            return -1;
    }
    return 0;
}

/* Most sections have nothing to say of most programs, and then one struct does for the node. */
static int keep_sections(struct arena *arena, struct node_record *node)
{
    for (enum section_id id = 0; node->process_count > 0 && id < SECTION_COUNT; id++) {
        struct section_array *array = &node->sections[id];
        size_t size = array->item_size;
        bool alike =
            memcmp(array->items, array->items + size, (node->process_count - 1) * size) == 0;
        size_t count = alike ? 1 : node->process_count;
        char *kept = arena_array(arena, count, size);

        if (!kept)
            return -1;
        memcpy(kept, array->items, count * size);
        *array = (struct section_array){kept, alike ? 0 : size};
    }
    return 0;
}

static int digest_processes(struct analysis *analysis, const NodeProfile *profile,
                            const struct charged_call *calls, struct node_record *node)
{
    struct arena sketches = {0};
    int result = allocate_sections(&sketches, node);

    for (size_t i = 0; i < profile->n_processes && result == 0; i++) {
        struct digestion digestion = {profile, calls, profile->processes[i], &node->processes[i]};

        result = digest_process(analysis, &digestion);
    }
    if (result == 0)
        result = digest_node(analysis, profile, calls, node);
    if (result == 0)
        result = keep_sections(&analysis->arena, node);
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

static int describe_processes(struct draft *draft)
{
    struct analysis *analysis = draft->analysis;
    const NodeProfile *profile = draft->profile;
    struct node_record *node = draft->node;

    draft->calls = charge_calls(profile, analysis->catalog);
    draft->functions = catalog_functions(analysis->catalog);
    draft->function_count = catalog_function_count(analysis->catalog);
    node->processes = arena_array(&analysis->arena, profile->n_processes, sizeof *node->processes);
    if (!draft->calls || !node->processes)
        return -1;
    node->process_count = profile->n_processes;
    for (size_t i = 0; i < node->process_count; i++) {
        node->processes[i].node = node;
        node->processes[i].row.process = (uint32_t)i;
        describe_process(analysis, profile->processes[i], &node->processes[i]);
    }
    return 0;
}

void draft_start(struct draft *draft, struct analysis *analysis, const Upload *upload,
                 const NodeProfile *profile)
{
    struct node_record *node = arena_array(&analysis->arena, 1, sizeof *node);

    *draft = (struct draft){analysis, profile, node, .failed = !node};
    if (!node)
        return;
    node->upload = copy_envelope(analysis->catalog, upload);
    node->unreadable = !profile && !upload->problem[0];
    if (!profile)
        return;
    describe_node(analysis, profile, node);
    draft->failed = describe_processes(draft) < 0;
}

void draft_measure(struct draft *draft)
{
    struct measuring *measuring = &draft->analysis->measuring;

    while (!draft->failed && measuring->places.count < draft->function_count)
        draft->failed = vector_push(&measuring->places, 0) < 0;
    for (size_t i = 0; !draft->failed && i < draft->node->process_count; i++) {
        struct threads_view view = {draft->profile->processes[i], draft->calls, draft->functions};
        struct process_record *record = &draft->node->processes[i];

        measure_process(view.process, record);
        if (record->plumbing)
            continue;
        note_crash(view.process, record);
        draft->failed = times_of_process(measuring, &view, record) < 0;
    }
}

int draft_finish(struct draft *draft, struct error *err)
{
    struct analysis *analysis = draft->analysis;

    if (!draft->failed && draft->profile) {
        draft->failed = digest_processes(analysis, draft->profile, draft->calls, draft->node) < 0;
        add_unseen_time(draft->node);
    }
    if (draft->failed || catalog_failed(analysis->catalog)
        || vector_push(&analysis->added, draft->node) < 0)
        return error_set(err, ANALYSIS_OUT_OF_MEMORY);
    return 0;
}

void draft_release(struct draft *draft)
{
    free(draft->calls);
    *draft = (struct draft){0};
}
