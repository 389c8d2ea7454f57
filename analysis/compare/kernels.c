#include "analysis/compare/kernels.h"

#include <stdlib.h>

#include "analysis/report/fields.h"
#include "analysis/report/page.h"
#include "analysis/report/reading.h"
#include "common/base/order.h"

#define ROWS_MAX 100

struct kernel_pair {
    const char *name;
    double a_s;
    double b_s;
};

const json_t *compared_kernels(const json_t *run)
{
    const json_t *kernels = value_at(run, "kernels");

    return *text_at(kernels, "problem") ? NULL : value_at(kernels, "rows");
}

static const json_t *find_row(const json_t *run, const char *name)
{
    const json_t *row;
    size_t i;

    json_array_foreach(compared_kernels(run), i, row) {
        if (text_at_is(row, "name", name))
            return row;
    }
    return NULL;
}

/* One that a whole list lacks took no time. One that a cut list lacks is not known. */
static double seconds_in(const json_t *run, const char *name)
{
    const json_t *row = find_row(run, name);

    if (row)
        return mean_at(row, "time_s");
    return count_at(value_at(run, "kernels"), "rows_omitted") > 0 ? NAN : 0;
}

static double weight_of(const struct kernel_pair *pair)
{
    return fabs(fmax(0, pair->b_s) - fmax(0, pair->a_s));
}

static int order_pairs(const void *left, const void *right)
{
    return ORDER(weight_of(right), weight_of(left))
               ?: strcmp(((const struct kernel_pair *)left)->name,
                         ((const struct kernel_pair *)right)->name);
}

static json_t *pair_to_json(const struct kernel_pair *pair, double matters_s)
{
    struct fields fields = {json_object()};

    put_json(&fields, "function", json_string(pair->name));
    put_figure(&fields, "a_s", pair->a_s);
    put_figure(&fields, "b_s", pair->b_s);
    put_figure(&fields, "difference_s", pair->b_s - pair->a_s);
    put_figure(&fields, "error_s", 0);
    put_json(&fields, "significant", json_boolean(fabs(pair->b_s - pair->a_s) > matters_s));
    return fields.json;
}

static size_t list_pairs(const json_t *a, const json_t *b, struct kernel_pair *pairs)
{
    size_t in_a = json_array_size(compared_kernels(a));
    size_t count = 0;

    for (size_t i = 0; i < in_a + json_array_size(compared_kernels(b)); i++) {
        const char *name = text_at(i < in_a ? json_array_get(compared_kernels(a), i)
                                            : json_array_get(compared_kernels(b), i - in_a),
                                   "name");

        if (i < in_a || !find_row(a, name))
            pairs[count++] = (struct kernel_pair){name, seconds_in(a, name), seconds_in(b, name)};
    }
    return count;
}

json_t *kernels_compare(const json_t *a, const json_t *b, double matters_s)
{
    size_t most = json_array_size(compared_kernels(a)) + json_array_size(compared_kernels(b));
    struct kernel_pair *pairs = calloc(most + 1, sizeof *pairs);
    struct fields list = {pairs ? json_array() : NULL};
    size_t count = 0;

    if (pairs && compared_kernels(a) && compared_kernels(b)) {
        count = list_pairs(a, b, pairs);
        qsort(pairs, count, sizeof *pairs, order_pairs);
    }
    for (size_t i = 0; i < count && i < ROWS_MAX; i++)
        put_item(&list, pair_to_json(&pairs[i], matters_s));
    free(pairs);
    return list.json;
}
