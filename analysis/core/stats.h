/* The arithmetic of imbalance and of sampling error. */
#ifndef SITEPROF_ANALYSIS_CORE_STATS_H
#define SITEPROF_ANALYSIS_CORE_STATS_H

#include <math.h>

#include "analysis/core/job.h"
#include "common/base/order.h"

static inline double seconds_of(uint64_t us)
{
    return (double)us / 1e6;
}

/* In percent, and NAN of nothing. A part and its whole may come from different clocks, so the part
 * can be a little the larger. */
static inline double share_of(double part, double whole)
{
    return whole > 0 && !isnan(part) ? fmin(100, 100 * part / whole) : NAN;
}

/* A spread in the making. Start from {0} and add the ranks in rising order. */
struct tally {
    struct spread spread;
    double sum;
    size_t count;
};

static inline void tally_add(struct tally *tally, double value, uint32_t rank)
{
    if (tally->count == 0 || value < tally->spread.min) {
        tally->spread.min = value;
        tally->spread.min_rank = rank;
    }
    if (tally->count == 0 || value > tally->spread.max) {
        tally->spread.max = value;
        tally->spread.max_rank = rank;
    }
    tally->sum += value;
    tally->count++;
}

/* `ranks` may exceed the values added, if the zeros of the others were left out. With no value at
 * all, the figures are NAN. */
struct spread tally_spread(const struct tally *tally, size_t ranks);

/* How a run was sampled, which sets the imbalance that noise alone would show. */
struct sampling {
    size_t ranks;
    double period_s;     /* NAN with no samples */
    double expected_max; /* of `ranks` standard normal values */
};

struct sampling sampling_of(size_t ranks, double period_s);
struct imbalance imbalance_of(const struct spread *spread, const struct sampling *sampling);

/* Half the 95% interval of a share near 50%, in points; NAN with no samples. */
double share_error_pct(uint64_t samples);

#endif
