#include "analysis/compare/compare.h"

#include <stdlib.h>

#include "analysis/compare/build.h"
#include "analysis/compare/kernels.h"
#include "analysis/compare/launch.h"
#include "analysis/compare/point.h"
#include "analysis/compare/traits.h"
#include "analysis/report/fields.h"
#include "analysis/report/reading.h"
#include "analysis/sections/workload/workload.h"
#include "common/base/order.h"
#include "common/base/text.h"

#define ROWS_MAX 100
#define NORMAL_95_PCT 1.96
#define BLOCKED_PERIOD_S 0.02 /* between looks at a thread that blocks and wakes */
#define MATTERS_SHARE 0.01    /* of a run's time */
#define SURELY_SEEN_S 0.2

enum {
    A,
    B,
    SIDES
};

struct side {
    const json_t *job;
    const json_t *run;
    size_t number;
    const char *id;
};

/* A function's time in both runs. */
struct row {
    struct phrase name;
    const json_t *function;
    double seconds[SIDES];
    double variance;
};

struct rows {
    struct row *list;
    size_t count;
    json_t *places; /* by name */
};

static const json_t *run_at(const json_t *report, size_t number)
{
    return json_array_get(value_at(report, "runs"), number - 1);
}

static size_t find_likest(const json_t *report, const json_t *other)
{
    size_t best = 1;
    int best_score = 0;

    for (size_t number = 1; run_at(report, number); number++) {
        const json_t *run = run_at(report, number);
        int score = text_at_is(run, "program", text_at(other, "program"))
                    * (1 + text_at_is(run, "workload", text_at(other, "workload"))
                       + 2 * text_at_is(run, "kind", text_at(other, "kind")));

        if (score > best_score) {
            best = number;
            best_score = score;
        }
    }
    return best;
}

static int choose_run(struct side *side, struct compared wanted, const json_t *other, char letter,
                      struct error *err)
{
    size_t runs = json_array_size(value_at(wanted.report, "runs"));

    side->job = value_at(wanted.report, "job");
    side->number = wanted.run ? wanted.run : find_likest(wanted.report, other);
    side->run = run_at(wanted.report, side->number);
    side->id = text_at(side->run, "id");
    if (runs == 0)
        return error_set(err, "%c has no run to compare: no program in it did any work", letter);
    if (!side->run)
        return error_set(err, "%c has no run %zu: its report has %zu", letter, side->number, runs);
    return 0;
}

/* Reports that release 0.1.0 stored lack the figure. */
static double net_elapsed_s(const json_t *run)
{
    double net_s = figure_at(run, "net_elapsed_s");

    return isnan(net_s) ? figure_at(run, "elapsed_s") - fmax(0, figure_at(run, "core_wait_s"))
                        : net_s;
}

static json_t *side_to_json(const struct side *side)
{
    struct fields fields = {json_object()};

    put_amount(&fields, "job", figure_at(side->job, "id"));
    put_amount(&fields, "stored_id", figure_at(side->job, "stored_id"));
    put_count(&fields, "run", side->number);
    put_text(&fields, "run_id", side->id);
    put_text(&fields, "program", text_at(side->run, "program"));
    put_text(&fields, "command", text_at(side->run, "command"));
    put_figure(&fields, "start", figure_at(side->run, "start"));
    put_figure(&fields, "elapsed_s", figure_at(side->run, "elapsed_s"));
    put_figure(&fields, "net_elapsed_s", net_elapsed_s(side->run));
    return fields.json;
}

static void put_reason(struct fields *list, struct phrase reason)
{
    put_item(list, json_string(reason.text));
}

static void put_layout_reasons(struct fields *list, const json_t *a, const json_t *b)
{
    static const char *const counts[] = {"ranks", "threads", "nodes"};
    static const char *const texts[][2] = {
        {"program", "programs"}, {"kind", "kinds of run"}, {"cpu_model", "CPUs"}};

    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        const char *in_a = text_at(a, texts[i][0]);
        const char *in_b = text_at(b, texts[i][0]);

        if (*in_a && *in_b && strcmp(in_a, in_b) != 0)
            put_reason(list, phrase("The %s differ: %s and %s.", texts[i][1],
                                    phrase_cut(in_a, 60).text, phrase_cut(in_b, 60).text));
    }
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        if (count_at(a, counts[i]) != count_at(b, counts[i]))
            put_reason(list, phrase("The numbers of %s differ: %lld and %lld.", counts[i],
                                    count_at(a, counts[i]), count_at(b, counts[i])));
    }
}

static struct phrase describe_workloads(const json_t *a, const json_t *b)
{
    if (text_starts_with(text_at(a, "workload"), WORKLOAD_BY_FOLDER)
        && text_starts_with(text_at(b, "workload"), WORKLOAD_BY_FOLDER)
        && text_at_is(a, "fingerprint", text_at(b, "fingerprint")))
        return phrase("No argument names an input, and the working folders or the users differ.");
    return phrase("The workloads differ: the arguments, an input or the tag.");
}

static json_t *reasons_to_json(const struct side sides[SIDES])
{
    const char *workload = text_at(sides[A].run, "workload");
    struct fields list = {json_array()};

    put_layout_reasons(&list, sides[A].run, sides[B].run);
    if (*workload && *text_at(sides[B].run, "workload")
        && !text_at_is(sides[B].run, "workload", workload))
        put_reason(&list, describe_workloads(sides[A].run, sides[B].run));
    for (int i = A; i < SIDES; i++) {
        if (!*text_at(sides[i].run, "workload"))
            put_reason(&list, phrase("The workload of %c is not known.", 'A' + i));
        if (!run_ended_normally(sides[i].run))
            put_reason(&list, phrase("Not all ranks of %c were seen to exit with 0.", 'A' + i));
    }
    return list.json;
}

static const json_t *find_library(const json_t *run, const char *name)
{
    const json_t *library;
    size_t i;

    json_array_foreach(value_at(run, "libraries"), i, library) {
        if (text_at_is(library, "name", name))
            return library;
    }
    return NULL;
}

static struct phrase name_in_both(const struct side sides[SIDES], const json_t *function)
{
    const char *name = text_at(function, "name");
    const char *library = text_at(function, "library");
    struct phrase build;

    if (!function_is_unnamed(name))
        return phrase("%s", name);
    build = build_of_library(find_library(sides[A].run, library));
    if (*build.text
        && strcmp(build.text, build_of_library(find_library(sides[B].run, library)).text) == 0)
        return phrase("%s", name);
    return function_lasting_name(name);
}

/* Counts of samples are taken as Poisson, and the ranks as independent. */
static double sampling_variance(const json_t *run, const json_t *function, double seconds)
{
    double rate_hz = figure_at(value_at(run, "quality"), "rate_hz");
    double blocked_s = fmin(seconds, fmax(0, figure_at(function, "blocked_s")));
    double period_s = rate_hz > 0 ? 1 / rate_hz : 0;

    return ((seconds - blocked_s) * period_s + blocked_s * BLOCKED_PERIOD_S)
           / fmax(1, figure_at(run, "ranks_reported"));
}

static int add_functions(struct rows *rows, const struct side sides[SIDES], int side)
{
    const json_t *function;
    size_t i;

    json_array_foreach(value_at(sides[side].run, "functions"), i, function) {
        double seconds = fmax(0, mean_at(function, "self_s"));
        struct phrase name = name_in_both(sides, function);
        size_t place = (size_t)answer_count(rows->places, name.text);

        if (!place) {
            rows->list[rows->count] = (struct row){.name = name, .seconds = {NAN, NAN}};
            place = ++rows->count;
            if (json_object_set_new_nocheck(rows->places, name.text,
                                            json_integer((json_int_t)place))
                < 0)
                return -1;
        }
        rows->list[place - 1].function = function;
        rows->list[place - 1].seconds[side] =
            fmax(0, rows->list[place - 1].seconds[side]) + seconds;
        rows->list[place - 1].variance += sampling_variance(sides[side].run, function, seconds);
    }
    return 0;
}

/* A function that a complete list lacks took no time. One that a cut list lacks is not known. */
static void fill_gaps(struct rows *rows, const struct side sides[SIDES])
{
    for (size_t i = 0; i < rows->count; i++) {
        for (int side = A; side < SIDES; side++) {
            if (count_at(sides[side].run, "functions_omitted") == 0)
                rows->list[i].seconds[side] = fmax(0, rows->list[i].seconds[side]);
        }
    }
}

static double weight_of(const struct row *row)
{
    return fabs(fmax(0, row->seconds[B]) - fmax(0, row->seconds[A]));
}

static int order_rows(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;

    return ORDER(weight_of(b), weight_of(a)) ?: strcmp(a->name.text, b->name.text);
}

static json_t *row_to_json(const struct row *row, double matters_s)
{
    double difference_s = row->seconds[B] - row->seconds[A];
    double error_s = isnan(difference_s) ? NAN : NORMAL_95_PCT * sqrt(row->variance);
    struct fields fields = {json_object()};

    put_json(&fields, "function", json_string(row->name.text) ?: json_string("?"));
    put_text(&fields, "library", text_at(row->function, "library"));
    put_text(&fields, "group", text_at(row->function, "group"));
    put_figure(&fields, "a_s", row->seconds[A]);
    put_figure(&fields, "b_s", row->seconds[B]);
    put_figure(&fields, "difference_s", difference_s);
    put_figure(&fields, "error_s", error_s);
    put_json(&fields, "significant", json_boolean(fabs(difference_s) > fmax(error_s, matters_s)));
    return fields.json;
}

static json_t *rows_to_json(const struct side sides[SIDES])
{
    size_t most = json_array_size(value_at(sides[A].run, "functions"))
                  + json_array_size(value_at(sides[B].run, "functions"));
    struct rows rows = {.list = calloc(most + 1, sizeof *rows.list), .places = json_object()};
    struct fields list = {NULL};

    if (rows.list && add_functions(&rows, sides, A) == 0 && add_functions(&rows, sides, B) == 0) {
        list.json = json_array();
        fill_gaps(&rows, sides);
        qsort(rows.list, rows.count, sizeof *rows.list, order_rows);
    }
    for (size_t i = 0; list.json && i < rows.count && i < ROWS_MAX; i++) {
        if (fmax(rows.list[i].seconds[A], rows.list[i].seconds[B]) > 0)
            put_item(&list,
                     row_to_json(&rows.list[i], MATTERS_SHARE * net_elapsed_s(sides[A].run)));
    }
    free(rows.list);
    json_decref(rows.places);
    return list.json;
}

/* Whether a light library was seen at all is up to chance; and an old report tells of few traits.
 */
static bool is_telling(const struct side sides[SIDES], const json_t *difference)
{
    const json_t *run = sides[*answer_text(difference, "after") ? B : A].run;
    const json_t *library = find_library(run, answer_text(difference, "name"));

    if (*answer_text(difference, "before") && *answer_text(difference, "after"))
        return true;
    /* Only a tagged run has that trait, but the other has an input too. */
    if (answer_text_is(difference, "kind", "input"))
        return false;
    if (!value_at(sides[A].run, "workload") || !value_at(sides[B].run, "workload"))
        return false;
    return !library
           || figure_at(library, "cpu_s")
                  >= fmax(SURELY_SEEN_S, MATTERS_SHARE * figure_at(run, "cpu_s"));
}

/* A build's path tells what its hash cannot, such as its version. */
static int add_paths(json_t *difference, const struct side sides[SIDES])
{
    static const char *const keys[SIDES] = {"before_path", "after_path"};
    bool is_build = answer_text_is(difference, "kind", "library")
                    || answer_text_is(difference, "kind", "program");
    int result = 0;

    for (int i = A; i < SIDES; i++) {
        const json_t *file = find_library(sides[i].run, answer_text(difference, "name"));

        result |= json_object_set(difference, keys[i],
                                  is_build && file ? value_at(file, "path") : json_null());
    }
    return result;
}

static json_t *differences_to_json(const struct side sides[SIDES], const char *suspect)
{
    json_t *before = json_pack("[o]", traits_of_run(sides[A].job, sides[A].run));
    json_t *after = json_pack("[o]", traits_of_run(sides[B].job, sides[B].run));
    json_t *list = before && after ? traits_differences(before, after, suspect) : NULL;
    int failed = 0;

    for (size_t i = json_array_size(list); i-- > 0;) {
        if (!is_telling(sides, json_array_get(list, i)))
            json_array_remove(list, i);
        else
            failed |= add_paths(json_array_get(list, i), sides);
    }
    json_decref(before);
    json_decref(after);
    if (!failed)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *comparison_to_json(const struct side sides[SIDES])
{
    double a_s = net_elapsed_s(sides[A].run);
    double difference_s = net_elapsed_s(sides[B].run) - a_s;
    json_t *reasons = reasons_to_json(sides);
    json_t *rows = rows_to_json(sides);
    json_t *differs = differences_to_json(sides, answer_text(json_array_get(rows, 0), "library"));
    struct fields fields = {json_object()};

    put_json(&fields, "a", side_to_json(&sides[A]));
    put_json(&fields, "b", side_to_json(&sides[B]));
    put_json(&fields, "comparable", json_boolean(json_array_size(reasons) == 0));
    put_json(&fields, "reasons", reasons);
    put_figure(&fields, "difference_s", difference_s);
    put_figure(&fields, "difference_pct", a_s > 0 ? 100 * difference_s / a_s : NAN);
    put_json(&fields, "rows", rows);
    put_json(&fields, "kernel_rows",
             kernels_compare(sides[A].run, sides[B].run, MATTERS_SHARE * a_s));
    put_json(&fields, "differs", differs);
    return fields.json;
}

/* Loops are compared launch for launch, as series have them. */
static json_t *compare_launches(struct side sides[SIDES])
{
    json_t *a = launch_mean_as_run(sides[A].run);
    json_t *b = launch_mean_as_run(sides[B].run);
    json_t *comparison;

    sides[A].run = a;
    sides[B].run = b;
    comparison = a && b ? comparison_to_json(sides) : NULL;
    json_decref(a);
    json_decref(b);
    return comparison;
}

json_t *compare_runs(struct compared a, struct compared b, struct error *err)
{
    struct side sides[SIDES];
    json_t *comparison;

    if (choose_run(&sides[A], a, b.run ? run_at(b.report, b.run) : NULL, 'A', err) < 0
        || choose_run(&sides[B], b, sides[A].run, 'B', err) < 0)
        return NULL;
    comparison = compare_launches(sides);
    if (!comparison)
        error_set(err, "out of memory for a comparison");
    return comparison;
}
