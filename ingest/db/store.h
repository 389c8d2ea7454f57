/* Keeps uploads in the database, each with the job that it belongs to. */
#ifndef SITEPROF_INGEST_DB_STORE_H
#define SITEPROF_INGEST_DB_STORE_H

#include "common/format/upload.h"
#include "ingest/clusters.h"
#include "ingest/db/db.h"

/* Names a stored job in the partitioned tables. */
struct job_key {
    int64_t stored_id;
    char filed_on[16];
};

/* From the columns stored_id and filed_on of the first row. */
struct job_key job_key_read(const PGresult *result);
struct job_key job_key_of_row(const PGresult *result, int row);
void job_key_add(struct db_params *params, const struct job_key *key);

/* `body` is `upload` as received. Returns 1 once it is committed, and 0 if this snapshot or a later
 * one was there already. */
int store_upload(PGconn *db, const struct cluster *cluster, const Upload *upload,
                 const struct buffer *body, struct error *err);

#endif
