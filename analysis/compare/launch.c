#include "analysis/compare/launch.h"

#include "analysis/report/fields.h"
#include "analysis/report/reading.h"
#include "common/base/bounds.h"

/* Only the heaviest functions have their time by rank, and a point needs no others. */
static json_t *functions_of_rows(const json_t *loop, size_t first, size_t count)
{
    struct fields list = {json_array()};
    const json_t *function;
    size_t i;

    json_array_foreach(value_at(loop, "functions"), i, function) {
        const json_t *by_rank = value_at(function, "self_by_rank_s");
        double mean_s = 0;

        if (!by_rank)
            break;
        for (size_t row = first; row < first + count; row++)
            mean_s += json_number_value(json_array_get(by_rank, row)) / (double)count;
        put_item(&list, json_pack("{s:s, s:s, s:{s:f}}", "name", text_at(function, "name"), "group",
                                  text_at(function, "group"), "self_s", "mean", mean_s));
    }
    return list.json;
}

json_t *launch_as_run(const json_t *loop, size_t index)
{
    const json_t *launches = value_at(loop, "launches");
    size_t ranks = (size_t)count_at(loop, "ranks") / json_array_size(launches);
    struct fields run = {json_copy((json_t *)loop)};

    if (json_object_update(run.json, json_array_get(launches, index)) < 0) {
        json_decref(run.json);
        return NULL;
    }
    put_text(&run, "kind", "ranks");
    put_json(&run, "kernels", json_null()); /* they are not kept by launch */
    put_json(&run, "forked", json_false());
    put_count(&run, "ranks", ranks);
    put_count(&run, "ranks_reported", ranks);
    put_count(&run, "nodes", lesser((size_t)count_at(loop, "nodes"), ranks));
    put_json(&run, "functions", functions_of_rows(loop, index * ranks, ranks));
    return run.json;
}

json_t *launch_mean_as_run(const json_t *run)
{
    const json_t *launches = value_at(run, "launches");
    const char *workload = text_at(json_array_get(launches, 0), "workload");
    double count = (double)json_array_size(launches);
    bool alike = *workload;
    double elapsed_s = 0;
    double net_s = 0;
    struct fields mean;
    const json_t *launch;
    size_t i;

    json_array_foreach(launches, i, launch) {
        alike &= text_at_is(launch, "workload", workload);
        elapsed_s += figure_at(launch, "elapsed_s") / count;
        net_s += figure_at(launch, "net_elapsed_s") / count;
    }
    if (!alike)
        return json_incref((json_t *)run);
    mean.json = launch_as_run(run, 0);
    put_figure(&mean, "elapsed_s", elapsed_s);
    put_figure(&mean, "net_elapsed_s", net_s);
    put_json(&mean, "functions", json_incref(value_at(run, "functions")));
    put_json(&mean, "kernels", json_incref(value_at(run, "kernels") ?: json_null()));
    return mean.json;
}
