#include "ingest/regressions/series.h"

#include <stdlib.h>

#include "ingest/regressions/explain.h"
#include "ingest/regressions/points.h"
#include "sql.h"

/* One transaction must stay short, as it keeps retention and `delete-user` waiting. */
#define BATCH_SERIES 50
#define STRETCH_RUNS 500

/* A new run can find a change, which cuts short the runs that measure the one before. */
#define REACH_RUNS (2 * CHANGE_AFTER_MAX)
#define EARLIER_RUNS (CHANGE_WINDOW + CHANGE_AFTER_MAX)

/* The part of a series from `since_us` on, with the runs just before it. */
struct stretch {
    PGconn *db;
    const char *series;
    int64_t since_us;
    long long ranks;

    struct point *points;
    size_t count;
    size_t first_new;
    bool has_more; /* later runs are left for another turn */

    PGresult *stored; /* all the series' changes, as they were */
    struct change *changes;
    int64_t *ids; /* of those; 0 for one that is new */
    size_t change_count;
};

static void stretch_release(struct stretch *stretch)
{
    free(stretch->points);
    free(stretch->changes);
    free(stretch->ids);
    PQclear(stretch->stored);
}

static size_t place_of(const struct stretch *stretch, int64_t start_us)
{
    size_t place = 0;

    while (place < stretch->count && stretch->points[place].start_us < start_us)
        place++;
    return place;
}

static int read_points(struct stretch *stretch, struct error *err)
{
    struct db_params params = {0};
    PGresult *rows;
    size_t count;

    db_add_text(&params, stretch->series);
    db_add_number(&params, stretch->since_us);
    db_add_number(&params, EARLIER_RUNS);
    db_add_number(&params, STRETCH_RUNS);
    if (!(rows = db_query(stretch->db, sql_read_points, &params, err)))
        return -1;
    count = (size_t)PQntuples(rows);
    stretch->points = calloc(count + 1, sizeof *stretch->points);
    stretch->changes = calloc(count + 1, sizeof *stretch->changes);
    stretch->ids = calloc(count + 1, sizeof *stretch->ids);
    for (; stretch->points && stretch->count < count; stretch->count++)
        stretch->points[stretch->count] = points_read(rows, (int)stretch->count);
    stretch->ranks = count > 0 ? db_number(rows, 0, "ranks") : 0;
    PQclear(rows);
    if (!stretch->points || !stretch->changes || !stretch->ids)
        return error_set(err, "out of memory for a series");
    stretch->first_new = place_of(stretch, stretch->since_us);
    stretch->has_more = count - stretch->first_new >= STRETCH_RUNS;
    return 0;
}

static bool still_stands(const struct stretch *stretch, int row)
{
    return db_number(stretch->stored, row, "found_us") < stretch->since_us;
}

static int read_changes(struct stretch *stretch, struct error *err)
{
    struct db_params params = {0};
    const PGresult *stored;

    db_add_text(&params, stretch->series);
    if (!(stored = stretch->stored = db_query(stretch->db, sql_read_changes, &params, err)))
        return -1;
    for (int row = 0; row < PQntuples(stored); row++) {
        int64_t since_us = db_number(stored, row, "since_us");
        size_t at = place_of(stretch, since_us);

        /* One at the first run that was read, or before it, is too far back to matter. */
        if (!still_stands(stretch, row) || at == 0 || at >= stretch->first_new
            || (stretch->change_count > 0 && at <= stretch->changes[stretch->change_count - 1].at))
            continue;
        stretch->ids[stretch->change_count] = db_number(stored, row, "id");
        stretch->changes[stretch->change_count++] = (struct change){
            .at = at,
            .found_at = place_of(stretch, db_number(stored, row, "found_us")),
            .direction = (int)db_number(stored, row, "direction"),
            .found_by = (int32_t)db_number(stored, row, "found_by"),
        };
    }
    return 0;
}

static bool is_taken(const struct stretch *stretch, int64_t id)
{
    for (size_t i = 0; i < stretch->change_count; i++) {
        if (stretch->ids[i] == id)
            return true;
    }
    return false;
}

static int64_t former_id(const struct stretch *stretch, const struct change *change)
{
    const PGresult *stored = stretch->stored;

    for (int row = 0; row < PQntuples(stored); row++) {
        if (!still_stands(stretch, row) && !is_taken(stretch, db_number(stored, row, "id"))
            && db_number(stored, row, "direction") == change->direction
            && db_number(stored, row, "since_us") <= stretch->points[change->found_at].start_us
            && db_number(stored, row, "found_us") >= stretch->points[change->at].start_us)
            return db_number(stored, row, "id");
    }
    return 0;
}

static void find_changes(struct stretch *stretch)
{
    for (size_t latest = stretch->first_new; latest < stretch->count; latest++) {
        struct change *next = &stretch->changes[stretch->change_count];

        if (change_find(stretch->points, latest, stretch->change_count ? next - 1 : NULL, next)) {
            stretch->ids[stretch->change_count] = former_id(stretch, next);
            stretch->change_count++;
        }
    }
}

static int delete_refuted(const struct stretch *stretch, struct error *err)
{
    int64_t until_us = stretch->has_more ? stretch->points[stretch->count - 1].start_us : INT64_MAX;

    for (int row = 0; row < PQntuples(stretch->stored); row++) {
        int64_t id = db_number(stretch->stored, row, "id");
        struct db_params params = {0};

        if (still_stands(stretch, row) || is_taken(stretch, id)
            || db_number(stretch->stored, row, "found_us") > until_us)
            continue;
        db_add_number(&params, id);
        if (db_run(stretch->db, sql_delete_change, &params, err) < 0)
            return -1;
    }
    return 0;
}

static int save_changes(const struct stretch *stretch, struct error *err)
{
    for (size_t i = 0; i < stretch->change_count; i++) {
        const struct change *change = &stretch->changes[i];
        size_t end = i + 1 < stretch->change_count ? change[1].at : stretch->count;
        struct explanation explanation = {
            .id = stretch->ids[i],
            .series = stretch->series,
            .ranks = stretch->ranks,
            .change = change,
            .found_us = stretch->points[change->found_at].start_us,
            .sides = change_sides(stretch->points, i > 0 ? change[-1].at : 0, change->at, end),
        };

        if (change->at + REACH_RUNS >= stretch->first_new
            && explain_and_save(stretch->db, &explanation, err) < 0)
            return -1;
    }
    return 0;
}

static int settle(const struct stretch *stretch, struct error *err)
{
    struct db_params params = {0};

    if (stretch->change_count == 0 && PQntuples(stretch->stored) == 0)
        return 0;
    db_add_text(&params, stretch->series);
    db_add_number(&params, stretch->first_new < EARLIER_RUNS ? 0 : stretch->points[0].start_us);
    db_add_bool(&params, stretch->has_more);
    return db_run(stretch->db, sql_settle_changes, &params, err);
}

static int postpone(PGconn *db, const char *series, int64_t since_us, struct error *err)
{
    struct db_params params = {0};

    db_add_text(&params, series);
    db_add_number(&params, since_us);
    return db_run(db, sql_postpone_series, &params, err);
}

static int postpone_the_rest(const struct stretch *stretch, struct error *err)
{
    if (!stretch->has_more)
        return 0;
    return postpone(stretch->db, stretch->series, stretch->points[stretch->count - 1].start_us + 1,
                    err);
}

static int examine(PGconn *db, const char *series, int64_t since_us, struct error *err)
{
    struct stretch stretch = {.db = db, .series = series, .since_us = since_us};
    int result = -1;

    if (read_points(&stretch, err) == 0 && read_changes(&stretch, err) == 0) {
        find_changes(&stretch);
        if (delete_refuted(&stretch, err) == 0 && save_changes(&stretch, err) == 0
            && settle(&stretch, err) == 0)
            result = postpone_the_rest(&stretch, err);
    }
    stretch_release(&stretch);
    return result;
}

/* A series that fails goes to the end of the queue, so that it holds up no other. That sets
 * `*postponed`, and leaves the cause in `err`. */
static int examine_or_postpone(PGconn *db, const PGresult *due, int row, bool *postponed,
                               struct error *err)
{
    const char *series = db_text(due, row, "series");
    int64_t since_us = db_number(due, row, "since_us");

    if (db_run_script(db, "SAVEPOINT series", err) < 0)
        return -1;
    if (examine(db, series, since_us, err) == 0)
        return db_run_script(db, "RELEASE series", err);
    *postponed = true;
    if (db_run_script(db, "ROLLBACK TO series; RELEASE series", NULL) < 0)
        return -1;
    return postpone(db, series, since_us, NULL);
}

static int examine_batch(PGconn *db, bool *postponed, struct error *err)
{
    PGresult *lock = db_query(db, sql_lock_series, NULL, err);
    int count = lock ? db_bool(lock, 0, "locked") : -1;
    struct db_params params = {0};
    PGresult *due;

    PQclear(lock);
    if (count <= 0)
        return count;
    db_add_number(&params, BATCH_SERIES);
    db_add_number(&params, 2L * CHANGE_SIDE_MIN);
    if (!(due = db_query(db, sql_claim_series, &params, err)))
        return -1;
    count = PQntuples(due);
    for (int row = 0; row < count; row++) {
        if (db_bool(due, row, "worth_a_look")
            && examine_or_postpone(db, due, row, postponed, err) < 0)
            count = -1;
    }
    PQclear(due);
    return count;
}

int series_examine_due(PGconn *db, struct error *err)
{
    bool postponed = false;
    int count = db_begin(db, err) < 0 ? -1 : db_end(db, examine_batch(db, &postponed, err), err);

    if (count < 0 || postponed)
        return error_set(err, "cannot look for regressions now: %s", err->text);
    return count;
}
