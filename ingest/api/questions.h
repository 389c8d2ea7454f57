/* The questions across jobs (docs/questions.md). Each is a SQL function, whose columns become the
 * fields of the answer's rows. */
#ifndef SITEPROF_INGEST_API_QUESTIONS_H
#define SITEPROF_INGEST_API_QUESTIONS_H

#include "ingest/http/request.h"

#define QUESTION_MAX_PARAMETERS 4

struct question_parameter {
    const char *name;
    const char *choices; /* as "day|week|month", the default first; NULL for any text */
};

/* The function is asked for one row too many, to tell whether there are more. */
enum surplus {
    SURPLUS_LAST,
    SURPLUS_FIRST,
    SURPLUS_BY_PLACE, /* the limit counts groups of rows, which the column `place` numbers */
};

struct question {
    const char *name;
    /* The call. $1 is the selection, $2 the most rows, and the question's own parameters follow. */
    const char *sql;
    struct question_parameter parameters[QUESTION_MAX_PARAMETERS];
    enum surplus surplus;
    int (*check)(struct request *request); /* may be NULL; refuses what makes no sense together */
};

/* NULL if there is none of that name. */
const struct question *question_find(const char *name);

#endif
