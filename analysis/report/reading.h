/* Reading JSON that nobody vouches for: a field of the wrong type counts as absent. */
#ifndef SITEPROF_ANALYSIS_REPORT_READING_H
#define SITEPROF_ANALYSIS_REPORT_READING_H

#include <jansson.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* NAN if absent. */
static inline double figure_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* The mean of a spread; NAN if absent. */
static inline double mean_at(const json_t *object, const char *key)
{
    return figure_at(json_object_get(object, key), "mean");
}

/* 0 if absent, negative or so large that sums could overflow. */
static inline long long count_at(const json_t *object, const char *key)
{
    long long count = json_integer_value(json_object_get(object, key));

    return count < 0 || count > INT64_MAX / 2 ? 0 : count;
}

/* "" if absent. It is not yet printable. */
static inline const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

static inline bool text_at_is(const json_t *object, const char *key, const char *text)
{
    return strcmp(text_at(object, key), text) == 0;
}

static inline bool flag_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

#endif
