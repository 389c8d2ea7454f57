/* Typical values of noisy times. The noise is taken to follow Student's t with four degrees of
 * freedom, so that no single run, however far out, weighs much. */
#ifndef SITEPROF_INGEST_REGRESSIONS_LEVELS_H
#define SITEPROF_INGEST_REGRESSIONS_LEVELS_H

#include <stddef.h>

#define LEVELS_VALUES_MAX 60

/* Logarithms of times, fitted with one level before a split and another from there on. */
struct levels {
    double before;
    double after;
    double scale;          /* of the noise */
    double log_likelihood; /* less a constant */
};

/* `count` is 1 to LEVELS_VALUES_MAX here and below. */
double median_of(const double *values, size_t count);

/* `split` is 1 to `count`; with the latter there is only the level `before`. */
struct levels levels_fit(const double *values, size_t count, size_t split);

/* The noise's standard deviation. */
double levels_deviation(const struct levels *levels);

/* Half the 95% interval of `after` - `before`. */
double levels_error(const struct levels *levels, size_t count, size_t split);

#endif
