/* GET /api/v1/compare and POST /api/v1/acknowledgements. */
#include <stdio.h>

#include "analysis/compare/compare.h"
#include "analysis/report/page.h"
#include "common/base/text.h"
#include "ingest/api/route_jobs.h"
#include "ingest/api/routes.h"
#include "ingest/auth/users.h"
#include "ingest/db/db_json.h"
#include "sql.h"

#define NOTE_BYTES_MAX 500

/* `side` is "a" or "b". The caller releases `compared->report`. */
static int load_side(struct request *request, const char *side, struct compared *compared)
{
    const char *job_id = request_text(request, side);
    int64_t stored_id = 0;
    int64_t run = 0;

    if (!job_id)
        return request_refuse(request, MHD_HTTP_BAD_REQUEST, "name two jobs, as a and b");
    if (request_number(request, phrase("stored_%s", side).text, 1, INT64_MAX, &stored_id) < 0)
        return -1;
    compared->report = route_load_report(request, job_id, stored_id);
    if (!compared->report
        || route_read_run(request, phrase("run_%s", side).text, compared->report, &run) < 0)
        return -1;
    compared->run = (size_t)run;
    return 0;
}

int route_get_comparison(struct request *request)
{
    static const char *const parameters[] = {"a",        "b",        "run_a",   "run_b",
                                             "stored_a", "stored_b", "cluster", NULL};
    struct compared a = {0};
    struct compared b = {0};
    json_t *comparison;
    struct error err;
    int result = -1;

    if (request_allow_parameters(request, parameters) == 0 && load_side(request, "a", &a) == 0
        && load_side(request, "b", &b) == 0) {
        comparison = compare_runs(a, b, &err);
        result = comparison ? request_answer_json(request, comparison)
                            : request_not_found(request, &err);
    }
    json_decref((json_t *)a.report);
    json_decref((json_t *)b.report);
    return result;
}

static int acknowledge(struct request *request, int64_t id, bool undo, const char *note)
{
    struct db_params params = {0};
    char name[USERS_NAME_SIZE];
    PGresult *changed;
    struct error err;
    int result;

    users_find_name(request->asker.uid, name);
    if (!*name)
        snprintf(name, sizeof name, "%u", request->asker.uid);
    access_add_scope(&params, request);
    db_add_number(&params, id);
    db_add_text(&params, undo ? NULL : name);
    db_add_text(&params, *note ? note : NULL);
    if (!(changed = db_query(request->db, sql_acknowledge, &params, &err)))
        return request_fail(request, &err);
    if (PQntuples(changed) > 0)
        result = request_answer_json(request, db_json_row(changed, 0));
    else
        result = request_refuse(request, MHD_HTTP_NOT_FOUND, "there is no regression %lld",
                                (long long)id);
    PQclear(changed);
    return result;
}

int route_post_acknowledgement(struct request *request)
{
    static const char *const parameters[] = {"regression", "note", "undo", NULL};
    char note[NOTE_BYTES_MAX + 1];
    int64_t id = 0;
    int64_t undo = 0;

    if (access_allow_staff_to_change(request) < 0
        || request_allow_parameters(request, parameters) < 0
        || request_number(request, "regression", 1, INT64_MAX, &id) < 0
        || request_number(request, "undo", 0, 1, &undo) < 0)
        return -1;
    if (!id)
        return request_refuse(request, MHD_HTTP_BAD_REQUEST, "name a regression by its id");
    if (snprintf(note, sizeof note, "%s", request_text(request, "note") ?: "") > NOTE_BYTES_MAX)
        return request_refuse(request, MHD_HTTP_BAD_REQUEST, "a note may have %d bytes at most",
                              NOTE_BYTES_MAX);
    text_make_printable(note, NOTE_BYTES_MAX);
    return acknowledge(request, id, undo, note);
}
