#include "analysis/sections/lines/script_lines.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/led_stacks.h"
#include "common/base/bounds.h"

#define LINES_PER_NODE 100

/* Each line of a script is a function of the profile. */
struct line_time {
    uint32_t call; /* any one that was at that line */
    bool has_native_lines;
    uint64_t cpu_us;
};

struct line_walk {
    const struct node_digestion *digestion;
    struct line_time *by_function; /* zero between runs */
    VECTOR(uint32_t) touched;
};

struct line_row script_line_of(struct catalog *catalog, const NodeProfile *profile, uint32_t call)
{
    const ProfileFunction *function =
        call ? profile->functions[profile->call_function[call - 1]] : NULL;
    struct line_row row = {.function = "", .file = "", .inlined = "", .call_file = ""};

    if (function && function->source && function->source->line) {
        row.function = catalog_text(catalog, function->name);
        row.file = catalog_text(catalog, function->source->file);
        row.line = function->source->line;
    }
    return row;
}

/* Time that the line of a native function has is not counted twice. */
static int add_stack(struct line_walk *walk, const struct stack_sum *sum)
{
    const NodeProfile *profile = walk->digestion->profile;
    uint32_t own = walk->digestion->calls[sum->call].own;
    uint32_t function = own ? profile->call_function[own - 1] : 0;

    if (!own || !profile->functions[function]->source->line || sum->cpu_us == 0
        || walk->by_function[profile->call_function[sum->call - 1]].has_native_lines)
        return 0;
    if (!walk->by_function[function].call && vector_push(&walk->touched, function) < 0)
        return -1;
    walk->by_function[function].call = own;
    walk->by_function[function].cpu_us += sum->cpu_us;
    return 0;
}

static int order_by_time(const void *left, const void *right, void *times)
{
    const struct line_time *a = (struct line_time *)times + *(const uint32_t *)left;
    const struct line_time *b = (struct line_time *)times + *(const uint32_t *)right;

    return ORDER(b->cpu_us, a->cpu_us) ?: ORDER(a->call, b->call);
}

static int keep_heaviest(struct analysis *analysis, struct line_walk *walk, struct lines *kept)
{
    size_t count = lesser(walk->touched.count, LINES_PER_NODE);
    struct line_row *rows = arena_array(&analysis->arena, kept->count + count, sizeof *rows);

    if (!rows)
        return -1;
    if (kept->count > 0)
        memcpy(rows, kept->rows, kept->count * sizeof *rows);
    kept->rows = rows;
    qsort_r(walk->touched.items, walk->touched.count, sizeof(uint32_t), order_by_time,
            walk->by_function);
    for (size_t i = 0; i < count; i++) {
        const struct line_time *time = &walk->by_function[walk->touched.items[i]];

        rows[kept->count] = script_line_of(analysis->catalog, walk->digestion->profile, time->call);
        rows[kept->count++].cpu_s = seconds_of(time->cpu_us);
    }
    return 0;
}

static void mark_native_lines(const struct line_walk *walk, const ProfileProcess *leader, bool mark)
{
    for (size_t i = 0; i < leader->n_lines; i++)
        walk->by_function[leader->lines[i]->function].has_native_lines = mark;
}

static int digest_run(struct analysis *analysis, struct line_walk *walk,
                      const struct led_stacks *led)
{
    const ProfileProcess *leader = walk->digestion->profile->processes[led->leader->row.process];
    int result = 0;

    mark_native_lines(walk, leader, true);
    for (size_t i = 0; i < led->count; i++)
        result |= add_stack(walk, &led->sums[i]);
    mark_native_lines(walk, leader, false);
    if (result == 0 && walk->touched.count > 0)
        result = keep_heaviest(analysis, walk, process_data(led->leader, SECTION_LINES));
    while (walk->touched.count > 0)
        walk->by_function[walk->touched.items[--walk->touched.count]] = (struct line_time){0};
    return result;
}

int script_lines_digest(struct analysis *analysis, const struct node_digestion *digestion)
{
    const NodeProfile *profile = digestion->profile;
    struct line_walk walk = {
        digestion, .by_function = calloc(profile->n_functions + 1, sizeof *walk.by_function)};
    int result = walk.by_function ? 0 : -1;

    for (size_t i = 0; result == 0 && i < digestion->leader_count; i++)
        result = digest_run(analysis, &walk, &digestion->leaders[i]);
    vector_release(&walk.touched);
    free(walk.by_function);
    return result;
}
