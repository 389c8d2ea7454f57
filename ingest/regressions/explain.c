#include "ingest/regressions/explain.h"

#include <stdlib.h>

#include "analysis/compare/evidence.h"
#include "analysis/compare/traits.h"
#include "analysis/report/fields.h"
#include "analysis/report/reading.h"
#include "common/site/answer.h"
#include "ingest/merge/merge.h"
#include "sql.h"

#define TRAIT_RUNS_A_SIDE 7

static int64_t start_of(const struct explanation *explanation, size_t place)
{
    return explanation->sides.points[place].start_us;
}

static void put_size(struct fields *row, const struct explanation *explanation,
                     const struct change_size *size)
{
    put_json(row, "id", explanation->id ? json_integer(explanation->id) : json_null());
    put_text(row, "series", explanation->series);
    put_count(row, "since_us", (uint64_t)start_of(explanation, explanation->sides.split));
    put_count(row, "found_us", (uint64_t)explanation->found_us);
    put_json(row, "direction", json_integer(explanation->change->direction));
    put_json(row, "found_by", json_integer(explanation->change->found_by));
    put_count(row, "runs_before", explanation->sides.split);
    put_json(row, "lasted", json_boolean(size->lasted));
    put_json(row, "unplaced", json_boolean(size->unplaced));
    put_json(row, "shift_s", json_real(size->shift_s));
    put_json(row, "before_s", json_real(size->before_s));
    put_json(row, "after_s", json_real(size->after_s));
    put_json(row, "low_pct", json_real(size->low_pct));
    put_json(row, "high_pct", json_real(size->high_pct));
}

static void put_blamed(struct fields *row, const struct blame *blame, const char *name,
                       const char *library)
{
    put_json(row, "function_key", json_integer(blame->key));
    put_text(row, "function", function_lasting_name(name).text);
    put_text(row, "library", library);
    put_figure(row, "function_before_s", blame->before_s);
    put_figure(row, "function_after_s", blame->after_s);
}

static int put_kernel(PGconn *db, struct fields *row, const PGresult *run,
                      const struct blame *blame, struct error *err)
{
    struct job_key key = job_key_read(run);
    const json_t *kernel;
    json_t *report = NULL;

    if (merge_read_report(db, &key, &report, err) < 0)
        return -1;
    kernel = point_find_row(
        json_array_get(value_at(report, "runs"), (size_t)db_number(run, 0, "run") - 1), blame->key);
    if (kernel)
        put_blamed(row, blame, text_at(kernel, "name"), text_at(kernel, "library"));
    json_decref(report);
    return 0;
}

/* A point has only the keys of its functions, so the name is found among those of its run. */
static int put_function(PGconn *db, struct fields *row, const struct explanation *explanation,
                        const struct blame *blame, struct error *err)
{
    struct db_params params = {0};
    PGresult *names;
    int result = 0;
    int i = 0;

    if (!blame->key)
        return 0;
    db_add_text(&params, explanation->series);
    db_add_number(&params, start_of(explanation, explanation->sides.count - 1));
    db_add_number(&params, blame->key);
    if (!(names = db_query(db, sql_read_suspect_names, &params, err)))
        return -1;
    while (i < PQntuples(names)
           && function_key(db_text(names, i, "function"), db_text(names, i, "function_group"))
                  != blame->key)
        i++;
    if (i < PQntuples(names))
        put_blamed(row, blame, db_text(names, i, "function"), db_text(names, i, "library"));
    else if (i > 0)
        result = put_kernel(db, row, names, blame, err);
    PQclear(names);
    return result;
}

static int put_changed(PGconn *db, struct fields *row, const struct explanation *explanation,
                       struct error *err)
{
    struct db_params params = {0};
    PGresult *traits;
    json_t *before;
    json_t *after;

    db_add_text(&params, explanation->series);
    db_add_number(&params, start_of(explanation, explanation->sides.split));
    db_add_number(&params, TRAIT_RUNS_A_SIDE);
    db_add_number(&params, start_of(explanation, 0));
    db_add_number(&params, start_of(explanation, explanation->sides.count - 1));
    if (!(traits = db_query(db, sql_read_change_traits, &params, err)))
        return -1;
    /* A side is empty if its jobs were merged anew meanwhile; then the series is due again. */
    before = json_loads(db_text(traits, 0, "before") ?: "[]", 0, NULL);
    after = json_loads(db_text(traits, 0, "after") ?: "[]", 0, NULL);
    put_json(row, "changed", traits_differences(before, after, answer_text(row->json, "library")));
    json_decref(before);
    json_decref(after);
    PQclear(traits);
    return 0;
}

/* Call it once the function and the suspects are in `row`. */
static int put_evidence(PGconn *db, struct fields *row, const struct explanation *explanation,
                        struct error *err)
{
    struct db_params params = {0};
    PGresult *run;
    bool same_work;

    db_add_text(&params, explanation->series);
    db_add_number(&params, start_of(explanation, explanation->sides.split));
    if (!(run = db_query(db, sql_read_point_command, &params, err)))
        return -1;
    same_work = PQntuples(run) > 0
                && evidence_of_same_work(db_text(run, 0, "workload"), db_text(run, 0, "command"),
                                         db_number(run, 0, "job_id"));
    PQclear(run);
    put_json(row, "same_work", json_boolean(same_work));
    put_json(row, "other_software",
             json_boolean(evidence_of_other_software(answer_value(row->json, "changed"),
                                                     answer_text(row->json, "library"))));
    return 0;
}

static int save(PGconn *db, const json_t *row, struct error *err)
{
    char *text = json_dumps(row, JSON_COMPACT);
    struct db_params params = {0};
    int result;

    db_add_text(&params, text);
    result = text ? db_run(db, sql_save_change, &params, err)
                  : error_set(err, "out of memory for a regression");
    free(text);
    return result;
}

int explain_and_save(PGconn *db, const struct explanation *explanation, struct error *err)
{
    struct change_size size =
        change_measure(explanation->change, &explanation->sides, explanation->ranks);
    struct fields row = {json_object()};
    int result = -1;

    put_size(&row, explanation, &size);
    if (put_function(db, &row, explanation, &size.blame, err) == 0
        && put_changed(db, &row, explanation, err) == 0
        && put_evidence(db, &row, explanation, err) == 0)
        result = save(db, row.json, err);
    json_decref(row.json);
    return result;
}
