/* Estimates how much of a blocking collective's time is spent waiting for late ranks.
 *
 * In each collective among N ranks one rank comes last, and waits for nobody. So among all the
 * calls of one size and one N, on all ranks, the fastest Nth shows the operation itself. What a
 * rank's calls took beyond that is its waiting. It does not matter which rank is late when. */
#include <math.h>
#include <stdlib.h>

#include "analysis/sections/traffic/records.h"

struct rank_lap {
    struct lap lap;
    uint32_t member;
};

static int order_classes(const struct lap *a, const struct lap *b)
{
    return ORDER(a->size_class, b->size_class) ?: ORDER(a->ranks, b->ranks);
}

static int order_laps(const void *left, const void *right)
{
    const struct rank_lap *a = left;
    const struct rank_lap *b = right;

    return order_classes(&a->lap, &b->lap) ?: ORDER(a->lap.rough, b->lap.rough)
               ?: ORDER(a->lap.time_s / a->lap.calls, b->lap.time_s / b->lap.calls)
               ?: ORDER(a->member, b->member);
}

/* Returns how many there are. `laps` may be NULL. */
static size_t gather_laps(const struct cohort *cohort, const char *name, struct rank_lap *laps)
{
    size_t count = 0;

    for (uint32_t member = 0; member < cohort->count; member++) {
        const struct process_record *process = cohort->members[member];
        const struct call_record *call =
            ledger_counts_mpi(process) ? ledger_call(process->ledger, name) : NULL;

        for (size_t i = 0; call && i < call->lap_count; i++, count++) {
            if (laps)
                laps[count] = (struct rank_lap){call->laps[i], member};
        }
    }
    return count;
}

/* `laps` are one class's, fastest first and rough ones last. NAN if all are rough. */
static double operation_s(const struct rank_lap *laps, size_t count)
{
    double calls = 0;
    double wanted;
    double left;
    double time_s = 0;

    for (size_t i = 0; i < count && !laps[i].lap.rough; i++)
        calls += laps[i].lap.calls;
    if (calls == 0)
        return NAN;
    left = wanted = fmax(1, calls / laps[0].lap.ranks);
    for (size_t i = 0; i < count && left > 0; i++) {
        time_s += fmin(left, laps[i].lap.calls) / laps[i].lap.calls * laps[i].lap.time_s;
        left -= laps[i].lap.calls;
    }
    return time_s / wanted;
}

static void add_waits(const struct rank_lap *laps, size_t count, double *wait_s)
{
    for (size_t start = 0, end = 0; start < count; start = end) {
        double each_s;

        while (end < count && order_classes(&laps[start].lap, &laps[end].lap) == 0)
            end++;
        each_s = operation_s(laps + start, end - start);
        for (size_t i = start; i < end && !isnan(each_s); i++)
            wait_s[laps[i].member] += laps[i].lap.time_s - each_s * laps[i].lap.calls;
    }
}

int waits_estimate(const struct cohort *cohort, const struct run *run, struct mpi_call_row *row)
{
    size_t count = gather_laps(cohort, row->name, NULL);
    struct rank_lap *laps = calloc(count + 1, sizeof *laps);
    double *wait_s = calloc(cohort->count + 1, sizeof *wait_s);
    int result = laps && wait_s ? 0 : -1;
    struct tally waits = {0};

    if (result == 0 && count > 0) {
        gather_laps(cohort, row->name, laps);
        qsort(laps, count, sizeof *laps, order_laps);
        add_waits(laps, count, wait_s);
        for (size_t i = 0; i < cohort->count; i++) {
            if (ledger_counts_mpi(cohort->members[i]))
                tally_add(&waits, fmin(fmax(0, wait_s[i]), row->by_rank[i].time_s),
                          run->rank_rows[i].rank);
        }
    }
    row->wait_s = tally_spread(&waits, waits.count);
    free(laps);
    free(wait_s);
    return result;
}
