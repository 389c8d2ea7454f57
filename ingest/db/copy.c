#include "ingest/db/copy.h"

#include <endian.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <time.h>

#include "common/base/limits.h"

#define SEND_BYTES (256 * KIB)
#define REALS_AT_ONCE 512
#define RETRY_MS 100
#define DAY_S 86400
#define POSTGRES_EPOCH_S 946684800LL /* 2000-01-01 */

static void put(struct copy *copy, const void *data, size_t size)
{
    if (!copy->failed && buffer_append(&copy->pending, data, size) < 0)
        copy->failed = true;
}

static void put_16(struct copy *copy, uint16_t value)
{
    value = htobe16(value);
    put(copy, &value, sizeof value);
}

static void put_32(struct copy *copy, uint32_t value)
{
    value = htobe32(value);
    put(copy, &value, sizeof value);
}

void copy_bytes(struct copy *copy, const void *data, size_t size)
{
    put_32(copy, (uint32_t)size);
    put(copy, data, size);
}

static void send_pending(struct copy *copy)
{
    if (!copy->failed && PQputCopyData(copy->db, copy->pending.data, (int)copy->pending.size) != 1)
        copy->failed = true;
    copy->pending.size = 0;
}

/* If libpq lacks the memory to take in the server's go-ahead, PQexec() waits for more of it, and
 * the server for rows, for ever. Each PQisBusy() tries anew. */
static PGresult *start_copy(PGconn *db, const char *sql)
{
    struct pollfd socket = {.fd = PQsocket(db), .events = POLLIN};

    if (!PQsendQuery(db, sql))
        return NULL;
    while (PQisBusy(db) && PQstatus(db) == CONNECTION_OK) {
        poll(&socket, 1, RETRY_MS);
        if (!PQconsumeInput(db))
            break;
    }
    return PQgetResult(db);
}

int copy_begin(struct copy *copy, PGconn *db, const char *sql, struct error *err)
{
    static const char signature[] = "PGCOPY\n\377\r\n";
    PGresult *result = start_copy(db, sql);
    bool started = PQresultStatus(result) == PGRES_COPY_IN;

    *copy = (struct copy){.db = db, .columns = PQnfields(result)};
    if (!started)
        db_fail(db, result, err);
    PQclear(result);
    if (!started)
        return -1;
    put(copy, signature, sizeof signature);
    put_32(copy, 0); /* flags */
    put_32(copy, 0); /* the length of extensions */
    return 0;
}

int copy_end(struct copy *copy, struct error *err)
{
    PGresult *result;
    int outcome;

    put_16(copy, UINT16_MAX);
    send_pending(copy);
    buffer_release(&copy->pending);
    PQputCopyEnd(copy->db,
                 copy->failed ? "siteprofd is out of memory, or could not send all rows" : NULL);
    result = PQgetResult(copy->db);
    outcome = PQresultStatus(result) == PGRES_COMMAND_OK ? 0 : db_fail(copy->db, result, err);
    PQclear(result);
    PQclear(PQgetResult(copy->db)); /* libpq is idle only once it has returned NULL */
    return outcome;
}

void copy_row(struct copy *copy)
{
    if (copy->pending.size >= SEND_BYTES)
        send_pending(copy);
    put_16(copy, (uint16_t)copy->columns);
}

void copy_null(struct copy *copy)
{
    put_32(copy, UINT32_MAX);
}

void copy_bool(struct copy *copy, bool value)
{
    uint8_t byte = value;

    copy_bytes(copy, &byte, sizeof byte);
}

void copy_integer(struct copy *copy, uint32_t value)
{
    value = htobe32(value);
    copy_bytes(copy, &value, sizeof value);
}

void copy_bigint(struct copy *copy, uint64_t value)
{
    value = htobe64(value);
    copy_bytes(copy, &value, sizeof value);
}

/* A large run has millions, so they are appended in pieces and not one by one. */
void copy_reals(struct copy *copy, const float *values, size_t count)
{
    uint32_t piece[REALS_AT_ONCE][2];

    for (size_t done = 0, size; done < count; done += size) {
        size = count - done < REALS_AT_ONCE ? count - done : REALS_AT_ONCE;
        for (size_t i = 0; i < size; i++) {
            uint32_t bits;

            memcpy(&bits, &values[done + i], sizeof bits);
            piece[i][0] = htobe32(sizeof bits);
            piece[i][1] = htobe32(bits);
        }
        put(copy, piece, size * sizeof piece[0]);
    }
}

void copy_double(struct copy *copy, double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    if (isfinite(value))
        copy_bigint(copy, bits);
    else
        copy_null(copy);
}

void copy_text(struct copy *copy, const char *text)
{
    copy_bytes(copy, text, strlen(text));
}

void copy_date(struct copy *copy, const char *iso_date)
{
    struct tm date = {0};

    if (!strptime(iso_date, "%F", &date))
        copy->failed = true;
    copy_integer(copy, (uint32_t)((timegm(&date) - POSTGRES_EPOCH_S) / DAY_S));
}

void copy_time(struct copy *copy, uint64_t epoch_us)
{
    copy_bigint(copy, epoch_us - POSTGRES_EPOCH_S * 1000000);
}

void copy_array_begin(struct copy *copy, enum copy_type type, uint32_t count)
{
    copy->array_start = copy->pending.size;
    put_32(copy, 0); /* the length, once it is known */
    put_32(copy, 1); /* dimensions */
    put_32(copy, 1); /* may hold nulls */
    put_32(copy, type);
    put_32(copy, count);
    put_32(copy, 1); /* the first index */
}

void copy_array_end(struct copy *copy)
{
    uint32_t length = htobe32((uint32_t)(copy->pending.size - copy->array_start - sizeof length));

    if (!copy->failed)
        memcpy(copy->pending.data + copy->array_start, &length, sizeof length);
    if (copy->pending.size >= SEND_BYTES)
        send_pending(copy);
}
