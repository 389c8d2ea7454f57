#include "ingest/db/health.h"

#include <stdatomic.h>
#include <string.h>

#include "common/base/clock.h"
#include "sql.h"

#define FULL_FOR_MS 60000

static _Atomic int64_t full_until;

void health_note_upload(const struct error *failure)
{
    if (!failure)
        full_until = 0;
    else if (strstr(failure->text, DB_DISK_FULL))
        full_until = deadline_in(FULL_FOR_MS);
}

static int probe(PGconn *db, struct error *err)
{
    PGresult *state = db_query(db, sql_read_writable, NULL, err);
    int result = state ? 0 : -1;

    if (state && !db_bool(state, 0, "writable"))
        result = error_set(err, DB_READ_ONLY);
    PQclear(state);
    return result < 0 ? -1 : db_run_script(db, sql_check_health, err);
}

int health_check(PGconn *db, struct error *err)
{
    if (deadline_left_ms(full_until) > 0)
        return error_set(err, DB_DISK_FULL " (the last upload found it so)");
    return db_begin(db, err) < 0 ? -1 : db_end(db, probe(db, err), err);
}
