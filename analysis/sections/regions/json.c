/* A run's named regions and stopped time as JSON. */
#include <math.h>

#include "analysis/report/fields.h"

static json_t *region_to_json(const struct run *run, const struct named_region_row *row)
{
    double whole_s = run->time_s + fmax(0, run->core_wait_s);
    struct fields fields = {json_object()};

    put_json(&fields, "name", json_string(row->name));
    put_spread(&fields, "calls", &row->calls);
    put_spread(&fields, "total_s", &row->total_s);
    put_spread(&fields, "self_s", &row->self_s);
    /* After a stop the whole is an estimate, and may fall just short of a region that spans it. */
    put_figure(&fields, "share_pct",
               whole_s > 0 ? fmin(100, 100 * row->total_s.mean / whole_s) : NAN);
    put_figure(&fields, "imbalance_s", row->imbalance.seconds);
    put_figure(&fields, "imbalance_pct", row->imbalance.pct);
    put_amount(&fields, "other_threads_calls", row->other_threads_calls);
    put_figure(&fields, "other_threads_s", row->other_threads_s);
    return fields.json;
}

void put_named_regions(struct fields *object, const struct run *run, size_t most)
{
    size_t count = run->named_region_count < most ? run->named_region_count : most;
    bool stopped = run->stopped_s.max > 0;
    struct fields list = {json_array()};

    for (size_t i = 0; i < count; i++)
        put_item(&list, region_to_json(run, &run->named_regions[i]));
    put_json(object, "named_regions", list.json);
    put_count(object, "named_regions_omitted", run->named_region_count - count);
    put_amount(object, "region_calls_dropped", run->region_calls_dropped);
    put_amount(object, "region_calls_unmatched", run->region_calls_unmatched);
    if (stopped)
        put_spread(object, "stopped_s", &run->stopped_s);
    else
        put_json(object, "stopped_s", json_null());
    put_figure(object, "stopped_cpu_s", stopped ? run->stopped_cpu_s : NAN);
}
