#include "ingest/db/db_json.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

/* PostgreSQL's fixed numbers for its types. */
enum {
    TYPE_BOOLEAN = 16,
    TYPE_BIGINT = 20,
    TYPE_SMALLINT = 21,
    TYPE_INTEGER = 23,
    TYPE_JSON = 114,
    TYPE_REAL = 700,
    TYPE_DOUBLE = 701,
    TYPE_TIME = 1184,
    TYPE_NUMERIC = 1700,
    TYPE_JSONB = 3802,
};

/* Sessions are in UTC, so it reads "2030-01-31 08:00:00.25+00". */
static json_t *seconds_since_epoch(const char *text)
{
    struct tm utc = {0};
    const char *fraction = strptime(text, "%Y-%m-%d %H:%M:%S", &utc);

    return fraction ? json_real((double)timegm(&utc) + strtod(fraction, NULL)) : json_null();
}

static json_t *value_of(const char *text, Oid type)
{
    double figure;

    switch (type) {
    case TYPE_BOOLEAN:
        return json_boolean(text[0] == 't');
    case TYPE_SMALLINT:
    case TYPE_INTEGER:
    case TYPE_BIGINT:
        return json_integer(strtoll(text, NULL, 10));
    case TYPE_REAL:
    case TYPE_DOUBLE:
    case TYPE_NUMERIC:
        figure = strtod(text, NULL);
        return isfinite(figure) ? json_real(figure) : json_null();
    case TYPE_TIME:
        return seconds_since_epoch(text);
    case TYPE_JSON:
    case TYPE_JSONB:
        return json_loads(text, JSON_DECODE_ANY, NULL);
    default:
        return json_string(text);
    }
}

json_t *db_json_columns(const PGresult *result)
{
    json_t *names = json_array();

    for (int column = 0; column < PQnfields(result); column++) {
        if (json_array_append_new(names, json_string(PQfname(result, column))) < 0) {
            json_decref(names);
            return NULL;
        }
    }
    return names;
}

json_t *db_json_row(const PGresult *result, int row)
{
    json_t *object = json_object();

    for (int column = 0; column < PQnfields(result); column++) {
        json_t *value = PQgetisnull(result, row, column)
                            ? json_null()
                            : value_of(PQgetvalue(result, row, column), PQftype(result, column));

        if (json_object_set_new(object, PQfname(result, column), value) < 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}
