#include "ingest/db/upkeep.h"

#include <string.h>

#include "common/base/text.h"
#include "ingest/log.h"
#include "sql.h"

static PGresult *find_task(PGconn *db, const struct config *config, struct error *err)
{
    struct db_params params = {0};

    db_add_number(&params, config->keep_uploads_days);
    db_add_number(&params, config->keep_jobs_days);
    return db_query_unprepared(db, sql_find_upkeep, &params, err);
}

static int run_with_days(PGconn *db, const char *sql, unsigned days, struct error *err)
{
    struct db_params params = {0};

    db_add_number(&params, days);
    return db_run(db, sql, &params, err);
}

/* After so many days a job's uploads go, by one setting or the other. */
static unsigned upload_days(const struct config *config)
{
    unsigned uploads = config->keep_uploads_days;
    unsigned jobs = config->keep_jobs_days;

    return uploads == 0 || (jobs > 0 && jobs < uploads) ? jobs : uploads;
}

static int note_dropped_uploads(PGconn *db, const struct config *config, const char *month,
                                struct error *err)
{
    struct db_params params = {0};
    PGresult *result;

    db_add_text(&params, month);
    db_add_number(&params, upload_days(config));
    result = db_query_unprepared(db, sql_note_dropped_uploads, &params, err);
    PQclear(result);
    return result ? 0 : -1;
}

static int do_task(PGconn *db, const struct config *config, const PGresult *found,
                   struct error *err)
{
    const char *task = db_text(found, 0, "task");
    const char *month = db_text(found, 0, "month");
    bool whole_jobs = strcmp(task, "drop_jobs") == 0;
    struct db_params params = {0};

    if (strcmp(task, "abandon") == 0) {
        log_line("giving up on old jobs whose merge keeps failing");
        return run_with_days(db, sql_give_up_merges, upload_days(config), err);
    }
    if (strcmp(task, "add") != 0 && note_dropped_uploads(db, config, month, err) < 0)
        return -1;
    if (!month) {
        if (run_with_days(db, sql_thin_default_uploads, config->keep_uploads_days, err) < 0)
            return -1;
        return run_with_days(db, sql_thin_default_jobs, config->keep_jobs_days, err);
    }
    db_add_text(&params, month);
    if (strcmp(task, "add") == 0)
        return db_run(db, sql_add_month, &params, err);
    log_line("dropping the %s of %.7s", whole_jobs ? "jobs" : "uploads", month);
    return db_run(db, whole_jobs ? sql_drop_month_jobs : sql_drop_month_uploads, &params, err);
}

/* It looks twice: first without the lock, which stops all uploads, and then with it. */
static int do_next(PGconn *db, const struct config *config, struct error *err)
{
    PGresult *found = find_task(db, config, err);
    int tasks = found ? PQntuples(found) : -1;

    PQclear(found);
    if (tasks <= 0)
        return tasks;
    if (db_run(db, sql_lock_schema, NULL, err) < 0 || !(found = find_task(db, config, err)))
        return -1;
    tasks = PQntuples(found);
    if (tasks > 0 && do_task(db, config, found, err) < 0)
        tasks = -1;
    PQclear(found);
    return tasks;
}

int upkeep_do_next(PGconn *db, const struct config *config, struct error *err)
{
    int done = -1;

    if (db_begin(db, err) == 0 && db_run_script(db, sql_begin_upkeep, err) == 0)
        done = do_next(db, config, err);
    if (db_end(db, done, err) < 0)
        return error_set(err, "cannot add or drop partitions now: %s", err->text);
    return done;
}

int upkeep_delete_user(PGconn *db, const char *cluster, const char *user, struct error *err)
{
    struct db_params params = {0};
    uint64_t uid = 0;
    bool by_uid = text_to_number(user, UINT32_MAX, &uid);
    PGresult *deleted = NULL;
    int result;

    db_add_text(&params, cluster);
    db_add_text(&params, by_uid ? NULL : user);
    db_add_number_if(&params, by_uid, (int64_t)uid);
    if (db_begin(db, err) == 0 && db_run(db, sql_lock_schema, NULL, err) == 0)
        deleted = db_query_unprepared(db, sql_delete_user, &params, err);
    result = db_end(db, deleted ? 0 : -1, err);
    if (result == 0 && db_number(deleted, 0, "jobs") + db_number(deleted, 0, "totals") == 0)
        result = error_set(err, "nothing is stored of the user '%s' on %s", user, cluster);
    else if (result == 0)
        log_line("deleted %s jobs and %s daily totals of %s on %s", db_text(deleted, 0, "jobs"),
                 db_text(deleted, 0, "totals"), user, cluster);
    PQclear(deleted);
    return result;
}
