/* GET /api/v1/questions/NAME. */
#include <stdio.h>
#include <string.h>

#include "common/base/dates.h"
#include "common/base/text.h"
#include "common/site/api_terms.h"
#include "common/site/questions.h"
#include "ingest/api/routes.h"
#include "ingest/db/db_json.h"
#include "sql.h"

#define CALL_SIZE 512

struct asking {
    struct request *request;
    const struct question *question;
    struct date since; /* each is "" if not given */
    struct date until;
    int64_t limit;
    char choices[QUESTION_MAX_PARAMETERS][32];
    const char *values[QUESTION_MAX_PARAMETERS];
};

static int allow_parameters(const struct asking *asking)
{
    const char *names[1 + FILTER_COUNT + QUESTION_MAX_PARAMETERS + 1] = {"limit"};
    size_t count = 1;

    for (size_t i = 0; i < FILTER_COUNT; i++)
        names[count++] = question_filters[i].name;
    for (size_t i = 0; i < question_count_parameters(asking->question); i++)
        names[count++] = asking->question->parameters[i].name;
    return request_allow_parameters(asking->request, names);
}

static int read_date(struct request *request, const char *name, struct date *date)
{
    const char *text = request_text(request, name);

    if (text && !date_parse(text, time(NULL), date))
        return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                              "%s must be " DATE_FORMS ", not '%.64s'", name, text);
    return 0;
}

static int read_dates(struct asking *asking)
{
    if (read_date(asking->request, "since", &asking->since) < 0
        || read_date(asking->request, "until", &asking->until) < 0)
        return -1;
    if (*asking->until.text && strcmp(asking->since.text, asking->until.text) > 0)
        return request_refuse(asking->request, MHD_HTTP_BAD_REQUEST,
                              "since (%s) is after until (%s)", asking->since.text,
                              asking->until.text);
    return 0;
}

static int read_own_parameter(struct asking *asking, size_t index)
{
    const struct question_parameter *parameter = &asking->question->parameters[index];
    const char *value = request_text(asking->request, parameter->name);

    asking->values[index] = value;
    if (!question_parameter_has_choices(parameter))
        return 0;
    if (!value) {
        snprintf(asking->choices[index], sizeof asking->choices[index], "%.*s",
                 (int)strcspn(parameter->value, "|"), parameter->value);
        asking->values[index] = asking->choices[index];
    } else if (!text_is_one_of(value, parameter->value)) {
        return request_refuse(asking->request, MHD_HTTP_BAD_REQUEST,
                              "%s must be one of %s, not '%.64s'", parameter->name,
                              parameter->value, value);
    }
    return 0;
}

static int read_own_parameters(struct asking *asking)
{
    const struct question *question = asking->question;
    const char *fault;

    for (size_t i = 0; i < question_count_parameters(question); i++)
        if (read_own_parameter(asking, i) < 0)
            return -1;
    fault = question->find_fault ? question->find_fault(asking->values) : NULL;
    return fault ? request_refuse(asking->request, MHD_HTTP_BAD_REQUEST, "%s", fault) : 0;
}

/* Gives the selection as text, and what it rests on. */
static PGresult *select_jobs(const struct asking *asking, struct error *err)
{
    struct db_params params = {0};

    access_add_scope(&params, asking->request);
    db_add_text(&params, *asking->since.text ? asking->since.text : NULL);
    db_add_text(&params, *asking->until.text ? asking->until.text : NULL);
    for (size_t i = FILTER_CLUSTER; i < FILTER_COUNT; i++)
        db_add_text(&params, request_text(asking->request, question_filters[i].name));
    return db_query(asking->request->db, sql_make_selection, &params, err);
}

/* As "SELECT * FROM hotspots($1, $2, of_library => $3)". All of it comes from our own table. */
static void write_call(const struct question *question, char call[CALL_SIZE])
{
    int length = snprintf(call, CALL_SIZE, "SELECT * FROM %s($1, $2", question->name);

    for (char *dash = strchr(call, '-'); dash; dash = strchr(dash, '-'))
        *dash = '_';
    for (size_t i = 0; i < question_count_parameters(question); i++)
        length += snprintf(call + length, (size_t)(CALL_SIZE - length), ", %s => $%zu",
                           question->parameters[i].argument, i + 3);
    snprintf(call + length, (size_t)(CALL_SIZE - length), ")");
}

/* It asks for one row too many, to tell whether there are more. */
static PGresult *find_rows(const struct asking *asking, const char *selection, struct error *err)
{
    struct db_params params = {0};
    char call[CALL_SIZE];

    write_call(asking->question, call);
    db_add_text(&params, selection);
    db_add_number(&params, asking->limit + 1);
    for (size_t i = 0; i < question_count_parameters(asking->question); i++)
        db_add_text(&params, asking->values[i]);
    return db_query_unprepared(asking->request->db, call, &params, err);
}

static bool is_surplus(const struct asking *asking, const PGresult *found, int row)
{
    if (asking->question->limit == LIMIT_KEEPS_PLACES)
        return db_number(found, row, "place") > asking->limit;
    if (asking->question->limit == LIMIT_KEEPS_LAST)
        return row < PQntuples(found) - asking->limit;
    return row >= asking->limit;
}

static json_t *answer_of(const struct asking *asking, const PGresult *basis, const PGresult *found)
{
    json_t *answer = json_pack("{s:s}", "question", asking->question->name);
    json_t *rows = json_array();
    int failed = json_object_update_new(answer, db_json_row(basis, 0));
    bool more;

    json_object_del(answer, "selection");
    for (int row = 0; row < PQntuples(found); row++)
        if (!is_surplus(asking, found, row))
            failed |= json_array_append_new(rows, db_json_row(found, row));
    more = json_array_size(rows) < (size_t)PQntuples(found);
    failed |= json_object_set_new(answer, "more", json_boolean(more));
    failed |= json_object_set_new(answer, "columns", db_json_columns(found));
    failed |= json_object_set_new(answer, "rows", rows);
    if (!failed)
        return answer;
    json_decref(answer);
    return NULL;
}

/* The rows and what they rest on come from one snapshot. */
static int answer(const struct asking *asking)
{
    struct request *request = asking->request;
    PGresult *basis = NULL;
    PGresult *found = NULL;
    struct error err;
    int result;

    if (db_run_script(request->db, "BEGIN ISOLATION LEVEL REPEATABLE READ", &err) == 0
        && (basis = select_jobs(asking, &err)))
        found = find_rows(asking, db_text(basis, 0, "selection"), &err);
    if (db_end(request->db, found ? 0 : -1, &err) < 0)
        result = request_fail(request, &err);
    else
        result = request_answer_json(request, answer_of(asking, basis, found));
    PQclear(basis);
    PQclear(found);
    return result;
}

int route_get_question(struct request *request)
{
    struct asking asking = {
        .request = request,
        .question = question_find(request->rest),
        .limit = QUESTION_DEFAULT_ROWS,
    };

    if (!asking.question)
        return request_refuse(request, MHD_HTTP_NOT_FOUND, "there is no question '%.64s'",
                              request->rest);
    if (access_allow_questions(request) < 0 || allow_parameters(&asking) < 0
        || request_number(request, "limit", 1, API_MAX_ROWS, &asking.limit) < 0
        || read_dates(&asking) < 0 || read_own_parameters(&asking) < 0)
        return -1;
    return answer(&asking);
}
