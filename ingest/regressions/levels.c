#include "ingest/regressions/levels.h"

#include <math.h>

#define FREEDOM 4.0
#define ITERATIONS 6

/* A few runs that agree by chance must not pass for a quiet series, so the noise is estimated as if
 * some more had been seen, this far out. */
#define PRIOR_RUNS 3.0
#define PRIOR_SCALE 0.02

double median_of(const double *values, size_t count)
{
    double sorted[LEVELS_VALUES_MAX] = {0};

    for (size_t i = 0; i < count; i++) {
        size_t place = i;

        for (; place > 0 && sorted[place - 1] > values[i]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = values[i];
    }
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

static double residual(const struct levels *levels, const double *values, size_t split, size_t i)
{
    return values[i] - (i < split ? levels->before : levels->after);
}

/* One step of expectation-maximisation. */
static void improve(struct levels *levels, const double *values, size_t count, size_t split)
{
    double squares = PRIOR_RUNS * PRIOR_SCALE * PRIOR_SCALE;
    double weights[2] = {0};
    double pulls[2] = {0};

    for (size_t i = 0; i < count; i++) {
        double off = residual(levels, values, split, i);
        double weight = (FREEDOM + 1) / (FREEDOM + off * off / (levels->scale * levels->scale));

        weights[i >= split] += weight;
        pulls[i >= split] += weight * off;
        squares += weight * off * off;
    }
    levels->before += pulls[0] / weights[0];
    levels->after += split < count ? pulls[1] / weights[1] : 0;
    levels->scale = sqrt(squares / ((double)count + PRIOR_RUNS));
}

static double log_likelihood(const struct levels *levels, const double *values, size_t count,
                             size_t split)
{
    double variance = levels->scale * levels->scale;
    double sum = -((double)count + PRIOR_RUNS) * log(levels->scale)
                 - PRIOR_RUNS * PRIOR_SCALE * PRIOR_SCALE / (2 * variance);

    for (size_t i = 0; i < count; i++) {
        double off = residual(levels, values, split, i);

        sum -= (FREEDOM + 1) / 2 * log1p(off * off / (FREEDOM * variance));
    }
    return sum;
}

struct levels levels_fit(const double *values, size_t count, size_t split)
{
    struct levels levels = {.before = median_of(values, split)};
    double distances[LEVELS_VALUES_MAX];

    levels.after = split < count ? median_of(values + split, count - split) : levels.before;
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(residual(&levels, values, split, i));
    levels.scale = hypot(median_of(distances, count), PRIOR_SCALE / 2);
    for (int i = 0; i < ITERATIONS; i++)
        improve(&levels, values, count, split);
    levels.log_likelihood = log_likelihood(&levels, values, count, split);
    return levels;
}

double levels_deviation(const struct levels *levels)
{
    return levels->scale * sqrt(FREEDOM / (FREEDOM - 2));
}

double levels_error(const struct levels *levels, size_t count, size_t split)
{
    double quantile = 1.96 + 5.0 / (double)count;
    double variance = levels->scale * levels->scale * (FREEDOM + 3) / (FREEDOM + 1);

    return quantile * sqrt(variance / (double)split + variance / (double)(count - split));
}
