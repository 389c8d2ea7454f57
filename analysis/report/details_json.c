/* A run's resources, threads, callers, lines, stacks and timeline as JSON. */
#include <math.h>
#include <string.h>

#include "analysis/core/ending.h"
#include "analysis/report/fields.h"
#include "common/base/bounds.h"

static const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_TOO_SHORT] = "too_short",
        [VERDICT_UNKNOWN] = NULL,
        [VERDICT_COMPUTE] = "compute",
        [VERDICT_MPI] = "mpi",
        [VERDICT_IO] = "io",
        [VERDICT_IDLE] = "idle",
    };

    return names[verdict];
}

json_t *counts_to_json(const struct counts *counts)
{
    struct fields fields;
    struct fields events;

    if (!counts || counts->count == 0)
        return json_null();
    fields.json = json_object();
    events.json = json_object();
    for (size_t i = 0; i < counts->count; i++)
        put_amount(&events, counts->names[i], counts->values[i]);
    put_json(&fields, "events", events.json);
    put_figure(&fields, "counted_s", counts->seconds);
    put_figure(&fields, "ipc", counts_ipc(counts));
    put_figure(&fields, "gflops", counts_gflops(counts));
    return fields.json;
}

static const char *no_counters_name(NoCounters reason)
{
    static const char *const names[] = {
        [NO_COUNTERS__COUNTED] = "too_brief",     [NO_COUNTERS__NO_PMU] = "no_pmu",
        [NO_COUNTERS__FORBIDDEN] = "forbidden",   [NO_COUNTERS__NO_PAPI] = "no_papi",
        [NO_COUNTERS__NO_EVENTS] = "no_events",   [NO_COUNTERS__IN_USE] = "in_use",
        [NO_COUNTERS__TURNED_OFF] = "turned_off", [NO_COUNTERS__REFUSED] = "refused",
    };

    return (size_t)reason < sizeof names / sizeof *names ? names[reason] : "refused";
}

static json_t *io_to_json(const struct run *run)
{
    struct fields fields = {json_object()};

    put_amount(&fields, "read_bytes", run->read_bytes);
    put_amount(&fields, "written_bytes", run->written_bytes);
    put_amount(&fields, "calls", run->io_calls);
    put_figure(&fields, "read_rate", run->read_bytes / run->elapsed_s);
    put_figure(&fields, "write_rate", run->written_bytes / run->elapsed_s);
    return fields.json;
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

static void put_nodes(struct fields *object, const struct run *run, size_t most)
{
    const struct node_row *largest = run->node_rows;
    struct fields list = {json_array()};

    for (size_t i = 0; i < run->nodes; i++) {
        if (i < most)
            put_item(&list, node_to_json(&run->node_rows[i]));
        if (run->node_rows[i].peak_rss_kib > fmax(0, largest->peak_rss_kib))
            largest = &run->node_rows[i];
    }
    put_json(object, "node_rows", list.json);
    put_json(object, "largest_node", node_to_json(largest));
}

static void put_resources(struct fields *object, const struct run *run)
{
    const char *scope = run->energy_of_whole_nodes ? "nodes" : "processors";

    put_text(object, "gpu_library", run->gpu_library);
    put_json(object, "io", io_to_json(run));
    put_figure(object, "energy_j", run->energy_j);
    put_text(object, "energy_of", isnan(run->energy_j) ? NULL : scope);
    put_json(object, "counters", counts_to_json(&run->counts));
    put_count(object, "ranks_counted", run->ranks_counted);
    put_text(object, "no_counters", run->ranks_counted ? NULL : no_counters_name(run->no_counters));
}

static json_t *threads_to_json(const struct run *run, size_t most)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < lesser(run->thread_row_count, most); i++) {
        const struct thread_row *row = &run->thread_rows[i];
        struct fields fields = {json_object()};

        put_count(&fields, "thread", i);
        put_count(&fields, "ranks", row->ranks);
        put_text(&fields, "function", row->function);
        put_spread(&fields, "work_s", &row->work_s);
        put_figure(&fields, "spin_s", row->spin_s);
        put_figure(&fields, "blocked_s", row->blocked_s);
        put_figure(&fields, "core_wait_s", row->core_wait_s);
        put_item(&list, fields.json);
    }
    return list.json;
}

static json_t *regions_to_json(const struct run *run, size_t most)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < lesser(run->region_count, most); i++) {
        struct fields fields = {json_object()};

        put_text(&fields, "function", run->regions[i].name);
        put_figure(&fields, "mean_s", run->regions[i].mean_s);
        put_figure(&fields, "max_s", run->regions[i].max_s);
        put_imbalance(&fields, &run->regions[i].imbalance);
        put_item(&list, fields.json);
    }
    return list.json;
}

static json_t *calls_to_json(const struct run *run, size_t most)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < lesser(run->call_count, most); i++) {
        struct fields fields = {json_object()};

        put_text(&fields, "caller", run->calls[i].caller);
        put_text(&fields, "callee", run->calls[i].callee);
        put_text(&fields, "group", group_name(run->calls[i].group));
        put_figure(&fields, "mean_s", run->calls[i].mean_s);
        put_item(&list, fields.json);
    }
    return list.json;
}

static void put_place(struct fields *object, const struct line_row *row)
{
    put_text(object, "file", row->file);
    put_amount(object, "line", row->line ? (double)row->line : NAN);
    put_text(object, "inlined", row->inlined);
    put_text(object, "call_file", row->call_file);
    put_amount(object, "call_line", row->call_line ? (double)row->call_line : NAN);
}

/* A program that is a stub around a library has no time of its own, and is still listed. */
static json_t *libraries_to_json(const struct run *run, size_t most)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < run->library_count && json_array_size(list.json) <= most; i++) {
        const struct library_row *row = &run->libraries[i];
        struct fields fields;

        if (i >= most && strstr(row->name, ".so"))
            continue;
        fields.json = json_object();
        put_text(&fields, "name", row->name);
        put_text(&fields, "path", row->path);
        put_text(&fields, "build_id", row->build_id);
        put_figure(&fields, "cpu_s", row->cpu_s);
        put_item(&list, fields.json);
    }
    return list.json;
}

static json_t *lines_to_json(const struct run *run, size_t most)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < lesser(run->line_count, most); i++) {
        struct fields fields = {json_object()};

        put_text(&fields, "function", run->lines[i].function);
        put_place(&fields, &run->lines[i]);
        put_figure(&fields, "cpu_s", run->lines[i].cpu_s);
        put_figure(&fields, "share_pct", 100 * run->lines[i].cpu_s / run_sampled_cpu_s(run));
        put_item(&list, fields.json);
    }
    return list.json;
}

static json_t *stacks_to_json(const struct run *run, size_t most)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < lesser(run->stack_count, most); i++) {
        struct fields fields = {json_object()};

        put_count(&fields, "depth", run->stacks[i].depth);
        put_text(&fields, "function", run->stacks[i].function);
        put_text(&fields, "ranks", run->stacks[i].ranks);
        put_count(&fields, "count", run->stacks[i].count);
        put_item(&list, fields.json);
    }
    return list.json;
}

static json_t *crash_to_json(const struct run *run)
{
    struct fields fields;
    struct fields frames;

    if (!run->crash)
        return json_null();
    fields.json = json_object();
    frames.json = json_array();
    for (const char *at = run->crash->frames; *at; at += strcspn(at, "\n") + 1)
        put_item(&frames, json_stringn(at, strcspn(at, "\n")));
    put_count(&fields, "rank", run->crash_row->rank);
    put_text(&fields, "node", run->crash_row->node);
    put_count(&fields, "ranks_crashed", run->ranks_crashed);
    put_ending(&fields, (struct ending){ENDING__SIGNAL, run->crash->signal});
    put_json(&fields, "frames", frames.json);
    put_place(&fields, &run->crash->line);
    return fields.json;
}

static json_t *slice_to_json(const struct timeline_row *row)
{
    struct fields fields = {json_object()};

    put_count(&fields, "ranks", row->ranks);
    put_text(&fields, "function", row->function);
    put_spread(&fields, "compute_pct", &row->compute_pct);
    put_spread(&fields, "mpi_pct", &row->mpi_pct);
    put_spread(&fields, "io_pct", &row->io_pct);
    put_spread(&fields, "idle_pct", &row->idle_pct);
    put_spread(&fields, "rss_kib", &row->rss_kib);
    put_spread(&fields, "read_kib", &row->read_kib);
    put_spread(&fields, "written_kib", &row->written_kib);
    return fields.json;
}

static json_t *timeline_to_json(const struct run *run)
{
    struct fields fields = {json_object()};
    struct fields slices = {json_array()};

    for (size_t i = 0; i < run->timeline_count; i++)
        put_item(&slices, slice_to_json(&run->timeline[i]));
    put_figure(&fields, "slice_s", run->slice_s);
    put_json(&fields, "slices", slices.json);
    return fields.json;
}

void put_details(struct fields *object, const struct run *run, const struct run_bounds *bounds)
{
    put_text(object, "verdict", verdict_name(run->verdict));
    put_json(object, "healthy", json_boolean(run->healthy));
    put_resources(object, run);
    put_nodes(object, run, bounds->ranks);
    put_figure(object, "spin_core_s", run->spin_core_s);
    put_figure(object, "serial_s", run->region_count > 0 ? run->serial_s : NAN);
    put_json(object, "thread_rows", threads_to_json(run, bounds->ranks));
    put_json(object, "regions", regions_to_json(run, bounds->functions));
    put_named_regions(object, run, bounds->functions);
    put_json(object, "calls", calls_to_json(run, bounds->functions));
    put_json(object, "lines", lines_to_json(run, bounds->functions));
    put_json(object, "libraries", libraries_to_json(run, bounds->functions));
    put_json(object, "stacks", stacks_to_json(run, bounds->frames));
    put_json(object, "stacks_partial",
             json_boolean(run->stacks_cut || run->stack_count > bounds->frames));
    put_json(object, "crash", crash_to_json(run));
    put_json(object, "timeline",
             bounds->timeline && run->timeline_count > 0 ? timeline_to_json(run) : json_null());
}
