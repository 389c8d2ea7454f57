#include "analysis/sections/coverage/coverage.h"

#include <string.h>

#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "analysis/sections/libraries/libraries.h"
#include "analysis/sections/packages/packages.h"
#include "common/base/text.h"
#include "common/format/marks.h"
#include "common/inject/mode.h"

/* Of a run's functions, so many libraries are told apart. The heaviest functions come first. */
#define LIBRARIES_MAX 32

#define JIT_MIN_SHARE 0.05 /* of the samples whose stacks are cut, as all in generated code are */

struct unnamed_library {
    const struct function_row *first;
    double seconds;
};

static bool function_is_unnamed(const struct function_row *row, bool sees_script)
{
    if (is_interpreter(row->group, row->origin))
        return !sees_script;
    return strstr(row->name, "+0x") || catalog_is_unnamed_generated(row->name);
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
    return *row->library && row->origin == ORIGIN_NATIVE ? UNNAMED_STRIPPED : UNNAMED_GENERATED;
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

/* Then the interpreter's own functions stand only for moments at which it ran no script. */
static bool has_script_functions(const struct run *run)
{
    for (size_t i = 0; i < run->function_count; i++) {
        if (run->functions[i].origin != ORIGIN_NATIVE && run->functions[i].total_s.mean > 0
            && strcmp(run->functions[i].name, NAME_START_AND_EXIT) != 0)
            return true;
    }
    return false;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct coverage *coverage = run->sections[SECTION_COVERAGE];
    struct unnamed_library libraries[LIBRARIES_MAX] = {0};
    const struct unnamed_library *most = libraries;
    bool sees_script = packages_of(run)->interpreter.frames_read && has_script_functions(run);

    (void)analysis;
    for (const struct function_row *row = run->functions;
         row < run->functions + run->function_count; row++) {
        if (is_unplaced(row->name)) {
            coverage->unplaced_s += row->self_s.mean;
        } else if (function_is_unnamed(row, sees_script)) {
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

static enum jit_gain gain_in_library(const char *name)
{
    if (strcmp(name, "libjvm.so") == 0)
        return JIT_GAIN_CALLERS;
    if (text_starts_with(name, "libjulia") || text_starts_with(name, "libnode.so")
        || text_is_one_of(name, "node|nodejs"))
        return JIT_GAIN_NAMES;
    return JIT_GAIN_NONE;
}

static void find_jit_gain(struct run *run)
{
    struct coverage *coverage = run->sections[SECTION_COVERAGE];
    enum jit_gain gain = JIT_GAIN_NONE;

    if (mode_text_has(run->processes[0]->node->upload.mode, MODE_JIT)
        || (double)run->quality.stacks_cut <= JIT_MIN_SHARE * (double)run->quality.samples)
        return;
    for (size_t i = 0; i < libraries_of(run)->count && gain == JIT_GAIN_NONE; i++)
        gain = gain_in_library(libraries_of(run)->rows[i].name);
    if (gain != JIT_GAIN_NAMES
        || (coverage->unnamed_s > 0 && coverage->unnamed_cause == UNNAMED_GENERATED))
        coverage->jit_gain = gain;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    static const char *const causes[] = {
        [UNNAMED_STRIPPED] = "stripped",
        [UNNAMED_GENERATED] = "generated",
        [UNNAMED_INTERPRETED] = "interpreted",
    };
    static const char *const gains[] = {[JIT_GAIN_NAMES] = "names", [JIT_GAIN_CALLERS] = "callers"};
    const struct coverage *coverage = coverage_of(view->run);
    bool any = coverage->unnamed_s > 0;
    struct fields fields = {json_object()};

    put_figure(&fields, "unnamed_pct", share_of(coverage->unnamed_s, view->run->time_s));
    put_figure(&fields, "unplaced_pct", share_of(coverage->unplaced_s, view->run->time_s));
    put_text(&fields, "unnamed_library", any ? coverage->unnamed_library : NULL);
    put_text(&fields, "unnamed_cause", any ? causes[coverage->unnamed_cause] : NULL);
    put_text(&fields, "jit_adds", gains[coverage->jit_gain]);
    put_json(object, "coverage", fields.json);
}

const struct section coverage_section = {
    .name = "coverage",
    .run_size = sizeof(struct coverage),
    .merge = merge,
    .finish = find_jit_gain,
    .to_json = to_json,
    .text = &coverage_text,
};
