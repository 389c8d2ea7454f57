#include "ingest/regressions/history.h"

#include "analysis/report/fields.h"
#include "analysis/report/reading.h"
#include "ingest/regressions/blame.h"
#include "ingest/regressions/levels.h"

/* To be called unusual a run must be beyond all three. */
#define UNUSUAL_DEVIATIONS 3
#define UNUSUAL_SHARE 0.05
#define UNUSUAL_S 0.1

static void put_blame(struct fields *object, const json_t *run, const struct blame *blame)
{
    const json_t *function = point_find_row(run, blame->key);

    put_text(object, "function", function_lasting_name(text_at(function, "name")).text);
    put_text(object, "library", text_at(function, "library"));
    put_figure(object, "function_before_s", function ? blame->before_s : NAN);
    put_figure(object, "function_s", function ? blame->after_s : NAN);
}

bool history_is_typical(double seconds, double typical_s, double own_s)
{
    return fabs(seconds - typical_s) < fabs(seconds - own_s);
}

/* The latest runs may be as slow as this one, and would then hide which function moved. */
static struct blame blame_against_typical(const json_t *run, const struct point *earlier,
                                          size_t count, double typical_s)
{
    struct point points[EARLIER_RUNS_MAX + 1];
    struct point own = point_of_run(run);
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        if (history_is_typical(earlier[i].seconds, typical_s, own.seconds))
            points[kept++] = earlier[i];
    }
    if (kept == 0)
        return (struct blame){0};
    points[kept] = own;
    return blame_worst(&(struct sides){points, kept + 1, kept}, own.seconds - typical_s,
                       count_at(run, "ranks"));
}

json_t *history_of_run(const json_t *run, const char *series, const struct point *earlier,
                       size_t count)
{
    double seconds = point_of_run(run).seconds;
    double values[EARLIER_RUNS_MAX];
    struct fields fields = {json_object()};
    struct blame blame = {0};
    struct levels usual;
    double change;
    double change_s;
    bool unusual;

    for (size_t i = 0; i < count; i++)
        values[i] = log(earlier[i].seconds);
    usual = levels_fit(values, count, count);
    change = log(seconds) - usual.before;
    change_s = seconds - exp(usual.before);
    unusual = fabs(change) > fmax(UNUSUAL_SHARE, UNUSUAL_DEVIATIONS * levels_deviation(&usual))
              && fabs(change_s) > UNUSUAL_S;
    if (unusual)
        blame = blame_against_typical(run, earlier, count, exp(usual.before));
    put_text(&fields, "series", series);
    put_count(&fields, "runs", count);
    put_figure(&fields, "typical_s", exp(usual.before));
    put_figure(&fields, "change_pct", 100 * expm1(change));
    put_figure(&fields, "noise_pct", 100 * levels_deviation(&usual));
    put_text(&fields, "verdict", !unusual ? "usual" : change > 0 ? "slower" : "faster");
    put_blame(&fields, run, &blame);
    return fields.json;
}
