#include "analysis/sections/coverage/coverage.h"

#include <string.h>

#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "common/format/marks.h"

/* Of a run's functions, so many libraries are told apart. The heaviest functions come first. */
#define LIBRARIES_MAX 32

struct unnamed_library {
    const struct function_row *first;
    double seconds;
};

static bool function_is_unnamed(const struct function_row *row)
{
    return is_interpreter(row->group, row->origin) || strstr(row->name, "+0x")
           || strcmp(row->name, NAME_NO_FILE) == 0;
}

/* System time that was sampled from outside may be any call's, and a start any constructor's. */
static bool is_unplaced(const char *name)
{
    return strcmp(name, NAME_UNPLACED_CPU) == 0 || strcmp(name, NAME_UNPLACED_BLOCKED) == 0
           || strcmp(name, NAME_UNPLACED_OFF_CPU) == 0 || strcmp(name, NAME_SYSTEM_TIME) == 0
           || strcmp(name, NAME_STARTUP) == 0;
}

static enum unnamed_cause cause_of(const struct function_row *row)
{
    if (row->group == GROUP_PYTHON)
        return UNNAMED_INTERPRETED;
    return *row->library ? UNNAMED_STRIPPED : UNNAMED_GENERATED;
}

static void add_unnamed(struct unnamed_library libraries[LIBRARIES_MAX],
                        const struct function_row *row)
{
    for (size_t i = 0; i < LIBRARIES_MAX; i++) {
        if (!libraries[i].first)
            libraries[i].first = row;
        if (strcmp(libraries[i].first->library, row->library) == 0) {
            libraries[i].seconds += row->self_s.mean;
            return;
        }
    }
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct coverage *coverage = run->sections[SECTION_COVERAGE];
    struct unnamed_library libraries[LIBRARIES_MAX] = {0};
    const struct unnamed_library *most = libraries;

    (void)analysis;
    for (const struct function_row *row = run->functions;
         row < run->functions + run->function_count; row++) {
        if (is_unplaced(row->name)) {
            coverage->unplaced_s += row->self_s.mean;
        } else if (function_is_unnamed(row)) {
            coverage->unnamed_s += row->self_s.mean;
            add_unnamed(libraries, row);
        }
    }
    for (size_t i = 1; i < LIBRARIES_MAX; i++)
        most = libraries[i].seconds > most->seconds ? &libraries[i] : most;
    if (most->first) {
        coverage->unnamed_library = most->first->library;
        coverage->unnamed_cause = cause_of(most->first);
    }
    return 0;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    static const char *const causes[] = {
        [UNNAMED_STRIPPED] = "stripped",
        [UNNAMED_GENERATED] = "generated",
        [UNNAMED_INTERPRETED] = "interpreted",
    };
    const struct coverage *coverage = coverage_of(view->run);
    bool any = coverage->unnamed_s > 0;
    struct fields fields = {json_object()};

    put_figure(&fields, "unnamed_pct", share_of(coverage->unnamed_s, view->run->time_s));
    put_figure(&fields, "unplaced_pct", share_of(coverage->unplaced_s, view->run->time_s));
    put_text(&fields, "unnamed_library", any ? coverage->unnamed_library : NULL);
    put_text(&fields, "unnamed_cause", any ? causes[coverage->unnamed_cause] : NULL);
    put_json(object, "coverage", fields.json);
}

const struct section coverage_section = {
    .name = "coverage",
    .run_size = sizeof(struct coverage),
    .merge = merge,
    .to_json = to_json,
    .text = &coverage_text,
};
