#include "ingest/merge/rollups.h"

#include <stdlib.h>

#include "ingest/merge/merge.h"
#include "ingest/merge/report_notes.h"
#include "sql.h"

/* A damaged report must not hold up all other jobs, so its job counts by its merged rows alone. */
static int add_facts_by_report(PGconn *db, const struct job_key *key, struct error *err)
{
    struct db_params params = {0};
    json_t *report;
    char *notes;
    int result;

    if (merge_read_report(db, key, &report, err) < 0)
        return -1;
    notes = report_notes(report);
    json_decref(report);
    db_add_number(&params, key->stored_id);
    db_add_text(&params, notes);
    result = notes ? db_run(db, sql_add_facts, &params, err)
                   : error_set(err, "out of memory for a job's facts");
    free(notes);
    return result;
}

static int add_facts(PGconn *db, const PGresult *jobs, int row, struct error *err)
{
    struct job_key key = job_key_of_row(jobs, row);
    struct db_params params = {0};

    if (!db_bool(jobs, row, "noted"))
        return add_facts_by_report(db, &key, err);
    job_key_add(&params, &key);
    return db_run(db, sql_add_noted_facts, &params, err);
}

/* `ids` is an array in PostgreSQL's notation. */
static int renew_facts(PGconn *db, const char *ids, struct error *err)
{
    struct db_params params = {0};
    PGresult *jobs;
    int result;

    db_add_text(&params, ids);
    jobs = db_query(db, sql_withdraw_facts, &params, err);
    result = jobs ? 0 : -1;
    for (int row = 0; result == 0 && row < PQntuples(jobs); row++)
        result = add_facts(db, jobs, row, err);
    PQclear(jobs);
    if (result < 0 || db_run(db, sql_sum_facts, &params, err) < 0)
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
