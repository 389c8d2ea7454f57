/* Reading JSON that nobody vouches for, such as the answer to a question or a comparison: a field
 * of the wrong type counts as absent. A report is read through analysis/report/reading.h. */
#ifndef SITEPROF_COMMON_SITE_ANSWER_H
#define SITEPROF_COMMON_SITE_ANSWER_H

#include <jansson.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* NULL if absent. */
static inline json_t *answer_value(const json_t *object, const char *key)
{
    return json_object_get(object, key);
}

/* NAN if absent. */
static inline double answer_figure(const json_t *object, const char *key)
{
    const json_t *value = answer_value(object, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* 0 if absent, negative or so large that sums could overflow. */
static inline long long answer_count(const json_t *object, const char *key)
{
    long long count = json_integer_value(answer_value(object, key));

    return count < 0 || count > INT64_MAX / 2 ? 0 : count;
}

/* "" if absent. It is not yet printable. */
static inline const char *answer_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(answer_value(object, key));

    return text ? text : "";
}

static inline bool answer_text_is(const json_t *object, const char *key, const char *text)
{
    return strcmp(answer_text(object, key), text) == 0;
}

static inline bool answer_flag(const json_t *object, const char *key)
{
    return json_is_true(answer_value(object, key));
}

#endif
