/* A run's nodes, memory, binding, I/O, energy and hardware counters. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/records.h"

/* So many more runnable threads than CPUs is no passing thing. */
#define CROWDED_RATIO 1.25

static int order_by_place(const void *left, const void *right)
{
    const struct process_record *a = *(struct process_record *const *)left;
    const struct process_record *b = *(struct process_record *const *)right;

    return strcmp(a->row.node, b->row.node)
               ?: strcmp(a->row.cpus, b->row.cpus) ?: ORDER(a->row.rank, b->row.rank);
}

/* Two steps on one node share its cores, so the larger allocation counts. */
static void add_to_node(struct node_row *node, const struct process_record *process)
{
    double fullness = process->limited_peak_kib / process->memory_limit_kib;
    uint32_t cpus = process->node->upload.node_cpus;

    if (node->ranks++ == 0)
        *node = (struct node_row){process->row.node, 1, NAN, NAN, NAN, NAN, NAN};
    node->cpus = fmax(node->cpus, cpus ? (double)cpus : NAN);
    node->peak_rss_kib = fmax(
        node->peak_rss_kib,
        process->node_peak_kib > 0 ? fmax(process->node_peak_kib, process->row.peak_rss_kib) : NAN);
    node->power_w = fmax(node->power_w, process->node_power_w);
    if (fullness > fmax(0, node->limited_peak_kib / node->memory_limit_kib)) {
        node->limited_peak_kib = process->limited_peak_kib;
        node->memory_limit_kib = process->memory_limit_kib;
    }
}

/* The processes are those of one node that may run on the same CPUs. Waiting for a core may be a
 * neighbour's fault, but more runnable threads than CPUs is the run's own doing. */
static void judge_sharing(struct process_record *const *processes, size_t count, struct run *run)
{
    const struct process_record *first = processes[0];
    struct crowding crowding = {.node = first->row.node,
                                .cpus = first->row.cpus,
                                .cpu_count = first->cpu_count,
                                .allocated_cpus = first->node->upload.node_cpus,
                                .ranks = (uint32_t)count};
    double runnable = 0;

    for (size_t i = 0; i < count; i++) {
        runnable += processes[i]->runnable_s / run_sampled_elapsed_s(run);
        crowding.threads += processes[i]->row.threads;
    }
    if (crowding.cpu_count == 0 || !(runnable > CROWDED_RATIO * crowding.cpu_count))
        return;
    crowding.waiting_share = 1 - crowding.cpu_count / runnable;
    if (crowding.waiting_share > run->crowding.waiting_share)
        run->crowding = crowding;
}

static void list_nodes(struct process_record *const *processes, size_t count, struct run *run)
{
    size_t first_sharing = 0;

    for (size_t i = 0; i < count; i++) {
        const struct rank_row *row = &processes[i]->row;
        const struct rank_row *next = i + 1 < count ? &processes[i + 1]->row : NULL;

        add_to_node(&run->node_rows[run->nodes], processes[i]);
        if (!next || next->node != row->node || next->cpus != row->cpus) {
            judge_sharing(processes + first_sharing, i + 1 - first_sharing, run);
            first_sharing = i + 1;
        }
        run->nodes += !next || next->node != row->node;
    }
    for (size_t i = 0; i < run->nodes; i++) {
        run->allocated_core_s += run->node_rows[i].cpus * run->elapsed_s;
        run->energy_j += run->node_rows[i].power_w * run->elapsed_s;
    }
}

static int merge_nodes(struct analysis *analysis, const struct cohort *cohort, struct run *run)
{
    struct process_record **processes = calloc(cohort->count + 1, sizeof(struct process_record *));
    size_t nodes = 0;

    if (!processes)
        return -1;
    memcpy(processes, cohort->members, cohort->count * sizeof(struct process_record *));
    qsort(processes, cohort->count, sizeof(struct process_record *), order_by_place);
    for (size_t i = 0; i < cohort->count; i++)
        nodes += i == 0 || processes[i]->row.node != processes[i - 1]->row.node;
    run->node_rows = arena_array(&analysis->arena, nodes, sizeof *run->node_rows);
    if (run->node_rows)
        list_nodes(processes, cohort->count, run);
    free(processes);
    return run->node_rows ? 0 : -1;
}

static double count_of(const struct counts *counts, const char *name)
{
    for (size_t i = 0; counts && i < counts->count; i++) {
        if (strcmp(counts->names[i], name) == 0)
            return counts->values[i];
    }
    return NAN;
}

double counts_ipc(const struct counts *counts)
{
    return count_of(counts, "PAPI_TOT_INS") / count_of(counts, "PAPI_TOT_CYC");
}

double counts_gflops(const struct counts *counts)
{
    double operations = fmax(count_of(counts, "PAPI_FP_OPS"), count_of(counts, "PAPI_DP_OPS"));

    return counts ? operations / counts->seconds / 1e9 : NAN;
}

/* The sums are of the ranks that counted the same events as the first one that counted any. */
static void add_counts(struct run *run, const struct process_record *process)
{
    const struct counts *counts = process->row.counts;

    if (run->no_counters == NO_COUNTERS__COUNTED)
        run->no_counters = process->no_counters;
    if (!counts)
        return;
    if (run->ranks_counted == 0) {
        run->counts.count = counts->count;
        memcpy(run->counts.names, counts->names, sizeof counts->names);
    }
    if (memcmp(run->counts.names, counts->names, sizeof counts->names) != 0)
        return;
    for (size_t i = 0; i < counts->count; i++)
        run->counts.values[i] += counts->values[i];
    run->counts.seconds += (counts->seconds - run->counts.seconds) / ++run->ranks_counted;
}

int resources_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run)
{
    run->gpu_library = "";
    run->threads_per_core = cohort->members[0]->node->threads_per_core;
    run->energy_of_whole_nodes = cohort->members[0]->node->power_of_whole_node;
    for (size_t i = 0; i < cohort->count; i++) {
        const struct process_record *process = cohort->members[i];

        if (!*run->gpu_library)
            run->gpu_library = process->gpu_library;
        run->read_bytes += process->row.read_bytes;
        run->written_bytes += process->row.written_bytes;
        run->io_calls += process->io_calls;
        run->working_threads += process->row.threads;
        add_counts(run, process);
    }
    return merge_nodes(analysis, cohort, run);
}
