/* Merges the source lines of a run's ranks. */
#include <stdlib.h>
#include <string.h>

#include "analysis/core/records.h"

static int order_lines_by_place(const void *left, const void *right)
{
    const struct line_row *a = left;
    const struct line_row *b = right;

    return ORDER(a->line, b->line)
               ?: strcmp(a->file, b->file)
               ?: strcmp(a->function, b->function)
               ?: ORDER(a->call_line, b->call_line)
               ?: strcmp(a->call_file, b->call_file) ?: strcmp(a->inlined, b->inlined);
}

static int order_lines_by_time(const void *left, const void *right)
{
    const struct line_row *a = left;
    const struct line_row *b = right;

    return ORDER(b->cpu_s, a->cpu_s) ?: order_lines_by_place(a, b);
}

int lines_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run)
{
    size_t count = 0;

    for (size_t i = 0; i < cohort->count; i++)
        count += cohort->members[i]->line_count;
    run->lines = arena_array(&analysis->arena, count, sizeof *run->lines);
    if (!run->lines)
        return -1;
    count = 0;
    for (size_t i = 0; i < cohort->count; i++) {
        for (size_t k = 0; k < cohort->members[i]->line_count; k++)
            run->lines[count++] = cohort->members[i]->lines[k];
    }
    qsort(run->lines, count, sizeof *run->lines, order_lines_by_place);
    for (size_t i = 0; i < count; i++) {
        struct line_row *next = &run->lines[run->line_count];

        if (i > 0 && order_lines_by_place(next - 1, &run->lines[i]) == 0)
            next[-1].cpu_s += run->lines[i].cpu_s;
        else
            run->lines[run->line_count++] = run->lines[i];
    }
    qsort(run->lines, run->line_count, sizeof *run->lines, order_lines_by_time);
    return 0;
}
