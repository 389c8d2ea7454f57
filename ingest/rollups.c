#include "ingest/rollups.h"

#include <inttypes.h>
#include <stdio.h>

#include "sql.h"

/* `ids` is an array in PostgreSQL's notation. */
static int add(PGconn *db, const char *ids, int sign, struct error *err)
{
    struct db_params params = {0};

    db_add_text(&params, ids);
    db_add_number(&params, sign);
    return db_run(db, sql_add_to_rollups, &params, err);
}

/* Those that are counted already move to the account that Slurm has named since. */
static int count_anew(PGconn *db, const char *ids, struct error *err)
{
    struct db_params params = {0};

    db_add_text(&params, ids);
    if (add(db, ids, -1, err) < 0 || db_run(db, sql_mark_rolled_up, &params, err) < 0)
        return -1;
    return add(db, ids, 1, err);
}

static int add_batch(PGconn *db, struct error *err)
{
    struct db_params params = {0};
    PGresult *due;
    int jobs;

    db_add_number(&params, ROLLUP_BATCH_JOBS);
    if (db_run(db, sql_lock_rollups, NULL, err) < 0
        || !(due = db_query(db, sql_claim_rollups, &params, err)))
        return -1;
    jobs = (int)db_number(due, 0, "jobs");
    if (jobs > 0 && count_anew(db, db_text(due, 0, "ids"), err) < 0)
        jobs = -1;
    PQclear(due);
    return jobs;
}

int rollups_add_due(PGconn *db, struct error *err)
{
    return db_begin(db, err) < 0 ? -1 : db_end(db, add_batch(db, err), err);
}

int rollups_withdraw(PGconn *db, int64_t stored_id, struct error *err)
{
    char ids[32];

    snprintf(ids, sizeof ids, "{%" PRId64 "}", stored_id);
    return db_run(db, sql_lock_rollups, NULL, err) < 0 ? -1 : add(db, ids, -1, err);
}
