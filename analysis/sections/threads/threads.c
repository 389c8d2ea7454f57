#include "analysis/sections/threads/threads.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "analysis/sections/threads/survey.h"
#include "common/base/bounds.h"

static void merge_thread(const struct known_function *functions, struct run *run, uint32_t index)
{
    struct thread_row *row = &threads_of(run)->rows[index];
    struct tally work = {0};

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct team *team = process_threads_of(run->processes[i])->team;
        const struct thread_time *time =
            team && index < team->thread_count ? &team->threads[index] : NULL;

        if (!time)
            continue;
        if (work.count == 0 || time->work_s > work.spread.max)
            row->function = time->function ? functions[time->function].name : "";
        tally_add(&work, time->work_s, run->rank_rows[i].rank);
        row->spin_s += time->spin_s;
        row->blocked_s += time->blocked_s;
        row->lock_wait_s += time->lock_wait_s;
        row->core_wait_s += time->core_wait_s;
    }
    row->ranks = (uint32_t)work.count;
    row->work_s = tally_spread(&work, work.count);
    row->spin_s /= row->ranks;
    row->blocked_s /= row->ranks;
    row->lock_wait_s /= row->ranks;
    row->core_wait_s /= row->ranks;
}

static void add_region(struct run *run, struct parallel_row *row, const struct region_time *time,
                       const struct known_function *functions)
{
    row->name = functions[time->function].name;
    row->mean_s += (double)time->mean_s / run->ranks_reported;
    row->max_s += (double)time->max_s / run->ranks_reported;
}

static void merge_team(struct run *run, const struct team *team,
                       const struct known_function *functions)
{
    struct threads *threads = run->sections[SECTION_THREADS];

    for (uint32_t i = 0; i < team->region_count; i++) {
        const char *name = functions[team->regions[i].function].name;
        size_t place = 0;

        while (place < threads->openmp_region_count && threads->openmp_regions[place].name != name)
            place++;
        if (place == OPENMP_REGIONS_MAX)
            continue;
        threads->openmp_region_count += place == threads->openmp_region_count;
        add_region(run, &threads->openmp_regions[place], &team->regions[i], functions);
    }
    if (team->workers.max_s > 0)
        add_region(run, &threads->workers, &team->workers, functions);
    if (team->size > threads->team_size)
        threads->team_size = team->size;
    if (team->serial_s > 0 && !threads->serial_function)
        threads->serial_function = functions[team->serial_function].name;
    threads->serial_s += (double)team->serial_s / run->ranks_reported;
}

static int order_regions(const void *left, const void *right)
{
    const struct parallel_row *a = left;
    const struct parallel_row *b = right;

    return ORDER(b->max_s, a->max_s) ?: strcmp(a->name, b->name);
}

static void judge_region(struct parallel_row *row, const struct run *run)
{
    struct sampling sampling = sampling_of(threads_of(run)->team_size, 1 / run->quality.rate_hz);

    row->imbalance =
        imbalance_of(&(struct spread){.mean = row->mean_s, .max = row->max_s}, &sampling);
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct threads *threads = run->sections[SECTION_THREADS];
    const struct known_function *functions = catalog_functions(analysis->catalog);

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_threads *process = process_threads_of(run->processes[i]);

        if (process->team && process->team->thread_count > threads->count)
            threads->count = process->team->thread_count;
        threads->spin_core_s += process->spin_s;
        threads->runnable_core_s += process->runnable_s;
        threads->matrix_cpu_s += process->matrix_cpu_s;
        threads->reference_blas_cpu_s += process->reference_blas_cpu_s;
    }
    if (threads->count == 0)
        return 0;
    threads->rows = arena_array(&analysis->arena, threads->count, sizeof *threads->rows);
    threads->openmp_regions =
        arena_array(&analysis->arena, OPENMP_REGIONS_MAX, sizeof *threads->openmp_regions);
    if (!threads->rows || !threads->openmp_regions)
        return -1;
    for (uint32_t index = 0; index < threads->count; index++)
        merge_thread(functions, run, index);
    for (size_t i = 0; i < run->ranks_reported; i++) {
        if (process_threads_of(run->processes[i])->team)
            merge_team(run, process_threads_of(run->processes[i])->team, functions);
    }
    qsort(threads->openmp_regions, threads->openmp_region_count, sizeof *threads->openmp_regions,
          order_regions);
    for (size_t i = 0; i < threads->openmp_region_count; i++)
        judge_region(&threads->openmp_regions[i], run);
    judge_region(&threads->workers, run);
    return 0;
}

static json_t *threads_to_json(const struct threads *threads, size_t most)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < lesser(threads->count, most); i++) {
        const struct thread_row *row = &threads->rows[i];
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

static json_t *regions_to_json(const struct threads *threads, size_t most)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < lesser(threads->openmp_region_count, most); i++) {
        struct fields fields = {json_object()};

        put_text(&fields, "function", threads->openmp_regions[i].name);
        put_figure(&fields, "mean_s", threads->openmp_regions[i].mean_s);
        put_figure(&fields, "max_s", threads->openmp_regions[i].max_s);
        put_imbalance(&fields, &threads->openmp_regions[i].imbalance);
        put_item(&list, fields.json);
    }
    return list.json;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct threads *threads = threads_of(view->run);

    put_figure(object, "spin_core_s", threads->spin_core_s);
    put_figure(object, "serial_s", threads->openmp_region_count > 0 ? threads->serial_s : NAN);
    put_json(object, "thread_rows", threads_to_json(threads, view->bounds->ranks));
    put_json(object, "regions", regions_to_json(threads, view->bounds->functions));
}

static void rank_to_json(struct fields *object, const struct process_record *process)
{
    put_figure(object, "spin_s", process_threads_of(process)->spin_s);
}

const struct section threads_section = {
    .name = "threads",
    .process_size = sizeof(struct process_threads),
    .run_size = sizeof(struct threads),
    .digest = survey_threads,
    .merge = merge,
    .to_json = to_json,
    .rank_to_json = rank_to_json,
    .text = &threads_text,
};
