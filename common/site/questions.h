/* The questions across jobs (docs/questions.md): the one table of their names and parameters, from
 * which siteprofd takes its routes and the command its options.
 *
 * Each is the SQL function of its name, with '_' for '-', whose columns become the fields of the
 * answer's rows. Tests hold sql/functions, docs/openapi.yaml, the manual and the pages to this. */
#ifndef SITEPROF_COMMON_SITE_QUESTIONS_H
#define SITEPROF_COMMON_SITE_QUESTIONS_H

#include <stdbool.h>
#include <stddef.h>

#define QUESTION_MAX_PARAMETERS 4
#define QUESTION_DEFAULT_ROWS 20

struct question_parameter {
    const char *name;     /* in the API; the command's option has '-' for '_' */
    const char *argument; /* of the SQL function */
    const char *value;    /* "NAME", or the choices as "run|program|user" with the default first */
    const char *help;     /* one line */
};

/* What every question takes besides a limit, in the order of the SQL function selection(). */
enum question_filter {
    FILTER_SINCE,
    FILTER_UNTIL,
    FILTER_CLUSTER,
    FILTER_PARTITION,
    FILTER_ACCOUNT,
    FILTER_USER,
    FILTER_PROGRAM,
    FILTER_COUNT,
};

extern const struct question_parameter question_filters[FILTER_COUNT];

/* Which rows a limit keeps. */
enum question_limit {
    LIMIT_KEEPS_FIRST,
    LIMIT_KEEPS_LAST,
    LIMIT_KEEPS_PLACES, /* it counts groups of rows, which the column `place` numbers */
};

struct question {
    const char *name;
    struct question_parameter parameters[QUESTION_MAX_PARAMETERS + 1]; /* the last has no name */
    enum question_limit limit;

    /* If set, it says why these values make no sense together, or returns NULL. They are in the
     * order of `parameters`, each NULL if not given. */
    const char *(*find_fault)(const char *const values[]);
};

/* Both return NULL if there is none. */
const struct question *question_at(size_t index);
const struct question *question_find(const char *name);

size_t question_count_parameters(const struct question *question);
bool question_parameter_has_choices(const struct question_parameter *parameter);

#endif
