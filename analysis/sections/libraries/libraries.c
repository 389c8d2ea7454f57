#include "analysis/sections/libraries/libraries.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/led_stacks.h"
#include "analysis/core/records.h"
#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "common/base/bounds.h"
#include "common/base/hex.h"
#include "common/base/text.h"

/* A mark is the number of the latest leader whose stacks went through a call or a module. */
struct library_walk {
    struct catalog *catalog;
    const NodeProfile *profile;
    uint32_t mark;
    uint32_t *call_marks;
    struct {
        uint32_t mark;
        size_t row;
    } * modules;
    VECTOR(struct library_row) rows; /* for this leader */
};

/* A run's first process on a node has the libraries of them all. */
static struct libraries *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_LIBRARIES);
}

static const char *build_id_text(struct catalog *catalog, const ProtobufCBinaryData *id)
{
    char text[2 * LIMIT_BUILD_ID_BYTES + 1];

    hex_write(text, id->data, lesser(id->len, LIMIT_BUILD_ID_BYTES));
    return catalog_text(catalog, text);
}

static const char *content_id_text(struct catalog *catalog, const ProfileModule *module)
{
    char text[20] = "";

    if (module->content_id && module->build_id.len == 0)
        snprintf(text, sizeof text, "%016" PRIx64, module->content_id);
    return catalog_text(catalog, text);
}

static int add_call(struct library_walk *walk, uint32_t call, uint64_t cpu_us)
{
    const NodeProfile *profile = walk->profile;
    uint32_t module = profile->functions[profile->call_function[call - 1]]->module;

    if (!module)
        return 0;
    if (walk->modules[module].mark != walk->mark) {
        const char *path = catalog_text(walk->catalog, profile->modules[module - 1]->path);
        struct library_row row = {
            .name = text_file_name(path),
            .path = path,
            .build_id = build_id_text(walk->catalog, &profile->modules[module - 1]->build_id),
            .content_id = content_id_text(walk->catalog, profile->modules[module - 1]),
        };

        walk->modules[module].mark = walk->mark;
        walk->modules[module].row = walk->rows.count;
        if (vector_push(&walk->rows, row) < 0)
            return -1;
    }
    walk->rows.items[walk->modules[module].row].cpu_s += seconds_of(cpu_us);
    return 0;
}

static int add_stack(struct library_walk *walk, uint32_t call, uint64_t cpu_us)
{
    if (call && add_call(walk, call, cpu_us) < 0)
        return -1;
    for (; call && walk->call_marks[call] != walk->mark;
         call = walk->profile->call_parent[call - 1]) {
        walk->call_marks[call] = walk->mark;
        if (add_call(walk, call, 0) < 0)
            return -1;
    }
    return 0;
}

static int keep_rows(struct arena *arena, const struct library_row *rows, size_t count,
                     struct libraries *kept)
{
    if (count == 0)
        return 0;
    kept->rows = arena_array(arena, count, sizeof *rows);
    if (!kept->rows)
        return -1;
    memcpy(kept->rows, rows, count * sizeof *rows);
    kept->count = count;
    return 0;
}

static int digest_run(struct library_walk *walk, struct arena *arena, const struct led_stacks *led)
{
    walk->mark++;
    walk->rows.count = 0;
    for (size_t i = 0; i < led->count; i++) {
        if (add_stack(walk, led->sums[i].call, led->sums[i].cpu_us) < 0)
            return -1;
    }
    return keep_rows(arena, walk->rows.items, walk->rows.count, data_of(led->leader));
}

static int digest_node(struct analysis *analysis, const struct node_digestion *digestion)
{
    const NodeProfile *profile = digestion->profile;
    struct library_walk walk = {
        .catalog = analysis->catalog,
        .profile = profile,
        .call_marks = calloc(profile->n_call_parent + 1, sizeof *walk.call_marks),
        .modules = calloc(profile->n_modules + 1, sizeof *walk.modules),
    };
    int result = walk.call_marks && walk.modules ? 0 : -1;

    for (size_t i = 0; result == 0 && i < digestion->leader_count; i++)
        result = digest_run(&walk, &analysis->arena, &digestion->leaders[i]);
    vector_release(&walk.rows);
    free(walk.call_marks);
    free(walk.modules);
    return result;
}

/* Only a file with neither id goes by its path. */
static int order_by_build(const struct library_row *a, const struct library_row *b)
{
    int order = strcmp(a->build_id, b->build_id) ?: strcmp(a->content_id, b->content_id);

    return order || *a->build_id || *a->content_id ? order : strcmp(a->path, b->path);
}

static int order_by_file(const void *left, const void *right)
{
    const struct library_row *a = left;
    const struct library_row *b = right;

    return order_by_build(a, b) ?: strcmp(a->path, b->path);
}

static int order_by_time(const void *left, const void *right)
{
    const struct library_row *a = left;
    const struct library_row *b = right;

    return ORDER(b->cpu_s, a->cpu_s) ?: strcmp(a->path, b->path) ?: order_by_build(a, b);
}

/* A build that was loaded by several paths keeps the first in the alphabet. */
static size_t fold_rows(struct library_row *rows, size_t count)
{
    size_t kept = 0;

    qsort(rows, count, sizeof *rows, order_by_file);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && order_by_build(&rows[kept - 1], &rows[i]) == 0)
            rows[kept - 1].cpu_s += rows[i].cpu_s;
        else
            rows[kept++] = rows[i];
    }
    qsort(rows, kept, sizeof *rows, order_by_time);
    return kept;
}

static int merge(struct analysis *analysis, struct run *run)
{
    VECTOR(struct library_row) all = {0};
    int result = 0;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct libraries *data = data_of(run->processes[i]);

        for (size_t k = 0; leads_within_run(run->processes[i]) && k < data->count; k++)
            result |= vector_push(&all, data->rows[k]);
    }
    if (result == 0 && all.count > 0)
        result = keep_rows(&analysis->arena, all.items, fold_rows(all.items, all.count),
                           run->sections[SECTION_LIBRARIES]);
    vector_release(&all);
    return result;
}

/* A program that is a stub around a library has no time of its own, and is still listed. */
static void to_json(struct fields *object, const struct run_json *view)
{
    const struct libraries *libraries = libraries_of(view->run);
    size_t most = view->bounds->functions;
    struct fields list = {json_array()};

    for (size_t i = 0; i < libraries->count && json_array_size(list.json) <= most; i++) {
        const struct library_row *row = &libraries->rows[i];
        struct fields fields;

        if (i >= most && strstr(row->name, ".so"))
            continue;
        fields.json = json_object();
        put_text(&fields, "name", row->name);
        put_text(&fields, "path", row->path);
        put_text(&fields, "build_id", row->build_id);
        put_text(&fields, "content_id", row->content_id);
        put_figure(&fields, "cpu_s", row->cpu_s);
        put_item(&list, fields.json);
    }
    put_json(object, "libraries", list.json);
}

const struct section libraries_section = {
    .name = "libraries",
    .process_size = sizeof(struct libraries),
    .run_size = sizeof(struct libraries),
    .digest_node = digest_node,
    .merge = merge,
    .to_json = to_json,
};
