#include "analysis/sections/nodes/nodes.h"

#include <math.h>
#include <string.h>

#include "analysis/core/section.h"
#include "analysis/report/fields.h"

/* While the process lived. Each is NAN if it was not measured. */
struct node_reading {
    float node_peak_kib;
    float memory_limit_kib;
    float limited_peak_kib;
    float node_power_w;
    bool power_of_whole_node;
};

static struct node_reading *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_NODES);
}

double nodes_limited_peak_kib(const struct process_record *process)
{
    return data_of(process)->limited_peak_kib > 0 ? data_of(process)->limited_peak_kib : NAN;
}

static float measured(uint64_t value)
{
    return value ? (float)value : NAN;
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileProcess *process = digestion->process;

    (void)analysis;
    *data_of(digestion->record) = (struct node_reading){
        .node_peak_kib = measured(process->node_peak_kib),
        .memory_limit_kib = measured(process->memory_limit_kib),
        .limited_peak_kib = measured(process->limited_peak_kib),
        .node_power_w = measured(process->node_power_mw) / 1000,
        .power_of_whole_node = digestion->profile->power_of_whole_node,
    };
    return 0;
}

/* Two steps on one node share its cores, so the larger allocation counts. */
static void add_to_node(struct node_row *node, const struct process_record *process)
{
    const struct node_reading *reading = data_of(process);
    double fullness = reading->limited_peak_kib / reading->memory_limit_kib;
    uint32_t cpus = process->node->upload.node_cpus;

    if (node->ranks++ == 0)
        *node = (struct node_row){process->row.node, 1, NAN, NAN, NAN, NAN, NAN};
    node->cpus = fmax(node->cpus, cpus ? (double)cpus : NAN);
    node->peak_rss_kib = fmax(
        node->peak_rss_kib,
        reading->node_peak_kib > 0 ? fmax(reading->node_peak_kib, process->row.peak_rss_kib) : NAN);
    node->power_w = fmax(node->power_w, reading->node_power_w);
    if (fullness > fmax(0, node->limited_peak_kib / node->memory_limit_kib)) {
        node->limited_peak_kib = reading->limited_peak_kib;
        node->memory_limit_kib = reading->memory_limit_kib;
    }
}

static int order_by_node(const void *left, const void *right)
{
    const struct rank_row *a = &(*(struct process_record *const *)left)->row;
    const struct rank_row *b = &(*(struct process_record *const *)right)->row;

    return a->node == b->node ? ORDER(a->rank, b->rank) : strcmp(a->node, b->node);
}

/* The processes are sorted by node. */
static int list_nodes(struct arena *arena, struct process_record *const *processes, size_t count,
                      struct nodes *nodes)
{
    size_t distinct = 0;

    for (size_t i = 0; i < count; i++)
        distinct += i == 0 || processes[i]->row.node != processes[i - 1]->row.node;
    nodes->rows = arena_array(arena, distinct, sizeof *nodes->rows);
    if (!nodes->rows)
        return -1;
    for (size_t i = 0; i < count; i++) {
        nodes->count += i == 0 || processes[i]->row.node != processes[i - 1]->row.node;
        add_to_node(&nodes->rows[nodes->count - 1], processes[i]);
    }
    return 0;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct nodes *nodes = run->sections[SECTION_NODES];
    struct process_record **sorted = run_sorted_processes(run, order_by_node);
    int result = sorted ? list_nodes(&analysis->arena, sorted, run->ranks_reported, nodes) : -1;

    free(sorted);
    nodes->threads_per_core = run->processes[0]->node->threads_per_core;
    nodes->power_of_whole_nodes = data_of(run->processes[0])->power_of_whole_node;
    return result;
}

static int order_by_name(const void *name, const void *row)
{
    return strcmp(name, ((const struct node_row *)row)->name);
}

const struct node_row *nodes_find(const struct nodes *nodes, const char *name)
{
    return bsearch(name, nodes->rows, nodes->count, sizeof *nodes->rows, order_by_name);
}

/* The programs of one launch share a node's cores by their ranks there. */
static double share_of_node(const struct run *run, const struct node_row *row)
{
    double ranks = row->ranks;

    for (const struct run *other = run->next_coupled; other && other != run;
         other = other->next_coupled) {
        const struct node_row *theirs = nodes_find(nodes_of(other), row->name);

        ranks += theirs ? theirs->ranks : 0;
    }
    return row->ranks / ranks;
}

static double cores_of_steps(const struct run *run)
{
    double core_s = 0;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const Upload *upload = &run->processes[i]->node->upload;

        if (run->processes[i]->task && upload->node_tasks > 0)
            core_s += run->processes[i]->lives_s * upload->node_cpus / upload->node_tasks;
    }
    return core_s;
}

static void count_cores(struct run *run)
{
    struct nodes *nodes = run->sections[SECTION_NODES];

    for (size_t i = 0; i < nodes->count; i++)
        nodes->allocated_core_s +=
            nodes->rows[i].cpus * share_of_node(run, &nodes->rows[i]) * run->elapsed_s;
    /* Tasks that are steps of their own each bring their cores along. */
    if (run->kind == RUN_TASKS && cores_of_steps(run) > 0)
        nodes->allocated_core_s = fmax(nodes->allocated_core_s, cores_of_steps(run));
}

const struct node_row *nodes_fullest(const struct nodes *nodes)
{
    const struct node_row *fullest = NULL;
    double most = 0;

    for (size_t i = 0; i < nodes->count; i++) {
        double fullness = nodes->rows[i].limited_peak_kib / nodes->rows[i].memory_limit_kib;

        if (fullness > most) {
            most = fullness;
            fullest = &nodes->rows[i];
        }
    }
    return fullest;
}

static json_t *node_to_json(const struct node_row *row)
{
    struct fields fields;

    if (!row)
        return json_null();
    fields.json = json_object();
    put_text(&fields, "node", row->name);
    put_count(&fields, "ranks", row->ranks);
    put_amount(&fields, "cpus", row->cpus);
    put_figure(&fields, "peak_rss_kib", row->peak_rss_kib);
    put_figure(&fields, "memory_limit_kib", row->memory_limit_kib);
    put_figure(&fields, "limited_peak_kib", row->limited_peak_kib);
    put_figure(&fields, "power_w", row->power_w);
    return fields.json;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct nodes *nodes = nodes_of(view->run);
    const struct node_row *largest = nodes->rows;
    struct fields list = {json_array()};

    for (size_t i = 0; i < nodes->count; i++) {
        if (i < view->bounds->ranks)
            put_item(&list, node_to_json(&nodes->rows[i]));
        if (nodes->rows[i].peak_rss_kib > fmax(0, largest->peak_rss_kib))
            largest = &nodes->rows[i];
    }
    put_count(object, "nodes", nodes->count);
    put_figure(object, "allocated_core_s", nodes->allocated_core_s);
    put_json(object, "node_rows", list.json);
    put_json(object, "largest_node", node_to_json(largest));
}

const struct section nodes_section = {
    .name = "nodes",
    .process_size = sizeof(struct node_reading),
    .run_size = sizeof(struct nodes),
    .digest = digest,
    .merge = merge,
    .finish = count_cores,
    .to_json = to_json,
    .text = &nodes_text,
};
