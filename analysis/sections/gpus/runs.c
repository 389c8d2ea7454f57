/* A run's devices, and what they did while it lasted. Only its own steps' slices are used, which
 * are finer than the script's. */
#include "analysis/sections/gpus/records.h"

/* One device of one process's step. */
struct pairing {
    struct gpu_series *series;
    bool on_it;
    bool on_any;
};

typedef VECTOR(struct pairing) pairing_list;

static int pair_processes(const struct run *run, pairing_list *pairings)
{
    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_gpus *process = process_gpus_of(run->processes[i]);

        for (size_t k = 0; process->step && k < process->step->count; k++) {
            struct pairing pairing = {&process->step->series[k], process->used >> k & 1,
                                      process->used != 0};

            if (vector_push(pairings, pairing) < 0)
                return -1;
        }
    }
    return 0;
}

static int order_pairings(const void *left, const void *right)
{
    const struct gpu_series *a = ((const struct pairing *)left)->series;
    const struct gpu_series *b = ((const struct pairing *)right)->series;

    return ORDER(a->device, b->device)
               ?: ORDER(a->slices.start_us, b->slices.start_us)
               ?: ORDER(a->step->step_id, b->step->step_id);
}

/* A step's second pairing adds nothing, since the window has moved past it. */
static struct gpu_sum sum_during(const struct run *run, const struct pairing *first,
                                 const struct pairing *end, bool whole_slices)
{
    struct gpu_window window = {run->start_us, run->end_us, whole_slices};
    struct gpu_sum sum = {0};

    for (const struct pairing *pairing = first; pairing < end; pairing++)
        gpu_sum_add(&sum, &pairing->series->slices, &window);
    return sum;
}

/* A driver does not list a program that only draws, and in a container its pids are not ours. */
static bool is_presumed_used(const struct run *run, const struct gpu_device *device,
                             const struct gpu_sum *sum)
{
    return *run->gpu_library && run->kind != RUN_FORKED && !device->seen_used
           && (gpu_sum_works(sum) || device->occupied);
}

static struct run_gpu make_row(const struct run *run, const struct pairing *first,
                               const struct pairing *end)
{
    struct run_gpu row = {.device = first->series->device};
    struct gpu_sum around = sum_during(run, first, end, false);
    struct gpu_sum within = sum_during(run, first, end, true);

    for (const struct pairing *pairing = first; pairing < end; pairing++) {
        row.ranks += pairing->on_it;
        row.node_ranks += pairing->on_any;
    }
    row.used = row.node_ranks > 0 ? row.ranks > 0 : is_presumed_used(run, row.device, &around);
    /* A slice at the run's edge holds its neighbour's work too. */
    if (within.measured_s > around.measured_s / 2)
        gpu_sum_join(&row.sum, &within, around.measured_s / within.measured_s);
    if (row.used && !row.device->shared)
        row.claim = gpu_sum_time(&around, run->elapsed_s);
    return row;
}

static int claim_device(struct arena *arena, const struct run *run, const struct run_gpu *row)
{
    struct gpu_claim *claim = arena_array(arena, 1, sizeof *claim);

    if (!claim)
        return -1;
    *claim = (struct gpu_claim){row->device->claims, row, run->start_us, run->end_us, run->cpu_s};
    row->device->claims = claim;
    gpu_time_add(&row->device->claimed, row->claim);
    return 0;
}

static int make_rows(struct arena *arena, const pairing_list *pairings, struct run *run)
{
    struct run_gpus *gpus = run->sections[SECTION_GPUS];
    const struct pairing *end = pairings->items + pairings->count;
    size_t count = 1;

    for (const struct pairing *pairing = pairings->items + 1; pairing < end; pairing++)
        count += pairing->series->device != pairing[-1].series->device;
    gpus->rows = arena_array(arena, count, sizeof *gpus->rows);
    for (const struct pairing *next = pairings->items; gpus->rows && next < end;) {
        const struct pairing *first = next;
        struct run_gpu *row = &gpus->rows[gpus->count];

        while (next < end && next->series->device == first->series->device)
            next++;
        *row = make_row(run, first, next);
        gpus->count += row->used || row->device->allocated;
        if (!row->used)
            continue;
        gpus->used++;
        gpu_sum_join(&gpus->sum, &row->sum, 1);
        if (claim_device(arena, run, row) < 0)
            return -1;
    }
    return gpus->rows ? 0 : -1;
}

int gpus_merge(struct analysis *analysis, struct run *run)
{
    pairing_list pairings = {0};
    int result;

    if (!analysis->prepared[SECTION_GPUS])
        return 0;
    result = pair_processes(run, &pairings);
    vector_sort(&pairings, order_pairings);
    if (result == 0 && pairings.count > 0)
        result = make_rows(&analysis->arena, &pairings, run);
    vector_release(&pairings);
    return result;
}
