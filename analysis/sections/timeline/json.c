/* The timeline as JSON. */
#include "analysis/report/fields.h"
#include "analysis/sections/timeline/timeline.h"

static json_t *slice_to_json(const struct timeline_row *row)
{
    struct fields fields = {json_object()};

    put_count(&fields, "ranks", row->ranks);
    put_text(&fields, "function", row->function);
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        put_spread(&fields, activity_types[activity].share_key, &row->activity_pct[activity]);
    put_spread(&fields, "rss_kib", &row->rss_kib);
    put_spread(&fields, "read_kib", &row->read_kib);
    put_spread(&fields, "written_kib", &row->written_kib);
    return fields.json;
}

static json_t *slices_to_json(const struct timeline *timeline)
{
    struct fields fields = {json_object()};
    struct fields slices = {json_array()};

    for (size_t i = 0; i < timeline->count; i++)
        put_item(&slices, slice_to_json(&timeline->rows[i]));
    put_figure(&fields, "slice_s", timeline->slice_s);
    put_json(&fields, "slices", slices.json);
    return fields.json;
}

void timeline_to_json(struct fields *object, const struct run_json *view)
{
    const struct timeline *timeline = timeline_of(view->run);
    bool shown = view->bounds->timeline && timeline->count > 0;

    put_json(object, "timeline", shown ? slices_to_json(timeline) : json_null());
}
