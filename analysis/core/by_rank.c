#include "analysis/core/by_rank.h"

#include <stdlib.h>

#include "analysis/core/records.h"
#include "common/base/bounds.h"

#define CELLS_AT_ONCE (RUN_MAX_CELLS / 5)

static void fill_rank(const struct by_rank *times, size_t rank)
{
    const struct run *run = times->run;
    const struct process_record *process = run->processes[rank];
    float *totals = times->cells + times->count * run->ranks_reported;
    size_t callers = 0;

    for (size_t i = 0; i < process->time_count; i++) {
        struct function_time time = process->times[i];
        size_t row = time.function - times->first;
        size_t cell = row * run->ranks_reported + rank;

        callers += time.has_callees;
        if (row >= times->count)
            continue;
        times->cells[cell] = time.self_s;
        if (run->functions[time.function].has_callees)
            totals[cell] = time.has_callees ? process->total_s[callers - 1] : time.self_s;
    }
}

static int fill_from(struct by_rank *times, size_t first)
{
    size_t ranks = times->run->ranks_reported;
    size_t left = lesser(times->wanted, times->run->functions_by_rank) - first;
    size_t count = lesser(left, greater(1, CELLS_AT_ONCE / ranks));

    by_rank_release(times);
    times->cells = calloc(2 * count * ranks + 1, sizeof *times->cells);
    if (!times->cells)
        return -1;
    times->first = first;
    times->count = count;
    for (size_t rank = 0; rank < ranks; rank++)
        fill_rank(times, rank);
    return 0;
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
