/* Streams rows into a table in COPY's binary format.
 * Each value must have exactly its column's type. Failures are kept until copy_end(). */
#ifndef SITEPROF_INGEST_DB_COPY_H
#define SITEPROF_INGEST_DB_COPY_H

#include "common/base/buffer.h"
#include "ingest/db/db.h"

/* PostgreSQL's fixed numbers for the types of an array's elements. */
enum copy_type {
    COPY_INTEGER = 23,
    COPY_TEXT = 25,
    COPY_REAL = 700,
    COPY_DOUBLE = 701,
};

struct copy {
    PGconn *db;
    int columns;
    struct buffer pending;
    size_t array_start; /* where in `pending` the open array's length belongs */
    bool failed;
};

int copy_begin(struct copy *copy, PGconn *db, const char *sql, struct error *err);
int copy_end(struct copy *copy, struct error *err);

void copy_row(struct copy *copy);

void copy_null(struct copy *copy);
void copy_bool(struct copy *copy, bool value);
void copy_integer(struct copy *copy, uint32_t value);
void copy_bigint(struct copy *copy, uint64_t value);
void copy_reals(struct copy *copy, const float *values, size_t count);
void copy_double(struct copy *copy, double value); /* null unless finite */
void copy_bytes(struct copy *copy, const void *data, size_t size);
void copy_text(struct copy *copy, const char *text);
void copy_date(struct copy *copy, const char *iso_date);
void copy_time(struct copy *copy, uint64_t epoch_us);

/* Exactly `count` values go between these two. */
void copy_array_begin(struct copy *copy, enum copy_type type, uint32_t count);
void copy_array_end(struct copy *copy);

#endif
