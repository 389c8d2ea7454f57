#include "common/site/questions.h"

#include <string.h>

#define PERIODS "week|day|month|all"
#define ORDERS "cores|gpus"
#define STATES "open|new|acknowledged|gone|improvement|all"

const struct question_parameter question_filters[FILTER_COUNT] = {
    {"since", "since", "DATE", "from this day on: 2026-03-01, today, now-7days, 30d"},
    {"until", "until", "DATE", "up to and including this day; days are UTC"},
    {"cluster", "cluster", "NAME", "this cluster instead of the config's, or all"},
    {"partition", "partition", "NAME", "only this partition's jobs"},
    {"account", "account", "NAME", "only this account's jobs"},
    {"user", "user_name", "NAME", "only this user's jobs, by name or uid"},
    {"program", "program", "NAME", "only this program's runs"},
};

enum {
    USAGE_FUNCTION,
    USAGE_LIBRARY,
    USAGE_BUILD,
    USAGE_BY,
};

static const char *find_usage_fault(const char *const values[])
{
    if (!values[USAGE_FUNCTION] && !values[USAGE_LIBRARY])
        return "name a function or a library";
    if (values[USAGE_FUNCTION] && values[USAGE_BUILD])
        return "a build id goes with a library, and not with a function";
    return NULL;
}

static const char *find_series_fault(const char *const values[])
{
    return values[0] ? NULL : "name a series";
}

static const struct question questions[] = {
    {
        .name = "overview",
        .parameters = {{"by", "per", PERIODS, "a row for each of these; weeks unless given"}},
        .limit = LIMIT_KEEPS_LAST,
    },
    {
        .name = "programs",
        .parameters = {{"order", "order_by", ORDERS, "by core-hours, or else by GPU-hours"}},
    },
    {
        .name = "hotspots",
        .parameters = {{"library", "of_library", "NAME",
                        "only functions in this file, as libfftw3.so.3"}},
    },
    {
        .name = "libraries",
        .parameters = {{"library", "of_library", "NAME", "only the builds of this file"}},
    },
    {
        .name = "packages",
        .parameters = {{"by", "per", "version|package|user",
                        "a row for each of these; versions unless given"},
                       {"package", "of_package", "NAME", "only this package, as numpy or Python"}},
    },
    {
        .name = "usage",
        .parameters =
            {
                [USAGE_FUNCTION] = {"function", "of_function", "NAME", "this function"},
                [USAGE_LIBRARY] = {"library", "of_library", "NAME",
                                   "this file; with --function, the one that has it"},
                [USAGE_BUILD] = {"build_id", "of_build", "ID", "only this build of the library"},
                [USAGE_BY] = {"by", "per", "program|user|job",
                              "a row for each of these; programs unless given"},
            },
        .find_fault = find_usage_fault,
    },
    {
        .name = "imbalance",
        .parameters = {{"by", "per", "run|program|user",
                        "a row for each of these; runs unless given"}},
    },
    {.name = "mpi"},
    {.name = "vectors"},
    {
        .name = "advice",
        .parameters = {{"finding", "of_finding", "ID", "only this finding, as idle-cores"},
                       {"order", "order_by", ORDERS, "by core-hours saved, or else GPU-hours"}},
    },
    {.name = "savings"},
    {.name = "nodes"},
    {.name = "scaling", .limit = LIMIT_KEEPS_PLACES},
    {
        .name = "quality",
        .parameters = {{"by", "per", PERIODS, "a row for each of these; weeks unless given"}},
        .limit = LIMIT_KEEPS_LAST,
    },
    {
        .name = "regressions",
        .parameters = {{"state", "in_state", STATES, "which to list; open unless given"},
                       {"series", "of_series", "SERIES", "only those of this series"}},
    },
    {
        .name = "site-events",
        .parameters = {{"state", "in_state", STATES, "of which regressions; open unless given"}},
    },
    {
        .name = "series",
        .parameters = {{"series", "of_series", "SERIES", "the runs of this series"}},
        .limit = LIMIT_KEEPS_LAST,
        .find_fault = find_series_fault,
    },
};

const struct question *question_at(size_t index)
{
    return index < sizeof questions / sizeof *questions ? &questions[index] : NULL;
}

const struct question *question_find(const char *name)
{
    for (size_t i = 0; question_at(i); i++)
        if (strcmp(name, questions[i].name) == 0)
            return &questions[i];
    return NULL;
}

size_t question_count_parameters(const struct question *question)
{
    size_t count = 0;

    while (question->parameters[count].name)
        count++;
    return count;
}

bool question_parameter_has_choices(const struct question_parameter *parameter)
{
    return strchr(parameter->value, '|') != NULL;
}
