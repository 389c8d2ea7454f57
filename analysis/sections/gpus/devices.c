/* The job's devices, from what each of its steps saw of them. */
#include <string.h>

#include "analysis/sections/gpus/records.h"
#include "common/base/bounds.h"

/* A shorter step may end before its GPUs' driver has started up, and that is no fault. */
#define PROBLEM_MIN_STEP_US 3000000

typedef VECTOR(struct gpu_series *) series_list;
typedef VECTOR(const struct node_record *) step_list;

static struct step_gpus *step_gpus_of(const struct node_record *node)
{
    return node->process_count > 0 ? process_gpus_of(node->processes)->step : NULL;
}

struct gpu_sum gpus_sum_series(struct gpu_series *const *series, size_t count,
                               struct gpu_window window)
{
    struct gpu_sum sum = {0};

    for (size_t i = 0; i < count; i++)
        gpu_sum_add(&sum, &series[i]->slices, &window);
    return sum;
}

static int add_series(const struct node_record *node, series_list *all)
{
    struct step_gpus *step = step_gpus_of(node);

    for (struct gpu_series *series = step->series; series < step->series + step->count; series++) {
        series->step = &node->upload;
        series->slices.start_us =
            lesser(node->upload.start_us + (uint64_t)series->offset_us, LIMIT_TIME_US);
        if (vector_push(all, series) < 0)
            return -1;
    }
    return 0;
}

static int order_devices(const struct gpu_device *a, const struct gpu_device *b)
{
    return strcmp(a->node, b->node) ?: strcmp(a->uuid, b->uuid);
}

static int order_series(const void *left, const void *right)
{
    const struct gpu_series *a = *(struct gpu_series *const *)left;
    const struct gpu_series *b = *(struct gpu_series *const *)right;

    return order_devices(&a->seen, &b->seen)
               ?: ORDER(a->slices.start_us, b->slices.start_us)
               ?: ORDER(a->step->step_id, b->step->step_id);
}

static void measure_device(const struct job_gpus *gpus, struct gpu_device *device)
{
    uint64_t watched_to_us = 0;

    for (size_t i = 0; i < device->series_count; i++) {
        struct gpu_series *series = device->series[i];
        const Upload *step = series->step;

        series->device = device;
        device->allocated |= series->seen.allocated;
        device->shared |= series->seen.shared;
        device->processes_known |= series->seen.processes_known;
        device->occupied |= series->seen.occupied;
        device->seen_used |= series->seen.seen_used;
        device->watched_by_script |= is_script_step(step->step_id) && series->seen.allocated;
        device->watched_s +=
            seconds_of(excess(step->end_us, greater(step->start_us, watched_to_us)));
        watched_to_us = greater(watched_to_us, step->end_us);
    }
    device->sum = gpus_sum_series(device->series, device->series_count,
                                  (struct gpu_window){gpus->start_us, gpus->end_us, false});
    if (!device->shared)
        device->held_s = device->allocated ? seconds_of(excess(gpus->end_us, gpus->start_us))
                                           : device->sum.measured_s;
}

static int form_devices(struct arena *arena, const series_list *all, struct job_gpus *gpus)
{
    struct gpu_series **series = arena_array(arena, all->count, sizeof(struct gpu_series *));
    size_t count = 0;

    for (size_t i = 0; i < all->count; i++)
        count += i == 0 || order_devices(&all->items[i - 1]->seen, &all->items[i]->seen) != 0;
    gpus->devices = arena_array(arena, count, sizeof *gpus->devices);
    if (!series || !gpus->devices)
        return -1;
    for (size_t i = 0; i < all->count; i++) {
        series[i] = all->items[i];
        if (i == 0 || order_devices(&series[i - 1]->seen, &series[i]->seen) != 0) {
            gpus->devices[gpus->count] = series[i]->seen;
            gpus->devices[gpus->count++].series = &series[i];
        }
        gpus->devices[gpus->count - 1].series_count++;
    }
    for (struct gpu_device *device = gpus->devices; device < gpus->devices + count; device++) {
        measure_device(gpus, device);
        gpu_sum_join(&gpus->sum, &device->sum, 1);
        if (!device->shared)
            gpu_time_add(&gpus->time, gpu_sum_time(&device->sum, device->held_s));
    }
    return 0;
}

/* On each node, the step that was given the most comes first. */
static int order_steps(const void *left, const void *right)
{
    const struct node_record *a = *(const struct node_record *const *)left;
    const struct node_record *b = *(const struct node_record *const *)right;

    return strcmp(a->upload.node, b->upload.node)
               ?: ORDER(step_gpus_of(b)->allocated, step_gpus_of(a)->allocated)
               ?: ORDER(a->upload.step_id, b->upload.step_id);
}

static void count_not_found(const step_list *steps, struct job_gpus *gpus)
{
    const struct gpu_device *device = gpus->devices;

    for (size_t i = 0; i < steps->count; i++) {
        const char *node = steps->items[i]->upload.node;
        size_t found = 0;

        if (i > 0 && node == steps->items[i - 1]->upload.node)
            continue;
        for (; device < gpus->devices + gpus->count && device->node == node; device++)
            found += device->allocated;
        gpus->not_found += excess(step_gpus_of(steps->items[i])->allocated, found);
    }
    gpus->time.held_s += (double)gpus->not_found * seconds_of(excess(gpus->end_us, gpus->start_us));
}

static void find_problem(const step_list *steps, struct job_gpus *gpus)
{
    gpus->problem = "";
    for (size_t i = 0; i < steps->count && !*gpus->problem; i++) {
        const Upload *upload = &steps->items[i]->upload;
        const char *problem = step_gpus_of(steps->items[i])->problem;

        if (*problem
            && (gpus->not_found > 0 || gpus->count == 0
                || excess(upload->end_us, upload->start_us) >= PROBLEM_MIN_STEP_US)) {
            gpus->problem = problem;
            gpus->problem_node = upload->node;
        }
    }
}

static int describe_job(struct analysis *analysis, const step_list *steps, const series_list *all)
{
    struct job_gpus *gpus = arena_array(&analysis->arena, 1, sizeof *gpus);

    if (!gpus)
        return -1;
    gpus->start_us = UINT64_MAX;
    for (size_t i = 0; i < analysis->node_count; i++) {
        gpus->start_us = lesser(gpus->start_us, analysis->nodes[i]->upload.start_us);
        gpus->end_us = greater(gpus->end_us, analysis->nodes[i]->upload.end_us);
    }
    if (form_devices(&analysis->arena, all, gpus) < 0)
        return -1;
    count_not_found(steps, gpus);
    find_problem(steps, gpus);
    if (gpus->count + gpus->not_found > 0 || *gpus->problem)
        analysis->prepared[SECTION_GPUS] = gpus;
    return 0;
}

int gpus_list_devices(struct analysis *analysis)
{
    series_list all = {0};
    step_list steps = {0};
    int result = 0;

    for (size_t i = 0; result == 0 && i < analysis->node_count; i++) {
        if (step_gpus_of(analysis->nodes[i]))
            result = vector_push(&steps, analysis->nodes[i]) | add_series(analysis->nodes[i], &all);
    }
    if (result == 0 && steps.count > 0) {
        vector_sort(&all, order_series);
        vector_sort(&steps, order_steps);
        result = describe_job(analysis, &steps, &all);
    }
    vector_release(&all);
    vector_release(&steps);
    return result;
}
