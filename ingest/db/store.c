#include "ingest/db/store.h"

#include <stdio.h>

#include "sql.h"

struct job_key job_key_read(const PGresult *result)
{
    return job_key_of_row(result, 0);
}

struct job_key job_key_of_row(const PGresult *result, int row)
{
    struct job_key key = {.stored_id = db_number(result, row, "stored_id")};

    snprintf(key.filed_on, sizeof key.filed_on, "%s", db_text(result, row, "filed_on"));
    return key;
}

void job_key_add(struct db_params *params, const struct job_key *key)
{
    db_add_number(params, key->stored_id);
    db_add_text(params, key->filed_on);
}

static void add_times(struct db_params *params, const Upload *upload)
{
    db_add_number(params, (int64_t)upload->start_us);
    db_add_number(params, (int64_t)upload->end_us);
}

static void add_job_facts(struct db_params *params, const char *cluster, const Upload *upload)
{
    db_add_text(params, cluster);
    db_add_number(params, upload->job_id);
    db_add_number(params, upload->restart_count);
    db_add_number_if(params, upload->array_job_id != 0, upload->array_job_id);
    db_add_number_if(params, upload->array_job_id != 0, upload->array_task_id);
    db_add_number(params, upload->uid);
    add_times(params, upload);
}

static void add_step_facts(struct db_params *params, const Upload *upload)
{
    db_add_number(params, upload->step_id);
    db_add_text(params, upload->node);
    db_add_number(params, upload->step_nodes);
    db_add_bool(params, upload->final);
}

static int lock_job_id(PGconn *db, const char *cluster, const Upload *upload, struct error *err)
{
    struct db_params params = {0};

    db_add_text(&params, cluster);
    db_add_number(&params, upload->job_id);
    return db_run(db, sql_lock_uploads, &params, err);
}

static PGresult *match_job(PGconn *db, const char *cluster, const Upload *upload, struct error *err)
{
    struct db_params params = {0};

    add_job_facts(&params, cluster, upload);
    add_step_facts(&params, upload);
    return db_query(db, sql_match_job, &params, err);
}

static PGresult *add_job(PGconn *db, const char *cluster, const Upload *upload, struct error *err)
{
    struct db_params params = {0};

    add_job_facts(&params, cluster, upload);
    db_add_text(&params, upload->user);
    db_add_text(&params, upload->job_name);
    db_add_text(&params, upload->mode);
    return db_query(db, sql_add_job, &params, err);
}

static int find_or_add_job(PGconn *db, const char *cluster, const Upload *upload,
                           struct job_key *key, struct error *err)
{
    PGresult *result = match_job(db, cluster, upload, err);

    if (result && PQntuples(result) == 0) {
        PQclear(result);
        result = add_job(db, cluster, upload, err);
    }
    if (!result)
        return -1;
    *key = job_key_read(result);
    PQclear(result);
    return 0;
}

static int put_snapshot(PGconn *db, const struct job_key *key, const Upload *upload,
                        const struct buffer *body, struct error *err)
{
    struct db_params params = {0};
    PGresult *result;
    int stored;

    job_key_add(&params, key);
    add_times(&params, upload);
    add_step_facts(&params, upload);
    db_add_number(&params, (int64_t)upload->sequence);
    db_add_bytes(&params, body->data, body->size);
    result = db_query(db, sql_store_upload, &params, err);
    stored = result ? PQntuples(result) : -1;
    PQclear(result);
    return stored;
}

/* Returns 1 if retention has dropped it, and 0 if not. */
static int find_dropped(PGconn *db, const char *cluster, const Upload *upload, struct error *err)
{
    struct db_params params = {0};
    PGresult *result;
    int found;

    db_add_text(&params, cluster);
    db_add_number(&params, upload->job_id);
    db_add_number(&params, upload->restart_count);
    db_add_number(&params, upload->uid);
    db_add_number(&params, upload->step_id);
    db_add_text(&params, upload->node);
    db_add_number(&params, (int64_t)upload->start_us);
    db_add_number(&params, (int64_t)upload->sequence);
    db_add_bool(&params, upload->final);
    result = db_query(db, sql_find_dropped_upload, &params, err);
    found = result ? PQntuples(result) : -1;
    PQclear(result);
    return found;
}

static int store_unless_dropped(PGconn *db, const char *cluster, const Upload *upload,
                                const struct buffer *body, struct error *err)
{
    int dropped = find_dropped(db, cluster, upload, err);
    struct job_key key;

    if (dropped != 0)
        return dropped < 0 ? -1 : 0;
    if (find_or_add_job(db, cluster, upload, &key, err) < 0)
        return -1;
    return put_snapshot(db, &key, upload, body, err);
}

int store_upload(PGconn *db, const char *cluster, const Upload *upload, const struct buffer *body,
                 struct error *err)
{
    int stored = -1;

    if (db_begin(db, err) == 0 && lock_job_id(db, cluster, upload, err) == 0)
        stored = store_unless_dropped(db, cluster, upload, body, err);
    return db_end(db, stored, err);
}
