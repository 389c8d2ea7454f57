/* The latest stacks and the crash as JSON. */
#include <string.h>

#include "analysis/report/fields.h"
#include "analysis/sections/stacks/stacks.h"
#include "common/base/bounds.h"

static json_t *rows_to_json(const struct stacks *stacks, size_t most)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < lesser(stacks->count, most); i++) {
        struct fields fields = {json_object()};

        put_count(&fields, "depth", stacks->rows[i].depth);
        put_text(&fields, "function", stacks->rows[i].function);
        put_text(&fields, "ranks", stacks->rows[i].ranks);
        put_count(&fields, "count", stacks->rows[i].count);
        put_item(&list, fields.json);
    }
    return list.json;
}

static json_t *crash_to_json(const struct stacks *stacks)
{
    struct fields fields;
    struct fields frames;

    if (!stacks->crash)
        return json_null();
    fields.json = json_object();
    frames.json = json_array();
    for (const char *at = stacks->crash->frames; *at; at += strcspn(at, "\n") + 1)
        put_item(&frames, json_stringn(at, strcspn(at, "\n")));
    put_count(&fields, "rank", stacks->crash_row->rank);
    put_text(&fields, "node", stacks->crash_row->node);
    put_count(&fields, "ranks_crashed", stacks->ranks_crashed);
    put_ending(&fields, (struct ending){ENDING__SIGNAL, stacks->crash->signal});
    put_json(&fields, "frames", frames.json);
    put_place(&fields, &stacks->crash->line);
    return fields.json;
}

void stacks_to_json(struct fields *object, const struct run_json *view)
{
    const struct stacks *stacks = stacks_of(view->run);
    size_t most = view->bounds->frames;

    put_json(object, "stacks", rows_to_json(stacks, most));
    put_json(object, "stacks_partial", json_boolean(stacks->cut || stacks->count > most));
    put_json(object, "crash", crash_to_json(stacks));
}
