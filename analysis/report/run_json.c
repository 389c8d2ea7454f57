/* One run as JSON, within bounds on its lists. */
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/stats.h"
#include "analysis/report/fields.h"
#include "common/base/text.h"

#define FUNCTIONS_BY_RANK 20

static const char *mpi_name(const char *path)
{
    static const struct {
        const char *pattern;
        const char *name;
    } makers[] = {
        {"*/libmpi.so.[24]0*", "Open MPI"},
        {"*/libmpi_cray*", "Cray MPICH"},
        {"*/libmpi_gnu*", "Cray MPICH"},
        {"*/libmpi_intel*", "Cray MPICH"},
        {"*mvapich*", "MVAPICH"},
        {"*/libmpich*", "MPICH"},
        {"*/intel/*mpi/*", "Intel MPI"},
        {"*openmpi*", "Open MPI"},
        {"*mpich*", "MPICH"},
    };

    for (size_t i = 0; i < sizeof makers / sizeof *makers; i++) {
        if (fnmatch(makers[i].pattern, path, FNM_CASEFOLD) == 0)
            return makers[i].name;
    }
    return text_file_name(path);
}

static double share_pct(const struct run *run, double seconds)
{
    return run->time_s > 0 ? 100 * seconds / run->time_s : NAN;
}

static json_t *shares_to_json(const struct run *run)
{
    struct fields fields = {json_object()};

    put_figure(&fields, "compute_pct", share_pct(run, run->compute_s));
    put_figure(&fields, "mpi_pct", share_pct(run, run->mpi_s));
    put_figure(&fields, "io_pct", share_pct(run, run->io_s));
    put_figure(&fields, "idle_pct", share_pct(run, run->idle_s));
    return fields.json;
}

static json_t *efficiency_to_json(const struct run *run)
{
    struct fields fields = {json_object()};

    put_figure(&fields, "load_balance_pct", 100 * run->load_balance);
    put_figure(&fields, "communication_pct", 100 * run->communication_efficiency);
    put_figure(&fields, "parallel_pct", 100 * run->parallel_efficiency);
    return fields.json;
}

static json_t *findings_to_json(const struct run *run)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < run->finding_count; i++) {
        struct fields fields = {json_object()};

        put_text(&fields, "id", run->findings[i].id);
        put_text(&fields, "text", run->findings[i].text);
        put_figure(&fields, "saving_s", run->findings[i].saving_s);
        put_figure(&fields, "saving_core_s", run->findings[i].saving_core_s);
        put_item(&list, fields.json);
    }
    return list.json;
}

static json_t *groups_to_json(const struct run *run)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < run->group_count; i++) {
        const struct group_row *row = &run->groups[i];
        struct fields fields = {json_object()};

        put_text(&fields, "name", group_name(row->group));
        put_figure(&fields, "share_pct", share_pct(run, row->self_s.mean));
        put_spread(&fields, "self_s", &row->self_s);
        put_imbalance(&fields, &row->imbalance);
        put_item(&list, fields.json);
    }
    return list.json;
}

static json_t *by_rank_to_json(const float *seconds, const struct choice *ranks)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < ranks->count; i++)
        put_item(&list, figure_to_json(seconds[ranks->indexes[i]]));
    return list.json;
}

static json_t *function_to_json(const struct run *run, size_t index, const struct choice *ranks)
{
    const struct function_row *row = &run->functions[index];
    struct fields fields = {json_object()};

    put_json(&fields, "name", json_string(row->name));
    put_text(&fields, "library", row->library);
    put_text(&fields, "group", group_name(row->group));
    put_figure(&fields, "share_pct", share_pct(run, row->self_s.mean));
    put_spread(&fields, "self_s", &row->self_s);
    put_spread(&fields, "total_s", &row->total_s);
    put_imbalance(&fields, &row->imbalance);
    put_figure(&fields, "blocked_s", row->blocked_s);
    put_figure(&fields, "all_threads_cpu_s", row->all_threads_cpu_s);
    put_figure(&fields, "other_threads_cpu_s", row->other_threads_cpu_s);
    if (row->calls)
        put_spread(&fields, "calls", row->calls);
    else if (run->full)
        put_json(&fields, "calls", json_null());
    if (index < FUNCTIONS_BY_RANK && row->self_by_rank)
        put_json(&fields, "self_by_rank_s", by_rank_to_json(row->self_by_rank, ranks));
    return fields.json;
}

static json_t *rank_to_json(const struct rank_row *row)
{
    struct fields fields = {json_object()};

    put_count(&fields, "rank", row->rank);
    put_text(&fields, "node", row->node);
    put_count(&fields, "step", row->step_id);
    put_count(&fields, "threads", row->threads);
    put_figure(&fields, "elapsed_s", row->elapsed_s);
    put_figure(&fields, "compute_s", row->compute_s);
    put_figure(&fields, "mpi_s", row->mpi_s);
    put_figure(&fields, "io_s", row->io_s);
    put_figure(&fields, "idle_s", row->idle_s);
    put_figure(&fields, "core_wait_s", row->core_wait_s);
    put_figure(&fields, "blocked_s", row->blocked_s);
    put_figure(&fields, "cpu_s", row->cpu_s);
    put_figure(&fields, "user_s", row->user_s);
    put_figure(&fields, "system_s", row->system_s);
    put_figure(&fields, "peak_rss_kib", row->peak_rss_kib);
    put_figure(&fields, "spin_s", row->spin_s);
    put_amount(&fields, "read_bytes", row->read_bytes);
    put_amount(&fields, "written_bytes", row->written_bytes);
    put_text(&fields, "cpus", row->cpus);
    put_json(&fields, "counters", counts_to_json(row->counts));
    put_ending(&fields, row->ending);
    return fields.json;
}

static json_t *run_quality_to_json(const struct quality *quality)
{
    struct fields fields = {json_object()};

    put_count(&fields, "samples", quality->samples);
    put_count(&fields, "blocked_samples", quality->blocked_samples);
    put_count(&fields, "samples_dropped", quality->samples_dropped);
    put_count(&fields, "stacks_cut", quality->stacks_cut);
    put_count(&fields, "threads_not_sampled", quality->threads_not_sampled);
    put_figure(&fields, "rate_hz", quality->rate_hz);
    put_count(&fields, "asked_rate_hz", quality->asked_rate_hz);
    put_count(&fields, "lowest_rate_hz", quality->lowest_rate_hz);
    put_figure(&fields, "share_error_pct", quality->share_error_pct);
    return fields.json;
}

/* Evenly spaced ranks, and the two at the ends of the imbalance. */
static struct choice choose_ranks(const struct run *run, size_t most)
{
    struct choice choice = {.indexes = calloc(most, sizeof *choice.indexes)};
    size_t stride = run->ranks_reported <= most ? 1 : (run->ranks_reported + most - 3) / (most - 2);

    for (size_t i = 0; choice.indexes && i < run->ranks_reported; i++) {
        uint32_t rank = run->rank_rows[i].rank;

        if (i % stride == 0 || rank == run->useful_s.min_rank || rank == run->useful_s.max_rank)
            choice.indexes[choice.count++] = i;
    }
    return choice;
}

static int order_indexes(const void *left, const void *right)
{
    return ORDER(*(const size_t *)left, *(const size_t *)right);
}

static int order_by_weight(const void *left, const void *right, void *context)
{
    const struct run *run = context;
    const struct function_row *a = &run->functions[*(const size_t *)left];
    const struct function_row *b = &run->functions[*(const size_t *)right];
    double ranks = run->ranks_reported;

    return ORDER(b->calls != NULL, a->calls != NULL) ?: ORDER(b->total_s.mean * ranks + b->other_threads_cpu_s,
                 a->total_s.mean * ranks + a->other_threads_cpu_s)
               ?: order_indexes(left, right);
}

/* Half of the places go by self time, and the rest to counted calls, heavy callers and other
 * threads' work. */
static struct choice choose_functions(const struct run *run, size_t most)
{
    struct choice choice = {calloc(run->function_count + 1, sizeof(size_t)), run->function_count};

    for (size_t i = 0; choice.indexes && i < choice.count; i++)
        choice.indexes[i] = i;
    if (choice.indexes && choice.count > most) {
        qsort_r(choice.indexes + most / 2, choice.count - most / 2, sizeof(size_t), order_by_weight,
                (void *)run);
        choice.count = most;
        qsort(choice.indexes, choice.count, sizeof(size_t), order_indexes);
    }
    return choice;
}

static void put_tables(struct fields *object, const struct run *run,
                       const struct run_bounds *bounds)
{
    struct choice functions = choose_functions(run, bounds->functions);
    struct choice ranks = choose_ranks(run, bounds->ranks);
    struct fields function_list = {functions.indexes ? json_array() : NULL};
    struct fields rank_list = {ranks.indexes ? json_array() : NULL};

    for (size_t i = 0; functions.indexes && i < functions.count; i++)
        put_item(&function_list, function_to_json(run, functions.indexes[i], &ranks));
    for (size_t i = 0; ranks.indexes && i < ranks.count; i++)
        put_item(&rank_list, rank_to_json(&run->rank_rows[ranks.indexes[i]]));
    put_json(object, "functions", function_list.json);
    put_count(object, "functions_omitted", run->function_count - functions.count);
    put_json(object, "rank_rows", rank_list.json);
    put_count(object, "rank_rows_omitted", run->ranks_reported - ranks.count);
    put_traffic(object, run, &ranks, bounds);
    free(functions.indexes);
    free(ranks.indexes);
}

static void put_layout(struct fields *object, const struct run *run)
{
    put_json(object, "program", json_string(run->program));
    put_json(object, "command", json_string(run->command));
    put_json(object, "forked", json_boolean(run->forked));
    put_count(object, "ranks", run->ranks);
    put_count(object, "ranks_reported", run->ranks_reported);
    put_count(object, "nodes", run->nodes);
    put_count(object, "threads", run->threads);
    put_json(object, "uses_mpi", json_boolean(run->uses_mpi));
    put_text(object, "mpi", mpi_name(run->mpi_library));
    put_text(object, "mpi_library", run->mpi_library);
}

static json_t *modules_to_json(const char *modules)
{
    struct fields list = {json_array()};

    while (*(modules += strspn(modules, ":"))) {
        size_t length = strcspn(modules, ":");

        put_item(&list, json_stringn(modules, length));
        modules += length;
    }
    return list.json;
}

static void put_setting(struct fields *object, const struct run *run)
{
    put_text(object, "workload", run->workload);
    put_text(object, "fingerprint", run->fingerprint);
    put_text(object, "cpu_model", run->cpu_model);
    put_text(object, "kernel", run->kernel);
    put_json(object, "history", json_null()); /* only the server knows of other runs */
    put_json(object, "modules", *run->modules ? modules_to_json(run->modules) : json_null());
}

json_t *run_to_json(const struct run *run, const struct run_bounds *bounds)
{
    struct fields fields = {json_object()};

    put_layout(&fields, run);
    put_setting(&fields, run);
    put_figure(&fields, "start", seconds_of(run->start_us));
    put_figure(&fields, "elapsed_s", run->elapsed_s);
    put_figure(&fields, "net_elapsed_s", run->net_elapsed_s);
    put_figure(&fields, "cpu_s", run->cpu_s);
    put_figure(&fields, "other_threads_cpu_s", run->other_threads_cpu_s);
    put_figure(&fields, "allocated_core_s", run->allocated_core_s);
    put_ending(&fields, run->ending);
    put_count(&fields, "ending_rank", run->ending_rank);
    put_figure(&fields, "time_s", run->time_s);
    put_json(&fields, "shares", shares_to_json(run));
    put_figure(&fields, "core_wait_s", run->core_wait_s);
    put_spread(&fields, "peak_rss_kib", &run->peak_rss_kib);
    put_spread(&fields, "useful_s", &run->useful_s);
    put_imbalance(&fields, &run->imbalance);
    put_json(&fields, "efficiency", efficiency_to_json(run));
    put_json(&fields, "findings", findings_to_json(run));
    put_json(&fields, "groups", groups_to_json(run));
    put_tables(&fields, run, bounds);
    put_details(&fields, run, bounds);
    put_json(&fields, "quality", run_quality_to_json(&run->quality));
    return fields.json;
}
