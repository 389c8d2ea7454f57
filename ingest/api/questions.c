#include "ingest/api/questions.h"

#include <string.h>

#include "common/site/api_terms.h"

static int check_usage(struct request *request)
{
    bool has_function = request_text(request, "function");

    if (!has_function && !request_text(request, "library"))
        return request_refuse(request, MHD_HTTP_BAD_REQUEST, "name a function or a library");
    if (has_function && request_text(request, "build_id"))
        return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                              "a build id goes with a library, and not with a function");
    return 0;
}

static int check_series(struct request *request)
{
    if (!request_text(request, "series"))
        return request_refuse(request, MHD_HTTP_BAD_REQUEST, "name a series");
    return 0;
}

static const struct question questions[] = {
    {.name = "overview",
     .sql = "SELECT * FROM overview($1, $2, $3)",
     .parameters = {{"by", API_PERIODS}},
     .surplus = SURPLUS_FIRST},
    {.name = "programs", .sql = "SELECT * FROM programs($1, $2)"},
    {.name = "hotspots",
     .sql = "SELECT * FROM hotspots($1, $2, $3)",
     .parameters = {{"library", NULL}}},
    {.name = "libraries",
     .sql = "SELECT * FROM libraries($1, $2, $3)",
     .parameters = {{"library", NULL}}},
    {.name = "usage",
     .sql = "SELECT * FROM usage($1, $2, $3, $4, $5, $6)",
     .parameters =
         {{"by", "program|user|job"}, {"function", NULL}, {"library", NULL}, {"build_id", NULL}},
     .check = check_usage},
    {.name = "imbalance",
     .sql = "SELECT * FROM imbalance($1, $2, $3)",
     .parameters = {{"by", "run|program|user"}}},
    {.name = "mpi", .sql = "SELECT * FROM mpi($1, $2)"},
    {.name = "advice",
     .sql = "SELECT * FROM advice($1, $2, $3)",
     .parameters = {{"finding", NULL}}},
    {.name = "nodes", .sql = "SELECT * FROM nodes($1, $2)"},
    {.name = "scaling", .sql = "SELECT * FROM scaling($1, $2)", .surplus = SURPLUS_BY_PLACE},
    {.name = "quality",
     .sql = "SELECT * FROM quality($1, $2, $3)",
     .parameters = {{"by", API_PERIODS}},
     .surplus = SURPLUS_FIRST},
    {.name = "regressions",
     .sql = "SELECT * FROM regressions($1, $2, $3, $4)",
     .parameters = {{"state", API_REGRESSION_STATES}, {"series", NULL}}},
    {.name = "site-events",
     .sql = "SELECT * FROM site_events($1, $2, $3)",
     .parameters = {{"state", API_REGRESSION_STATES}}},
    {.name = "series",
     .sql = "SELECT * FROM series($1, $2, $3)",
     .parameters = {{"series", NULL}},
     .surplus = SURPLUS_FIRST,
     .check = check_series},
};

const struct question *question_find(const char *name)
{
    for (size_t i = 0; i < sizeof questions / sizeof *questions; i++)
        if (strcmp(name, questions[i].name) == 0)
            return &questions[i];
    return NULL;
}
