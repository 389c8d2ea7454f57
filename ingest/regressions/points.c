#include "ingest/regressions/points.h"

#include <stdlib.h>

#include "analysis/compare/traits.h"
#include "analysis/report/fields.h"
#include "analysis/report/reading.h"
#include "analysis/report/report.h"
#include "ingest/regressions/history.h"
#include "sql.h"

#define RUNS_WITH_HISTORY 20

static void put_functions(struct fields *object, const struct point *point)
{
    struct fields keys = {json_array()};
    struct fields seconds = {json_array()};

    for (size_t i = 0; i < point->function_count; i++) {
        put_item(&keys, json_integer(point->functions[i].key));
        put_item(&seconds, figure_to_json(point->functions[i].seconds));
    }
    put_json(object, "function_keys", keys.json);
    put_json(object, "function_s", seconds.json);
}

static json_t *point_to_json(const json_t *job, const json_t *run, size_t number,
                             const char *series)
{
    struct point point = point_of_run(run);
    struct fields fields = {json_object()};
    json_t *traits = traits_of_run(job, run);

    put_text(&fields, "series", series);
    put_count(&fields, "start_us", (uint64_t)point.start_us);
    put_count(&fields, "uid", (uint64_t)count_at(job, "uid"));
    put_count(&fields, "run", number);
    put_count(&fields, "ranks", (uint64_t)count_at(run, "ranks"));
    put_figure(&fields, "seconds", point.seconds);
    put_figure(&fields, "elapsed_s", figure_at(run, "elapsed_s"));
    put_text(&fields, "workload", text_at(run, "workload"));
    put_text(&fields, "nodes", answer_text(traits, TRAIT_NODES));
    json_object_del(traits, TRAIT_NODES);
    put_json(&fields, "traits", traits);
    put_functions(&fields, &point);
    return fields.json;
}

static json_t *list_points(const json_t *report)
{
    const json_t *job = value_at(report, "job");
    struct fields list = {json_array()};
    char series[SERIES_NAME_SIZE];
    const json_t *run;
    size_t i;

    json_array_foreach(value_at(report, "runs"), i, run) {
        if (series_of_run(job, run, series))
            put_item(&list, point_to_json(job, run, i + 1, series));
    }
    return list.json;
}

int points_write(PGconn *db, int64_t stored_id, const json_t *report, bool merged_before,
                 struct error *err)
{
    json_t *points = list_points(report);
    char *text = json_dumps(points, REPORT_JSON_FLAGS | JSON_COMPACT);
    struct db_params params = {0};
    int result = 0;

    db_add_number(&params, stored_id);
    db_add_text(&params, text);
    if (!text)
        result = error_set(err, "out of memory for the points of series");
    else if (merged_before || json_array_size(points) > 0)
        result = db_run(db, sql_write_points, &params, err);
    free(text);
    json_decref(points);
    return result;
}

/* The arrays read "{1,2}". */
struct point points_read(const PGresult *rows, int row)
{
    struct point point = {.start_us = db_number(rows, row, "start_us"),
                          .seconds = strtod(db_text(rows, row, "seconds"), NULL)};
    char *key = (char *)db_text(rows, row, "function_keys");
    char *seconds = (char *)db_text(rows, row, "function_s");

    while (point.function_count < POINT_FUNCTIONS && key[0] != '}' && key[1] != '}'
           && seconds[0] != '}') {
        struct point_function *function = &point.functions[point.function_count++];

        function->key = (int32_t)strtol(key + 1, &key, 10);
        function->seconds = strtof(seconds + 1, &seconds);
    }
    return point;
}

static int add_history(PGconn *db, const json_t *job, json_t *run, const char *series,
                       struct error *err)
{
    struct point earlier[EARLIER_RUNS_MAX];
    struct db_params params = {0};
    PGresult *rows;
    int count;

    db_add_text(&params, series);
    db_add_number(&params, count_at(job, "uid"));
    db_add_number(&params, point_of_run(run).start_us);
    db_add_number(&params, EARLIER_RUNS_MAX);
    if (!(rows = db_query(db, sql_read_own_points, &params, err)))
        return -1;
    for (count = 0; count < PQntuples(rows); count++)
        earlier[count] = points_read(rows, count);
    PQclear(rows);
    if (count >= EARLIER_RUNS_MIN
        && json_object_set_new(run, "history", history_of_run(run, series, earlier, (size_t)count))
               < 0)
        return error_set(err, "out of memory for a run's history");
    return 0;
}

int points_add_history(PGconn *db, json_t *report, struct error *err)
{
    const json_t *job = value_at(report, "job");
    char series[SERIES_NAME_SIZE];
    json_t *run;
    size_t i;

    json_array_foreach(value_at(report, "runs"), i, run) {
        if (i < RUNS_WITH_HISTORY && series_of_run(job, run, series)
            && add_history(db, job, run, series, err) < 0)
            return -1;
    }
    return 0;
}
