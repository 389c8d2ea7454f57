#include "ingest/merge/rollups.h"

#include <stdlib.h>

#include "ingest/merge/merge.h"
#include "ingest/merge/report_notes.h"
#include "sql.h"

/* A damaged report must not hold up all other jobs, so its job counts by its merged rows alone. */
static int write_notes(PGconn *db, const struct job_key *key, struct error *err)
{
    struct db_params params = {0};
    json_t *report;
    char *notes;
    int result;

    if (merge_read_report(db, key, &report, err) < 0)
        return -1;
    notes = report_notes(report);
    json_decref(report);
    job_key_add(&params, key);
    db_add_text(&params, notes);
    result = notes ? db_run(db, sql_write_notes, &params, err)
                   : error_set(err, "out of memory for a job's facts");
    free(notes);
    return result;
}

/* `ids` is an array in PostgreSQL's notation. */
static int renew_facts(PGconn *db, const char *ids, struct error *err)
{
    struct db_params params = {0};
    PGresult *unnoted;
    int result;

    db_add_text(&params, ids);
    if (db_run(db, sql_withdraw_facts, &params, err) < 0)
        return -1;
    unnoted = db_query(db, sql_find_unnoted, &params, err);
    result = unnoted ? 0 : -1;
    for (int row = 0; result == 0 && row < PQntuples(unnoted); row++) {
        struct job_key key = job_key_of_row(unnoted, row);

        result = write_notes(db, &key, err);
    }
    PQclear(unnoted);
    if (result < 0 || db_run(db, sql_add_facts, &params, err) < 0
        || db_run(db, sql_sum_facts, &params, err) < 0)
        return -1;
    return db_run(db, sql_mark_rolled_up, &params, err);
}

static int add_batch(PGconn *db, struct error *err)
{
    struct db_params params = {0};
    PGresult *due;
    int jobs;

    db_add_number(&params, ROLLUP_BATCH_JOBS);
    if (db_run(db, sql_lock_rollups, NULL, err) < 0)
        return -1;
    due = db_query(db, sql_claim_rollups, &params, err);
    if (!due)
        return -1;
    jobs = (int)db_number(due, 0, "jobs");
    if (jobs > 0 && renew_facts(db, db_text(due, 0, "ids"), err) < 0)
        jobs = -1;
    PQclear(due);
    return jobs;
}

int rollups_add_due(PGconn *db, struct error *err)
{
    return db_begin(db, err) < 0 ? -1 : db_end(db, add_batch(db, err), err);
}
