/* The program and library files on a run's stacks, each with the CPU time in its own code. A node's
 * ranks of one run are added up as they arrive, so this takes no memory for each rank. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/records.h"
#include "common/base/bounds.h"
#include "common/base/hex.h"
#include "common/base/text.h"

/* A mark is the number of the latest leader whose stacks went through a call or a module. */
struct walk {
    struct catalog *catalog;
    const NodeProfile *profile;
    uint32_t mark;
    uint32_t *call_marks;
    struct {
        uint32_t mark;
        size_t row;
    } * modules;
    struct buffer rows; /* of struct library_row, for this leader */
};

static const char *build_id_text(struct catalog *catalog, const ProtobufCBinaryData *id)
{
    char text[2 * LIMIT_BUILD_ID_BYTES + 1];

    hex_write(text, id->data, lesser(id->len, LIMIT_BUILD_ID_BYTES));
    return catalog_text(catalog, text);
}

static int add_call(struct walk *walk, uint32_t call, uint64_t cpu_us)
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
        };

        walk->modules[module].mark = walk->mark;
        walk->modules[module].row = walk->rows.size / sizeof row;
        if (buffer_append(&walk->rows, &row, sizeof row) < 0)
            return -1;
    }
    ((struct library_row *)walk->rows.data)[walk->modules[module].row].cpu_s += seconds_of(cpu_us);
    return 0;
}

static int add_stack(struct walk *walk, uint32_t call, uint64_t cpu_us)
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

static int add_process(struct walk *walk, const ProfileProcess *process)
{
    for (size_t i = 0; i < process->n_threads; i++) {
        const ProfileThread *thread = process->threads[i];
        uint32_t call = 0;

        for (size_t j = 0; j < thread->n_call_step; j++) {
            call += thread->call_step[j];
            if (add_stack(walk, call, thread->call_cpu_us[j]) < 0)
                return -1;
        }
    }
    return 0;
}

static int walk_run(struct walk *walk, const uint32_t *followers, struct arena *arena,
                    struct process_record *leader)
{
    uint32_t index = leader->row.process;

    walk->mark++;
    walk->rows.size = 0;
    do {
        if (add_process(walk, walk->profile->processes[index]) < 0)
            return -1;
    } while ((index = followers[index]));
    if (walk->rows.size == 0)
        return 0;
    leader->library_count = walk->rows.size / sizeof *leader->libraries;
    leader->libraries = arena_array(arena, leader->library_count, sizeof *leader->libraries);
    if (!leader->libraries)
        return -1;
    memcpy(leader->libraries, walk->rows.data, walk->rows.size);
    return 0;
}

int libraries_of_node(struct analysis *analysis, const NodeProfile *profile,
                      const uint32_t *followers, struct node_record *node)
{
    struct walk walk = {
        .catalog = analysis->catalog,
        .profile = profile,
        .call_marks = calloc(profile->n_call_parent + 1, sizeof *walk.call_marks),
        .modules = calloc(profile->n_modules + 1, sizeof *walk.modules),
    };
    int result = walk.call_marks && walk.modules ? 0 : -1;

    for (size_t i = 0; result == 0 && i < profile->n_processes; i++)
        if (!profile->processes[i]->leader && !node->processes[i].plumbing)
            result = walk_run(&walk, followers, &analysis->arena, &node->processes[i]);
    buffer_release(&walk.rows);
    free(walk.call_marks);
    free(walk.modules);
    return result;
}

static int order_by_file(const void *left, const void *right)
{
    const struct library_row *a = left;
    const struct library_row *b = right;

    return strcmp(a->path, b->path) ?: strcmp(a->build_id, b->build_id);
}

static int order_by_time(const void *left, const void *right)
{
    const struct library_row *a = left;
    const struct library_row *b = right;

    return ORDER(b->cpu_s, a->cpu_s) ?: order_by_file(a, b);
}

static size_t fold_rows(struct library_row *rows, size_t count)
{
    size_t kept = 0;

    qsort(rows, count, sizeof *rows, order_by_file);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && order_by_file(&rows[kept - 1], &rows[i]) == 0)
            rows[kept - 1].cpu_s += rows[i].cpu_s;
        else
            rows[kept++] = rows[i];
    }
    qsort(rows, kept, sizeof *rows, order_by_time);
    return kept;
}

int libraries_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run)
{
    const size_t row_size = sizeof *run->libraries;
    struct buffer all = {0};
    int result = buffer_append(&all, "", 0);

    for (size_t i = 0; i < cohort->count; i++) {
        const struct process_record *process = cohort->members[i];

        if (process->library_count > 0)
            result |= buffer_append(&all, process->libraries, process->library_count * row_size);
    }
    if (result == 0) {
        run->library_count = fold_rows((struct library_row *)all.data, all.size / row_size);
        run->libraries = arena_array(&analysis->arena, run->library_count, row_size);
    }
    if (run->libraries)
        memcpy(run->libraries, all.data, run->library_count * row_size);
    buffer_release(&all);
    return run->libraries ? 0 : -1;
}
