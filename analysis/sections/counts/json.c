/* A run's `counts` in the report's JSON. */
#include "analysis/sections/counts/records.h"
#include "common/base/bounds.h"

#define RANK_CELLS_MAX 50000 /* of all the lists by rank together */

static const struct reason {
    const char *id;
    const char *text;
} reasons[DOUBTS] = {
    [DOUBT_NO_DEBUG_INFO] = {"no_debug_info", "no debug information (-g) was read that tells "
                                              "whether the compiler also inlined it"},
    [DOUBT_INLINE_ELSEWHERE] = {"inline_elsewhere",
                                "it is an inline function or template of a library, which other "
                                "files may have inlined"},
    [DOUBT_OLDER_VERSION] = {"older_version", "its library also has an older version of it, which "
                                              "is not counted"},
    [DOUBT_STARTED_LATE] =
        {"started_late", "counting began after the libraries' constructors, as it does with -pg"},
    [DOUBT_LIBRARY_MISSED] = {"library_missed",
                              "a library may have been loaded unseen: by dlmopen, under a "
                              "debugger or after a seccomp filter"},
    [DOUBT_INLINED] = {"inlined", "the compiler also inlined it, and those calls are not counted"},
    [DOUBT_COPY_REFUSED] = {"copy_refused", "a clone or an overload of it could not be counted"},
    [DOUBT_SHARED_CODE] = {"shared_code", "another function has the same code at the same address"},
    [DOUBT_TOO_SHORT] = {"too_short", "it is too short to hold a jump"},
    [DOUBT_LOOP_AT_ENTRY] = {"loop_at_entry", "a loop leads back to its first instruction"},
    [DOUBT_JUMPED_INTO] = {"jumped_into", "a jump may lead into its first five bytes"},
    [DOUBT_UNMOVABLE] = {"unmovable", "it has an instruction that cannot be decoded or moved"},
    [DOUBT_NO_UNWIND_DATA] = {"no_unwind_data", "no unwind data says where it begins and ends"},
    [DOUBT_CODE_CHANGED] = {"code_changed",
                            "the loader, a debugger or another tool changes its code"},
    [DOUBT_CHOSEN_AT_LOAD] = {"chosen_at_load", "dlopen picks its variant for the CPU too late"},
    [DOUBT_NOT_WRITABLE] = {"not_writable",
                            "the system refused to change its code, or had no memory near it"},
    [DOUBT_THREADS_RUNNING] = {"threads_running", "other threads may already have been running it"},
    [DOUBT_ONLY_PARTS] = {"only_parts", "the compiler inlined its beginning into all its callers"},
    [DOUBT_NOT_FOUND] = {"not_found", "no loaded file has it: misspelt, stripped, or inlined "
                                      "everywhere"},
    [DOUBT_NOT_SEARCHED] = {"not_searched",
                            "it was not found, but not every file could be searched"},
};

static void put_names(struct fields *fields, const struct count_row *row)
{
    put_json(fields, "name", json_string(row->name));
    put_text(fields, "library", row->library);
    put_text(fields, "reason", reasons[row->doubt].id);
    put_text(fields, "text", reasons[row->doubt].text);
}

static json_t *size_to_json(const struct size_row *row)
{
    struct fields fields = {json_object()};
    struct fields least = {json_array()};
    struct fields most = {json_array()};

    for (size_t i = 0; i < row->dimensions; i++) {
        json_int_t size = row->sizes[i];

        put_item(&least, json_integer(size));
        put_item(&most, json_integer(row->rounded && size > 0 ? 2 * size - 1 : size));
    }
    put_json(&fields, "least", least.json);
    put_json(&fields, "most", most.json);
    put_amount(&fields, "calls", row->calls);
    return fields.json;
}

static void put_sizes(struct fields *fields, const struct count_row *row)
{
    struct fields list = {json_array()};
    double listed = 0;

    for (size_t i = 0; i < row->size_count; i++) {
        put_item(&list, size_to_json(&row->sizes[i]));
        listed += row->sizes[i].calls;
    }
    put_json(fields, "matrix_sizes", list.json);
    put_amount(fields, "calls_of_other_sizes", fmax(0, row->total_calls - listed));
}

static json_t *calls_by_rank(const struct run_json *view, const struct count_row *row)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < view->ranks.count; i++) {
        const struct process_record *process = view->run->processes[view->ranks.indexes[i]];

        put_item(&list, amount_to_json(counts_in_process(process, row->function)));
    }
    return list.json;
}

static json_t *row_to_json(const struct run_json *view, size_t index)
{
    const struct count_row *row = &counts_of(view->run)->rows[index];
    struct fields fields = {json_object()};

    put_names(&fields, row);
    put_text(&fields, "group", group_name(row->group));
    put_json(&fields, "exact", json_boolean(row->doubt == DOUBT_NONE));
    put_spread(&fields, "calls", &row->calls);
    put_amount(&fields, "total_calls", row->total_calls);
    put_spread(&fields, "time_s", &row->time_s);
    if ((index + 1) * view->ranks.count <= RANK_CELLS_MAX)
        put_json(&fields, "calls_by_rank", calls_by_rank(view, row));
    if (row->size_count > 0)
        put_sizes(&fields, row);
    return fields.json;
}

static void put_rows(struct fields *fields, const struct run_json *view)
{
    const struct counts *counts = counts_of(view->run);
    size_t count = lesser(counts->count, view->bounds->functions);
    struct fields list = {json_array()};

    for (size_t i = 0; i < count; i++)
        put_item(&list, row_to_json(view, i));
    put_json(fields, "functions", list.json);
    put_count(fields, "functions_omitted", counts->count - count);
}

static void put_uncounted(struct fields *fields, const struct run_json *view)
{
    const struct counts *counts = counts_of(view->run);
    size_t count = lesser(counts->uncounted_count, view->bounds->functions);
    struct fields list = {json_array()};

    for (size_t i = 0; i < count; i++) {
        struct fields item = {json_object()};

        put_names(&item, &counts->uncounted[i]);
        put_item(&list, item.json);
    }
    put_json(fields, "not_counted", list.json);
    put_count(fields, "not_counted_omitted", counts->uncounted_count - count);
}

void counts_to_json(struct fields *object, const struct run_json *view)
{
    const struct counts *counts = counts_of(view->run);
    struct fields fields = {counts->were_asked_for ? json_object() : json_null()};

    if (counts->were_asked_for) {
        put_count(&fields, "ranks_counted", counts->ranks_counted);
        put_json(&fields, "nothing_named",
                 json_boolean(counts->ranks_counted > 0 && !counts->has_wishes));
        put_json(&fields, "too_many_named", json_boolean(counts->overflowed));
        put_rows(&fields, view);
        put_uncounted(&fields, view);
    }
    put_json(object, "counts", fields.json);
}
