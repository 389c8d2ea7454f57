#include "ingest/db/store.h"

#include <stdio.h>

#include "sql.h"

/* So many nodes of one step would queue for their job's lock while each other's commit is written.
 */
#define CROWD_NODES 8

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

/* In the order of store.envelope. */
static void add_envelope(struct db_params *params, const struct cluster *cluster,
                         const Upload *upload)
{
    db_add_text(params, cluster->name);
    db_add_number(params, upload->job_id);
    db_add_number(params, upload->restart_count);
    db_add_number_if(params, upload->array_job_id != 0, upload->array_job_id);
    db_add_number_if(params, upload->array_job_id != 0, upload->array_task_id);
    db_add_number(params, upload->uid);
    db_add_text(params, upload->user);
    db_add_text(params, upload->job_name);
    db_add_text(params, upload->mode);
    db_add_number(params, (int64_t)upload->start_us);
    db_add_number(params, (int64_t)upload->end_us);
    db_add_number(params, upload->step_id);
    db_add_text(params, upload->node);
    db_add_number(params, upload->step_nodes);
    db_add_bool(params, upload->final);
    db_add_number(params, (int64_t)upload->sequence);
    db_add_bool(params, upload->job_outlasts && cluster->slurm_conf);
}

static int flush(PGconn *db, const PGresult *taken, const Upload *upload, struct error *err)
{
    struct db_params params = {0};

    db_add_text(&params, db_text(taken, 0, "its_id"));
    db_add_text(&params, db_text(taken, 0, "its_day"));
    db_add_number(&params, upload->step_id);
    db_add_text(&params, upload->node);
    return db_run(db, sql_flush_upload, &params, err);
}

int store_upload(PGconn *db, const struct cluster *cluster, const Upload *upload,
                 const struct buffer *body, struct error *err)
{
    bool defers_flush = upload->step_nodes >= CROWD_NODES;
    struct db_params params = {0};
    PGresult *taken;
    int stored;

    add_envelope(&params, cluster, upload);
    db_add_bytes(&params, body->data, body->size);
    db_add_bool(&params, defers_flush);
    taken = db_query(db, sql_take_upload, &params, err);
    if (!taken)
        return -1;
    stored = db_bool(taken, 0, "stored");
    if (defers_flush && flush(db, taken, upload, err) < 0)
        stored = -1;
    PQclear(taken);
    return stored;
}
