/* The job's GPUs and a run's, as JSON. */
#include "analysis/report/fields.h"
#include "analysis/sections/gpus/records.h"
#include "common/base/bounds.h"

#define MAX_DEVICES 2048
#define MAX_TIMELINES 32
#define MAX_SLICES 64
#define SLICE_MIN_US 250000

static const struct {
    const char *key;
    double factor;
    bool in_timeline;
} figure_fields[GPU_FIGURES] = {
    [GPU_BUSY] = {"busy_pct", 100, true},     [GPU_SM] = {"sm_pct", 100, true},
    [GPU_TENSOR] = {"tensor_pct", 100, true}, [GPU_POWER] = {"power_w", 1, true},
    [GPU_CLOCK] = {"clock_mhz", 1, false},    [GPU_SLOWED] = {"slowed_pct", 100, false},
    [GPU_MEMORY] = {"peak_kib", KIB, true},
};

static double shown_figure(const struct gpu_sum *sum, enum gpu_figure figure)
{
    return figure_fields[figure].factor * gpu_sum_figure(sum, figure);
}

static void put_sum(struct fields *object, const struct gpu_sum *sum)
{
    struct fields fields = {json_object()};

    put_figure(&fields, "measured_s", sum->measured_s);
    for (enum gpu_figure figure = 0; figure < GPU_FIGURES; figure++)
        put_figure(&fields, figure_fields[figure].key, shown_figure(sum, figure));
    put_figure(&fields, "energy_j", gpu_sum_energy_j(sum));
    put_json(object, "figures", fields.json);
}

static void put_time(struct fields *object, struct gpu_time time)
{
    put_figure(object, "held_s", time.held_s);
    put_figure(object, "busy_s", time.busy_s);
    put_figure(object, "idle_s", time.idle_s);
}

static void put_device(struct fields *object, const struct gpu_device *device,
                       const struct gpu_sum *sum)
{
    put_json(object, "node", json_string(device->node));
    put_json(object, "uuid", json_string(device->uuid));
    put_json(object, "name", json_string(device->name));
    put_figure(object, "memory_kib", device->memory_mib * KIB);
    put_json(object, "mig", json_boolean(device->instance));
    put_json(object, "allocated", json_boolean(device->allocated));
    put_json(object, "shared", json_boolean(device->shared));
    put_sum(object, sum);
}

static size_t count_slices(const struct job_gpus *gpus)
{
    return greater(1, lesser(excess(gpus->end_us, gpus->start_us) / SLICE_MIN_US, MAX_SLICES));
}

static void add_to_slices(const struct job_gpus *gpus, const struct gpu_device *device,
                          struct gpu_sum slices[MAX_SLICES])
{
    uint64_t length_us = excess(gpus->end_us, gpus->start_us);
    size_t count = count_slices(gpus);

    for (size_t i = 0; i < count; i++) {
        struct gpu_window window = {gpus->start_us + length_us * i / count,
                                    gpus->start_us + length_us * (i + 1) / count, false};
        struct gpu_sum sum = gpus_sum_series(device->series, device->series_count, window);

        gpu_sum_join(&slices[i], &sum, 1);
    }
}

static json_t *timeline_to_json(const struct job_gpus *gpus, const struct gpu_device *devices,
                                size_t count)
{
    struct gpu_sum slices[MAX_SLICES] = {0};
    struct fields fields = {json_object()};
    struct gpu_sum whole = {0};

    for (size_t i = 0; i < count; i++) {
        add_to_slices(gpus, &devices[i], slices);
        gpu_sum_join(&whole, &devices[i].sum, 1);
    }
    for (enum gpu_figure figure = 0; figure < GPU_FIGURES; figure++) {
        struct fields list;

        if (!figure_fields[figure].in_timeline)
            continue;
        list.json = json_array();
        for (size_t i = 0; whole.weights_s[figure] > 0 && i < count_slices(gpus); i++)
            put_item(&list, figure_to_json(round(10 * shown_figure(&slices[i], figure)) / 10));
        put_json(&fields, figure_fields[figure].key, list.json);
    }
    return fields.json;
}

static void put_job_devices(struct fields *object, const struct job_gpus *gpus)
{
    struct fields list = {json_array()};
    size_t count = lesser(gpus->count, MAX_DEVICES);

    for (size_t i = 0; i < count; i++) {
        const struct gpu_device *device = &gpus->devices[i];
        struct fields fields = {json_object()};

        put_device(&fields, device, &device->sum);
        put_json(&fields, "timeline",
                 i < MAX_TIMELINES ? timeline_to_json(gpus, device, 1) : json_null());
        put_item(&list, fields.json);
    }
    put_json(object, "devices", list.json);
    put_count(object, "devices_omitted", gpus->count - count);
}

void gpus_job_to_json(struct fields *object, const struct job *job)
{
    const struct job_gpus *gpus = job_gpus_of(job);
    struct fields fields;

    if (!gpus) {
        put_json(object, "gpus", json_null());
        return;
    }
    fields.json = json_object();
    put_count(&fields, "count", gpus->count + gpus->not_found);
    put_time(&fields, gpus->time);
    put_sum(&fields, &gpus->sum);
    put_text(&fields, "problem", gpus->problem);
    put_text(&fields, "problem_node", gpus->problem_node);
    put_text(&fields, "caution", GPUS_CAUTION);
    put_figure(&fields, "slice_s",
               seconds_of(excess(gpus->end_us, gpus->start_us)) / (double)count_slices(gpus));
    put_json(&fields, "timeline", timeline_to_json(gpus, gpus->devices, gpus->count));
    put_job_devices(&fields, gpus);
    put_json(object, "gpus", fields.json);
}

static json_t *wait_to_json(const struct run *run)
{
    const struct gpu_wait *wait = &gpus_of(run)->wait;
    struct fields fields;

    if (!gpus_wait_for_host(run))
        return json_null();
    fields.json = json_object();
    put_json(&fields, "function", json_string(wait->function->name));
    put_text(&fields, "caller", wait->caller);
    put_figure(&fields, "share_pct", share_of(wait->function->self_s.mean, run->time_s));
    return fields.json;
}

static void put_run_devices(struct fields *object, const struct run_json *view)
{
    const struct run_gpus *gpus = gpus_of(view->run);
    size_t count = lesser(gpus->count, view->bounds->ranks);
    struct fields list = {json_array()};

    for (size_t i = 0; i < count; i++) {
        const struct run_gpu *row = &gpus->rows[i];

        struct fields fields = {json_object()};

        put_device(&fields, row->device, &row->sum);
        put_json(&fields, "used", json_boolean(row->used));
        put_count(&fields, "ranks", row->ranks);
        put_item(&list, fields.json);
    }
    put_json(object, "devices", list.json);
    put_count(object, "devices_omitted", gpus->count - count);
}

void gpus_to_json(struct fields *object, const struct run_json *view)
{
    const struct run_gpus *gpus = gpus_of(view->run);
    struct fields fields;

    if (gpus->count == 0) {
        put_json(object, "gpus", json_null());
        return;
    }
    fields.json = json_object();
    put_count(&fields, "count", gpus->used);
    put_time(&fields, gpus->time);
    put_sum(&fields, &gpus->sum);
    put_json(&fields, "telling", json_boolean(gpus->telling));
    put_figure(&fields, "calls_pct", share_of(gpus->calls_s, view->run->time_s));
    put_json(&fields, "waits_for", wait_to_json(view->run));
    put_run_devices(&fields, view);
    put_json(object, "gpus", fields.json);
}
