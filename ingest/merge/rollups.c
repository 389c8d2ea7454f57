#include "ingest/merge/rollups.h"

#include <stdlib.h>

#include "common/base/clock.h"
#include "ingest/merge/merge.h"
#include "ingest/merge/report_notes.h"
#include "sql.h"

#define BATCH_JOBS 1500
#define IDLE_MS 1000

/* A batch writes each sum once for all its jobs. So in a rush batches start this far apart, unless
 * one is full or the merges are nearly through. */
#define GATHER_MS 3000
#define RUSH_JOBS 100
#define RUSH_POLL_MS 100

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

/* `*claimed` is of claim_rollups.sql, or NULL if it did not get so far. */
static int add_batch(PGconn *db, int most_jobs, PGresult **claimed, struct error *err)
{
    struct db_params params = {0};

    db_add_number(&params, most_jobs);
    if (db_run(db, sql_lock_rollups, NULL, err) < 0)
        return -1;
    *claimed = db_query(db, sql_claim_rollups, &params, err);
    if (!*claimed)
        return -1;
    if (db_number(*claimed, 0, "jobs") == 0)
        return 0;
    return renew_facts(db, db_text(*claimed, 0, "ids"), err);
}

/* Puts the job that failed alone behind the others. `err` has why, and gains which it is. */
static void postpone(PGconn *db, const PGresult *claimed, struct error *err)
{
    struct db_params params = {0};

    db_add_text(&params, db_text(claimed, 0, "first_id"));
    db_run(db, sql_postpone_rollup, &params, NULL);
    error_set(err, "cannot count stored job %s for the questions: %s",
              db_text(claimed, 0, "first_id"), err->text);
}

static void plan_next_turn(struct rollups *rollups, int64_t started, int jobs, bool failed)
{
    if (rollups->jobs_alone > 0)
        rollups->jobs_alone = jobs > 0 ? rollups->jobs_alone - 1 : 0;
    else if (failed)
        rollups->jobs_alone = jobs;
    if (jobs >= RUSH_JOBS)
        rollups->gather_until = jobs < BATCH_JOBS ? started + GATHER_MS : 0;

    if (rollups->jobs_alone > 0 || jobs == BATCH_JOBS)
        rollups->pause_ms = 0;
    else if (started < rollups->gather_until)
        rollups->pause_ms = RUSH_POLL_MS;
}

bool rollups_lag(PGconn *db)
{
    struct db_params params = {0};
    PGresult *weighed;
    bool lag;

    db_add_number(&params, BATCH_JOBS);
    weighed = db_query(db, sql_weigh_backlogs, &params, NULL);
    lag = !weighed || db_bool(weighed, 0, "rollups_lag");
    PQclear(weighed);
    return lag;
}

int rollups_take_turn(struct rollups *rollups, PGconn *db, struct error *err)
{
    int64_t started = deadline_in(0);
    bool alone = rollups->jobs_alone > 0;
    PGresult *claimed = NULL;
    int result;
    int jobs;

    if (!alone && started < rollups->gather_until && !rollups_lag(db))
        return 0;
    rollups->pause_ms = IDLE_MS;
    if (db_begin(db, err) < 0)
        return -1;
    result = db_end(db, add_batch(db, alone ? 1 : BATCH_JOBS, &claimed, err), err);
    jobs = claimed ? (int)db_number(claimed, 0, "jobs") : 0;
    if (result < 0 && alone && jobs > 0)
        postpone(db, claimed, err);
    plan_next_turn(rollups, started, jobs, result < 0);
    PQclear(claimed);
    return result;
}
