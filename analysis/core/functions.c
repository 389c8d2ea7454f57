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
    const struct known_function *functions;
    VECTOR(struct merged) merged;
};

/* NULL for lack of memory. */
static struct merged *merged_for(struct merger *merger, uint32_t function)
{
    if (!merger->places[function]) {
        struct merged added = {.number = function, .function = &merger->functions[function]};

        if (vector_push(&merger->merged, added) < 0)
            return NULL;
        merger->places[function] = merger->merged.count;
    }
    return &merger->merged.items[merger->places[function] - 1];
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

static int tally_rank(struct merger *merger, size_t index)
{
    const struct process_record *process = merger->run->processes[index];
    uint32_t rank = merger->run->rank_rows[index].rank;

    for_each_function_time(time, &process->times) {
        size_t i = time.next - 1;
        struct function_rest rest = process->rests ? process->rests[i] : (struct function_rest){0};
        struct merged *merged = merged_for(merger, time.function);

        if (!merged)
            return -1;
        skip_to_rank(merger->run, merged, index);
        tally_add(&merged->self, time.self_s, rank);
        tally_add(&merged->total, time.total_s, rank);
        merged->has_callees |= time.total_s != time.self_s;
        merged->blocked_s += rest.blocked_s;
        merged->main_cpu_s +=
            process->main_cpu_s ? process->main_cpu_s[i] : (double)time.self_s - rest.blocked_s;
        merged->other_threads_cpu_s += rest.other_threads_cpu_s;
    }
    return 0;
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

static int fill_rows(struct merger *merger, struct arena *arena, const struct sampling *sampling)
{
    struct run *run = merger->run;
    size_t count = merger->merged.count;

    run->functions = arena_array(arena, count, sizeof *run->functions);
    if (!run->functions)
        return -1;
    vector_sort(&merger->merged, order_merged);
    for (size_t i = 0; i < count; i++) {
        struct merged *merged = &merger->merged.items[i];

        skip_to_rank(run, merged, run->ranks_reported);
        run->functions[i] = row_of(merged, sampling);
        run->other_threads_cpu_s += merged->other_threads_cpu_s;
    }
    run->function_count = count;
    run->functions_by_rank = lesser(count, RUN_MAX_CELLS / greater(1, run->ranks_reported));
    return 0;
}

int functions_merge(struct analysis *analysis, const struct sampling *sampling, struct run *run)
{
    struct merger merger = {.run = run,
                            .places = analysis_scratch(analysis),
                            .functions = catalog_functions(analysis->catalog)};
    int result = merger.places ? 0 : -1;

    for (size_t i = 0; result == 0 && i < run->ranks_reported; i++)
        result = tally_rank(&merger, i);
    for (size_t i = 0; i < merger.merged.count; i++)
        merger.places[merger.merged.items[i].number] = 0;
    if (result == 0)
        result = fill_rows(&merger, &analysis->arena, sampling);
    vector_release(&merger.merged);
    return result;
}
