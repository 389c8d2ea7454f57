/* Estimates how much of a blocking collective's time is spent waiting for late ranks.
 *
 * In each collective among N ranks one rank comes last, and waits for nobody. So among all the
 * calls of one size and one N, on all ranks, the fastest Nth shows the operation itself. What a
 * rank's calls took beyond that is its waiting. It does not matter which rank is late when. */
#include <math.h>
#include <stdlib.h>

#include "analysis/sections/traffic/records.h"

struct rank_bin {
    struct time_bin bin;
    uint32_t member;
};

static int order_classes(const struct time_bin *a, const struct time_bin *b)
{
    return ORDER(a->size_class, b->size_class) ?: ORDER(a->ranks, b->ranks);
}

static int order_bins(const void *left, const void *right)
{
    const struct rank_bin *a = left;
    const struct rank_bin *b = right;

    return order_classes(&a->bin, &b->bin) ?: ORDER(a->bin.rough, b->bin.rough)
               ?: ORDER(a->bin.time_s / a->bin.calls, b->bin.time_s / b->bin.calls)
               ?: ORDER(a->member, b->member);
}

/* Returns how many there are. `bins` may be NULL. */
static size_t gather_bins(const struct run *run, const char *name, struct rank_bin *bins)
{
    size_t count = 0;

    for (uint32_t member = 0; member < run->ranks_reported; member++) {
        const struct process_record *process = run->processes[member];
        const struct call_record *call =
            process_counts_mpi(process) ? process_call(process_traffic_of(process), name) : NULL;

        for (size_t i = 0; call && i < call->bin_count; i++, count++) {
            if (bins)
                bins[count] = (struct rank_bin){call->bins[i], member};
        }
    }
    return count;
}

/* `bins` are one class's, fastest first and rough ones last. NAN if all are rough. */
static double operation_s(const struct rank_bin *bins, size_t count)
{
    double calls = 0;
    double wanted;
    double left;
    double time_s = 0;

    for (size_t i = 0; i < count && !bins[i].bin.rough; i++)
        calls += bins[i].bin.calls;
    if (calls == 0)
        return NAN;
    left = wanted = fmax(1, calls / bins[0].bin.ranks);
    for (size_t i = 0; i < count && left > 0; i++) {
        time_s += fmin(left, bins[i].bin.calls) / bins[i].bin.calls * bins[i].bin.time_s;
        left -= bins[i].bin.calls;
    }
    return time_s / wanted;
}

static void add_waits(const struct rank_bin *bins, size_t count, double *wait_s)
{
    for (size_t start = 0, end = 0; start < count; start = end) {
        double each_s;

        while (end < count && order_classes(&bins[start].bin, &bins[end].bin) == 0)
            end++;
        each_s = operation_s(bins + start, end - start);
        for (size_t i = start; i < end && !isnan(each_s); i++)
            wait_s[bins[i].member] += bins[i].bin.time_s - each_s * bins[i].bin.calls;
    }
}

int waits_estimate(const struct run *run, struct mpi_call_row *row)
{
    size_t count = gather_bins(run, row->name, NULL);
    struct rank_bin *bins = calloc(count + 1, sizeof *bins);
    double *wait_s = calloc(run->ranks_reported + 1, sizeof *wait_s);
    int result = bins && wait_s ? 0 : -1;
    struct tally waits = {0};

    if (result == 0 && count > 0) {
        gather_bins(run, row->name, bins);
        qsort(bins, count, sizeof *bins, order_bins);
        add_waits(bins, count, wait_s);
        for (size_t i = 0; i < run->ranks_reported; i++) {
            if (process_counts_mpi(run->processes[i]))
                tally_add(&waits, fmin(fmax(0, wait_s[i]), row->by_rank[i].time_s),
                          run->rank_rows[i].rank);
        }
    }
    row->wait_s = tally_spread(&waits, waits.count);
    free(bins);
    free(wait_s);
    return result;
}
