/* Measures a change, names the function to blame and what differed, and stores all that. */
#ifndef SITEPROF_INGEST_REGRESSIONS_EXPLAIN_H
#define SITEPROF_INGEST_REGRESSIONS_EXPLAIN_H

#include "ingest/db/db.h"
#include "ingest/regressions/changes.h"

struct explanation {
    int64_t id; /* 0 for a change that is not stored yet */
    const char *series;
    long long ranks;
    const struct change *change;
    int64_t found_us;
    struct sides sides;
};

int explain_and_save(PGconn *db, const struct explanation *explanation, struct error *err);

#endif
