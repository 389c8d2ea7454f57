#include "ingest/regressions/points.h"

#include <stdlib.h>

#include "analysis/compare/evidence.h"
#include "analysis/compare/launch.h"
#include "analysis/compare/traits.h"
#include "analysis/report/reading.h"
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

static json_t *point_to_json(int64_t stored_id, const json_t *job, const json_t *run, size_t number,
                             const char *series)
{
    struct point point = point_of_run(run);
    struct fields fields = {json_object()};
    json_t *traits = traits_of_run(job, run);

    put_count(&fields, "stored_id", (uint64_t)stored_id);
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

static void put_point(struct fields *list, int64_t stored_id, const json_t *report,
                      const json_t *run, size_t number)
{
    char series[SERIES_NAME_SIZE];

    if (!run)
        put_item(list, NULL);
    else if (series_of_run(report, run, series))
        put_item(list, point_to_json(stored_id, value_at(report, "job"), run, number, series));
}

json_t *points_list(int64_t stored_id, const json_t *report)
{
    struct fields list = {json_array()};
    const json_t *run;
    size_t i;

    json_array_foreach(value_at(report, "runs"), i, run) {
        put_point(&list, stored_id, report, run, i + 1);
        for (size_t k = 0; k < json_array_size(value_at(run, "launches")); k++) {
            json_t *launch = launch_as_run(run, k);

            put_point(&list, stored_id, report, launch, i + 1);
            json_decref(launch);
        }
    }
    return list.json;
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

/* `rows` are the earlier runs. The latest may already have what this one has, so only those count
 * that took the typical time. */
static bool has_other_software(const json_t *job, const json_t *run, const json_t *history,
                               const PGresult *rows)
{
    json_t *before = json_array();
    json_t *after = json_pack("[o]", traits_of_run(job, run));
    json_t *differences;
    bool found;

    for (int row = 0; row < PQntuples(rows); row++) {
        if (history_is_typical(points_read(rows, row).seconds, figure_at(history, "typical_s"),
                               figure_at(run, "net_elapsed_s")))
            json_array_append_new(before,
                                  json_loads(db_text(rows, row, "traits") ?: "{}", 0, NULL));
    }
    differences = traits_differences(before, after, NULL);
    found = json_array_size(before) > 0
            && evidence_of_other_software(differences, text_at(history, "library"));
    json_decref(differences);
    json_decref(before);
    json_decref(after);
    return found;
}

/* An unusual run with no input to go by may just be another case. */
static bool is_founded(const json_t *job, const json_t *run, const json_t *history,
                       const PGresult *rows)
{
    return text_at_is(history, "verdict", "usual")
           || evidence_of_same_work(text_at(run, "workload"), text_at(run, "command"),
                                    count_at(job, "id"))
           || has_other_software(job, run, history, rows);
}

static int set_history(const json_t *job, json_t *run, const char *series, const PGresult *rows)
{
    struct point earlier[EARLIER_RUNS_MAX];
    json_t *history;

    for (int row = 0; row < PQntuples(rows); row++)
        earlier[row] = points_read(rows, row);
    history = history_of_run(run, series, earlier, (size_t)PQntuples(rows));
    if (json_object_set_new(history, "before_regression",
                            json_boolean(db_bool(rows, 0, "passes_over")))
        < 0) {
        json_decref(history);
        return -1;
    }
    if (is_founded(job, run, history, rows))
        return json_object_set_new(run, "history", history);
    json_decref(history);
    return 0;
}

static int add_history(PGconn *db, const struct db_params *scope, const json_t *job, json_t *run,
                       const char *series, struct error *err)
{
    struct db_params params = *scope;
    PGresult *rows;
    int result = 0;

    db_add_text(&params, series);
    db_add_number(&params, count_at(job, "uid"));
    db_add_number(&params, point_of_run(run).start_us);
    db_add_number(&params, EARLIER_RUNS_MAX);
    db_add_number(&params, EARLIER_RUNS_MIN);
    if (!(rows = db_query(db, sql_read_own_points, &params, err)))
        return -1;
    if (PQntuples(rows) >= EARLIER_RUNS_MIN && set_history(job, run, series, rows) < 0)
        result = error_set(err, "out of memory for a run's history");
    PQclear(rows);
    return result;
}

int points_add_history(PGconn *db, const struct db_params *scope, json_t *report, struct error *err)
{
    const json_t *job = value_at(report, "job");
    char series[SERIES_NAME_SIZE];
    json_t *run;
    size_t i;

    json_array_foreach(value_at(report, "runs"), i, run) {
        if (i < RUNS_WITH_HISTORY && series_of_run(report, run, series)
            && add_history(db, scope, job, run, series, err) < 0)
            return -1;
    }
    return 0;
}
