/* One run as JSON, within bounds on its lists. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/by_rank.h"
#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "analysis/report/mpi_name.h"
#include "common/base/text.h"

#define FUNCTIONS_BY_RANK 20

static const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_TOO_SHORT] = "too_short",
        [VERDICT_UNKNOWN] = NULL,
        [VERDICT_COMPUTE] = "compute",
        [VERDICT_MPI] = "mpi",
        [VERDICT_IO] = "io",
        [VERDICT_IDLE] = "idle",
        [VERDICT_GPU] = "gpu",
        [VERDICT_HOST] = "host",
    };

    return names[verdict];
}

static double share_pct(const struct run *run, double seconds)
{
    return share_of(seconds, run->time_s);
}

static json_t *shares_to_json(const struct run *run)
{
    struct fields fields = {json_object()};

    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        put_figure(&fields, activity_types[activity].share_key,
                   share_pct(run, run->activity_s[activity]));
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

        put_finding(&fields, &run->findings[i]);
        put_item(&list, fields.json);
    }
    return list.json;
}

static json_t *unjudged_to_json(const struct run *run)
{
    static const char *const reasons[UNJUDGED_COUNT][2] = {
        [UNJUDGED_UNNAMED] = {"unnamed", "much of its time has no name"},
        [UNJUDGED_UNPLACED] = {"unplaced", "much of its time is at no known place"},
        [UNJUDGED_THREADS] = {"threads", "much of its CPU time was not sampled"},
        [UNJUDGED_RANKS] = {"ranks", "some of its ranks are missing"},
        [UNJUDGED_PROGRAMS] = {"programs", "other programs of the job were not sampled"},
        [UNJUDGED_SCRIPT] = {"script", "much of the job is in its script, between the programs"},
        [UNJUDGED_ENDING] = {"ending", "it may have failed, since its exit status was not seen"},
        [UNJUDGED_NODES] = {"nodes", "the profiles of some nodes are missing"},
    };
    struct fields list = {json_array()};

    for (enum unjudged reason = 0; reason < UNJUDGED_COUNT; reason++) {
        if (run->unjudged & 1U << reason)
            put_item(&list,
                     json_pack("{s:s, s:s}", "id", reasons[reason][0], "text", reasons[reason][1]));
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

static json_t *function_to_json(const struct run_json *view, size_t index, struct by_rank *times)
{
    const struct run *run = view->run;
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
    else if (run->calls_counted)
        put_json(&fields, "calls", json_null());
    if (row->calls)
        put_json(&fields, "calls_exact", json_boolean(!row->calls_may_be_short));
    if (by_rank_read(times, index) < 0)
        put_json(&fields, "self_by_rank_s", NULL); /* which gives the object up */
    else if (times->self_s)
        put_json(&fields, "self_by_rank_s", by_rank_to_json(times->self_s, &view->ranks));
    return fields.json;
}

static json_t *rank_to_json(const struct run *run, size_t index)
{
    const struct rank_row *row = &run->rank_rows[index];
    struct fields fields = {json_object()};

    put_count(&fields, "rank", row->rank);
    put_text(&fields, "node", row->node);
    put_count(&fields, "step", row->step_id);
    put_count(&fields, "threads", row->threads);
    put_figure(&fields, "elapsed_s", row->elapsed_s);
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        put_figure(&fields, activity_types[activity].seconds_key, row->activity_s[activity]);
    put_figure(&fields, "core_wait_s", row->core_wait_s);
    put_figure(&fields, "blocked_s", row->blocked_s);
    put_figure(&fields, "cpu_s", row->cpu_s);
    put_figure(&fields, "user_s", row->user_s);
    put_figure(&fields, "system_s", row->system_s);
    put_figure(&fields, "peak_rss_kib", row->peak_rss_kib);
    put_ending(&fields, row->ending);
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        if (sections[id]->rank_to_json)
            sections[id]->rank_to_json(&fields, run->processes[index]);
    }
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

static void put_functions(struct fields *object, const struct run_json *view)
{
    struct choice functions = choose_functions(view->run, view->bounds->functions);
    struct fields list = {functions.indexes ? json_array() : NULL};
    struct by_rank times = {.run = view->run, .wanted = FUNCTIONS_BY_RANK};

    for (size_t i = 0; functions.indexes && i < functions.count; i++)
        put_item(&list, function_to_json(view, functions.indexes[i], &times));
    by_rank_release(&times);
    put_json(object, "functions", list.json);
    put_count(object, "functions_omitted", view->run->function_count - functions.count);
    free(functions.indexes);
}

static void put_ranks(struct fields *object, const struct run_json *view)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < view->ranks.count; i++)
        put_item(&list, rank_to_json(view->run, view->ranks.indexes[i]));
    put_json(object, "rank_rows", list.json);
    put_count(object, "rank_rows_omitted", view->run->ranks_reported - view->ranks.count);
}

static void put_layout(struct fields *object, const struct run *run)
{
    static const char *const kinds[] = {
        [RUN_RANKS] = "ranks",
        [RUN_FORKED] = "forked",
        [RUN_SPAWNED] = "spawned",
        [RUN_TASKS] = "tasks",
    };

    put_json(object, "program", json_string(run->program));
    put_json(object, "command", json_string(run->command));
    put_text(object, "kind", kinds[run->kind]);
    put_json(object, "forked", json_boolean(!run_has_ranks(run)));
    put_json(object, "dispatcher", json_boolean(run->dispatcher));
    put_count(object, "ranks", run->ranks);
    put_count(object, "ranks_reported", run->ranks_reported);
    put_count(object, "threads", run->threads);
    put_json(object, "uses_mpi", json_boolean(run->uses_mpi));
    put_text(object, "mpi", mpi_name(run->mpi_library));
    put_text(object, "mpi_library", run->mpi_library);
    put_text(object, "gpu_library", run->gpu_library);
}

json_t *run_to_json(const struct run *run, const struct run_bounds *bounds)
{
    struct run_json view = {run, bounds, choose_ranks(run, bounds->ranks)};
    struct fields fields = {view.ranks.indexes ? json_object() : NULL};

    put_layout(&fields, run);
    put_figure(&fields, "start", seconds_of(run->start_us));
    put_figure(&fields, "elapsed_s", run->elapsed_s);
    put_figure(&fields, "cpu_s", run->cpu_s);
    put_figure(&fields, "other_threads_cpu_s", run->other_threads_cpu_s);
    put_ending(&fields, run->ending);
    put_count(&fields, "ending_rank", run->ending_rank);
    put_json(&fields, "failed", json_boolean(run->failed));
    put_figure(&fields, "time_s", run->time_s);
    put_figure(&fields, "delegated_s", run->delegated_s);
    put_json(&fields, "shares", shares_to_json(run));
    put_figure(&fields, "core_wait_s", run->core_wait_s);
    put_spread(&fields, "peak_rss_kib", &run->peak_rss_kib);
    put_spread(&fields, "useful_s", &run->useful_s);
    put_imbalance(&fields, &run->imbalance);
    put_json(&fields, "efficiency", efficiency_to_json(run));
    put_text(&fields, "verdict", verdict_name(run->verdict));
    put_json(&fields, "healthy", json_boolean(run->healthy));
    put_json(&fields, "not_judged", unjudged_to_json(run));
    put_json(&fields, "history", json_null()); /* only the server knows of other runs */
    put_json(&fields, "findings", findings_to_json(run));
    put_json(&fields, "groups", groups_to_json(run));
    put_functions(&fields, &view);
    put_ranks(&fields, &view);
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        if (sections[id]->to_json)
            sections[id]->to_json(&fields, &view);
    }
    put_json(&fields, "quality", run_quality_to_json(&run->quality));
    free(view.ranks.indexes);
    return fields.json;
}
