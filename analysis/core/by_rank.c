#include "analysis/core/by_rank.h"

#include <stdlib.h>

#include "analysis/core/records.h"
#include "common/base/bounds.h"

#define CELLS_AT_ONCE (RUN_MAX_CELLS / 5)

/* Where a function's times go. Both are NULL for one that is not among the cells. */
struct target {
    float *self_s;
    float *total_s;
};

static void fill_cells(const struct run *run, const struct target *targets, size_t target_count)
{
    for (size_t rank = 0; rank < run->ranks_reported; rank++) {
        for_each_function_time(time, &run->processes[rank]->times) {
            if (time.function >= target_count || !targets[time.function].self_s)
                continue;
            targets[time.function].self_s[rank] = time.self_s;
            if (targets[time.function].total_s)
                targets[time.function].total_s[rank] = time.total_s;
        }
    }
}

static int fill_from(struct by_rank *times, size_t first)
{
    const struct function_row *rows = times->run->functions + first;
    size_t ranks = times->run->ranks_reported;
    size_t left = lesser(times->wanted, times->run->functions_by_rank) - first;
    size_t count = lesser(left, greater(1, CELLS_AT_ONCE / ranks));
    size_t target_count = 1;
    struct target *targets; /* by the catalog's numbers */

    by_rank_release(times);
    for (size_t i = 0; i < count; i++)
        target_count = greater(target_count, rows[i].number + 1);
    targets = calloc(target_count, sizeof *targets);
    times->cells = targets ? calloc(2 * count * ranks + 1, sizeof *times->cells) : NULL;
    if (times->cells) {
        times->first = first;
        times->count = count;
        for (size_t i = 0; i < count; i++) {
            targets[rows[i].number] = (struct target){
                .self_s = times->cells + i * ranks,
                .total_s = rows[i].has_callees ? times->cells + (count + i) * ranks : NULL};
        }
        fill_cells(times->run, targets, target_count);
    }
    free(targets);
    return times->cells ? 0 : -1;
}

int by_rank_read(struct by_rank *times, size_t function)
{
    const struct run *run = times->run;

    times->self_s = NULL;
    times->total_s = NULL;
    if (function >= lesser(times->wanted, run->functions_by_rank))
        return 0;
    if (function - times->first >= times->count && fill_from(times, function) < 0)
        return -1;
    times->self_s = times->cells + (function - times->first) * run->ranks_reported;
    if (run->functions[function].has_callees)
        times->total_s = times->self_s + times->count * run->ranks_reported;
    return 0;
}

void by_rank_release(struct by_rank *times)
{
    free(times->cells);
    *times = (struct by_rank){.run = times->run, .wanted = times->wanted};
}
