/* Merges the function times of a run's ranks. The work grows with the times that were recorded, not
 * with functions times ranks: a rank that never ran a function is not visited for it. */
#include <stdlib.h>
#include <string.h>

#include "analysis/core/records.h"
#include "common/base/bounds.h"

struct merged {
    uint32_t number;
    const struct known_function *function;
    size_t next_rank; /* index of the first rank that the tallies have yet to hear of */
    struct tally self;
    struct tally total;
    bool has_callees; /* on some rank its total time is not its self time */
    double blocked_s;
    double main_cpu_s;
    double other_threads_cpu_s;
};

struct merger {
    struct run *run;
    uint32_t *places; /* by function: its index in merged, plus one */
    struct merged *merged;
    size_t count;
};

static void number_functions(struct merger *merger)
{
    for (size_t rank = 0; rank < merger->run->ranks_reported; rank++) {
        for_each_function_time(time, &merger->run->processes[rank]->times) {
            if (!merger->places[time.function])
                merger->places[time.function] = ++merger->count;
        }
    }
}

/* One zero stands for all the ranks that were skipped: it settles the minimum and its rank. */
static void skip_to_rank(const struct run *run, struct merged *merged, size_t rank)
{
    if (merged->next_rank < rank) {
        tally_add(&merged->self, 0, run->rank_rows[merged->next_rank].rank);
        tally_add(&merged->total, 0, run->rank_rows[merged->next_rank].rank);
    }
    merged->next_rank = rank + 1;
}

static void tally_rank(struct merger *merger, size_t rank, const struct known_function *functions)
{
    const struct process_record *process = merger->run->processes[rank];

    for_each_function_time(time, &process->times) {
        size_t i = time.next - 1;
        struct function_rest rest = process->rests ? process->rests[i] : (struct function_rest){0};
        struct merged *merged = &merger->merged[merger->places[time.function] - 1];

        merged->number = time.function;
        merged->function = &functions[time.function];
        skip_to_rank(merger->run, merged, rank);
        tally_add(&merged->self, time.self_s, merger->run->rank_rows[rank].rank);
        tally_add(&merged->total, time.total_s, merger->run->rank_rows[rank].rank);
        merged->has_callees |= time.total_s != time.self_s;
        merged->blocked_s += rest.blocked_s;
        merged->main_cpu_s +=
            process->main_cpu_s ? process->main_cpu_s[i] : (double)time.self_s - rest.blocked_s;
        merged->other_threads_cpu_s += rest.other_threads_cpu_s;
    }
}

static int order_merged(const void *left, const void *right)
{
    const struct merged *a = left;
    const struct merged *b = right;

    return ORDER(b->self.sum, a->self.sum)
               ?: ORDER(b->other_threads_cpu_s, a->other_threads_cpu_s)
               ?: ORDER(b->total.sum, a->total.sum)
               ?: strcmp(a->function->name, b->function->name)
               ?: strcmp(a->function->library, b->function->library);
}

static struct function_row row_of(const struct merged *merged, const struct sampling *sampling)
{
    struct function_row row = {
        .number = merged->number,
        .name = merged->function->name,
        .library = merged->function->library,
        .group = merged->function->group,
        .origin = merged->function->origin,
        .self_s = tally_spread(&merged->self, sampling->ranks),
        .total_s = tally_spread(&merged->total, sampling->ranks),
        .blocked_s = merged->blocked_s / (double)sampling->ranks,
        .all_threads_cpu_s = merged->main_cpu_s + merged->other_threads_cpu_s,
        .other_threads_cpu_s = merged->other_threads_cpu_s,
        .has_callees = merged->has_callees,
    };

    row.imbalance = imbalance_of(&row.self_s, sampling);
    return row;
}

static void fill_rows(struct merger *merger, const struct known_function *functions,
                      const struct sampling *sampling)
{
    for (size_t rank = 0; rank < merger->run->ranks_reported; rank++)
        tally_rank(merger, rank, functions);
    qsort(merger->merged, merger->count, sizeof *merger->merged, order_merged);
    for (size_t i = 0; i < merger->count; i++) {
        skip_to_rank(merger->run, &merger->merged[i], merger->run->ranks_reported);
        merger->run->functions[i] = row_of(&merger->merged[i], sampling);
        merger->run->other_threads_cpu_s += merger->merged[i].other_threads_cpu_s;
    }
    merger->run->function_count = merger->count;
}

int functions_merge(struct analysis *analysis, const struct sampling *sampling, struct run *run)
{
    struct merger merger = {.run = run, .places = analysis_scratch(analysis)};
    int result = -1;

    if (!merger.places)
        return -1;
    number_functions(&merger);
    run->functions_by_rank = lesser(merger.count, RUN_MAX_CELLS / greater(1, run->ranks_reported));
    merger.merged = calloc(merger.count + 1, sizeof *merger.merged);
    run->functions = arena_array(&analysis->arena, merger.count, sizeof *run->functions);
    if (merger.merged && run->functions) {
        fill_rows(&merger, catalog_functions(analysis->catalog), sampling);
        result = 0;
        for (size_t i = 0; i < merger.count; i++)
            merger.places[merger.merged[i].number] = 0;
    }
    free(merger.merged);
    return result;
}
