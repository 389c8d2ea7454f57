#include "analysis/core/stats.h"

#include <math.h>

#define NORMAL_95_PCT 1.96

struct spread tally_spread(const struct tally *tally, size_t ranks)
{
    struct spread spread = tally->spread;

    if (tally->count == 0)
        return (struct spread){.min = NAN, .mean = NAN, .max = NAN};
    /* Rounding must not put the mean of equal values beside them. */
    spread.mean = fmax(spread.min, fmin(spread.max, tally->sum / (double)ranks));
    return spread;
}

/* Blom's approximation, with the normal quantile found by bisection. */
static double expected_normal_max(size_t count)
{
    double upper_tail = 0.625 / ((double)count + 0.25);
    double low = 0;
    double high = 10;

    while (high - low > 1e-6) {
        double middle = (low + high) / 2;

        if (erfc(middle / M_SQRT2) / 2 > upper_tail)
            low = middle;
        else
            high = middle;
    }
    return low;
}

struct sampling sampling_of(size_t ranks, double period_s)
{
    return (struct sampling){ranks, period_s, expected_normal_max(ranks)};
}

static double imbalance_pct(double mean, double max, size_t ranks)
{
    if (isnan(max))
        return NAN;
    if (ranks < 2 || max <= 0)
        return 0;
    return fmin(100, 100 * (max - mean) / max * (double)ranks / (double)(ranks - 1));
}

struct imbalance imbalance_of(const struct spread *spread, const struct sampling *sampling)
{
    /* A Poisson count of n samples has a deviation of sqrt(n). */
    double noise_s = sampling->expected_max * sqrt(spread->mean * sampling->period_s);

    return (struct imbalance){
        .seconds = spread->max - spread->mean,
        .pct = imbalance_pct(spread->mean, spread->max, sampling->ranks),
        .noise_s = noise_s,
        .noise_pct = imbalance_pct(spread->mean, spread->mean + noise_s, sampling->ranks),
    };
}

double share_error_pct(uint64_t samples)
{
    return samples ? fmin(100, 100 * NORMAL_95_PCT * 0.5 / sqrt((double)samples)) : NAN;
}
