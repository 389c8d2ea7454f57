#include "analysis/report/fields.h"

#include <math.h>

#include "analysis/core/ending.h"
#include "analysis/report/report.h"

/* Figures keep four decimals: a tenth of a millisecond is far below what sampling can tell. */
#define FIGURE_SCALE 1e4

static void give_up(struct fields *fields)
{
    json_decref(fields->json);
    fields->json = NULL;
}

void put_json(struct fields *object, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(object->json, key, value) < 0)
        give_up(object);
}

void put_item(struct fields *array, json_t *value)
{
    if (json_array_append_new(array->json, value) < 0)
        give_up(array);
}

void put_count(struct fields *object, const char *key, uint64_t count)
{
    put_json(object, key, json_integer(count > INT64_MAX ? INT64_MAX : (json_int_t)count));
}

double report_round(double figure)
{
    return round(figure * FIGURE_SCALE) / FIGURE_SCALE;
}

json_t *figure_to_json(double value)
{
    return isfinite(value) ? json_real(report_round(value)) : json_null();
}

void put_figure(struct fields *object, const char *key, double value)
{
    put_json(object, key, figure_to_json(value));
}

void put_text(struct fields *object, const char *key, const char *text)
{
    put_json(object, key, text && *text ? json_string(text) : json_null());
}

void put_ending(struct fields *object, struct ending ending)
{
    struct fields fields = {json_object()};
    bool has_code = ending.kind == ENDING__EXIT || ending.kind == ENDING__SIGNAL;
    char text[64];

    ending_describe(ending, text, sizeof text);
    put_text(&fields, "kind", ending_kind_name(ending));
    put_json(&fields, "code", has_code ? json_integer(ending.code) : json_null());
    put_text(&fields, "text", text);
    put_json(object, "ending", fields.json);
}

json_t *amount_to_json(double amount)
{
    if (isnan(amount))
        return json_null();
    return json_integer(amount < 0x1p63 ? (json_int_t)amount : INT64_MAX);
}

void put_amount(struct fields *object, const char *key, double amount)
{
    put_json(object, key, amount_to_json(amount));
}

void put_spread(struct fields *object, const char *key, const struct spread *spread)
{
    struct fields fields = {isnan(spread->mean) ? json_null() : json_object()};

    if (!isnan(spread->mean)) {
        put_figure(&fields, "min", spread->min);
        put_figure(&fields, "mean", spread->mean);
        put_figure(&fields, "max", spread->max);
        put_count(&fields, "min_rank", spread->min_rank);
        put_count(&fields, "max_rank", spread->max_rank);
    }
    put_json(object, key, fields.json);
}

void put_imbalance(struct fields *object, const struct imbalance *imbalance)
{
    put_figure(object, "imbalance_s", imbalance->seconds);
    put_figure(object, "imbalance_pct", imbalance->pct);
    put_figure(object, "noise_s", imbalance->noise_s);
    put_figure(object, "noise_pct", imbalance->noise_pct);
}

void put_finding(struct fields *object, const struct finding *finding)
{
    put_text(object, "id", finding->id);
    put_text(object, "text", finding->text);
    put_figure(object, "saving_s", finding->saving_s);
    put_figure(object, "saving_core_s", finding->saving_core_s);
    if (finding->saving_gpu_s > 0)
        put_figure(object, "saving_gpu_s", finding->saving_gpu_s);
}
