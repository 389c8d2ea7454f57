/* Merges the latest stacks of a run's ranks into one tree. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/ending.h"
#include "analysis/core/records.h"

#define STACK_ROWS_MAX 2000
#define RANKS_TEXT_BYTES 160

struct member {
    const char *rest; /* of its stack, below the frame at hand */
    uint32_t rank;
};

struct branch {
    struct member *members;
    size_t count;
};

struct builder {
    struct catalog *catalog;
    struct buffer rows; /* of struct stack_row */
    struct run *run;
    bool failed;
};

static int order_frames(const struct member *a, const struct member *b)
{
    size_t length = strcspn(a->rest, "\n");

    return a->rest == b->rest ? 0 : strncmp(a->rest, b->rest, length + 1);
}

static int order_members(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;

    return order_frames(a, b) ?: ORDER(a->rank, b->rank);
}

/* The few ranks that are not with the rest are the ones to look at, so they come first. */
static int order_branches(const void *left, const void *right)
{
    const struct branch *a = left;
    const struct branch *b = right;

    return ORDER(a->count, b->count) ?: ORDER(a->members[0].rank, b->members[0].rank);
}

/* Writes "0-3,8". */
static const char *describe_ranks(struct catalog *catalog, const struct branch *branch)
{
    const struct member *members = branch->members;
    char text[RANKS_TEXT_BYTES + 32];
    char *end = text;
    size_t i = 0;

    for (; i < branch->count && end - text < RANKS_TEXT_BYTES; i++) {
        size_t first = i;

        while (i + 1 < branch->count && members[i + 1].rank == members[i].rank + 1)
            i++;
        end += sprintf(end, "%s%u", first ? "," : "", members[first].rank);
        if (i > first)
            end += sprintf(end, "-%u", members[i].rank);
    }
    stpcpy(end, i < branch->count ? ",..." : "");
    return catalog_text(catalog, text);
}

static void add_row(struct builder *builder, struct branch *branch, uint32_t depth)
{
    size_t length = strcspn(branch->members[0].rest, "\n");
    char name[LIMIT_TEXT_BYTES + 1];
    struct stack_row row = {.depth = depth, .count = (uint32_t)branch->count};

    snprintf(name, sizeof name, "%.*s", (int)length, branch->members[0].rest);
    row.function = catalog_text(builder->catalog, name);
    row.ranks = describe_ranks(builder->catalog, branch);
    builder->failed |= buffer_append(&builder->rows, &row, sizeof row) < 0;
    for (size_t i = 0; i < branch->count; i++)
        branch->members[i].rest += length + 1;
}

/* Recurses once for each frame of a stack, of which details.c keeps few. Each branch gets a fair
 * part of the rows that are left, so that a bushy one cannot push out the others. */
// NOLINTNEXTLINE(misc-no-recursion)
static size_t add_branches(struct builder *builder, struct branch trunk, uint32_t depth,
                           size_t room)
{
    struct branch *branches = calloc(trunk.count, sizeof *branches);
    size_t count = 0;
    size_t used = 0;

    builder->failed |= !branches;
    qsort(trunk.members, trunk.count, sizeof *trunk.members, order_members);
    for (size_t i = 0; branches && i < trunk.count; i++) {
        if (!*trunk.members[i].rest)
            continue;
        if (count == 0 || order_frames(branches[count - 1].members, &trunk.members[i]) != 0)
            branches[count++].members = &trunk.members[i];
        branches[count - 1].count++;
    }
    if (branches)
        qsort(branches, count, sizeof *branches, order_branches);
    for (size_t i = 0; i < count && used < room; i++) {
        size_t fair = (room - used - 1) / (count - i);

        add_row(builder, &branches[i], depth);
        used += 1 + add_branches(builder, branches[i], depth + 1, fair);
    }
    builder->run->stacks_cut |= count > 0 && room < count;
    free(branches);
    return used;
}

static const char *stack_of(const struct process_record *process)
{
    struct ending ending = process->row.ending;

    if (process->crash)
        return "[crashed]\n";
    if (ending.kind == ENDING__EXEC || (ending.kind == ENDING__EXIT && !ending_is_failure(ending)))
        return "[finished]\n";
    return *process->stack ? process->stack : "[not seen]\n";
}

/* When one rank crashes, others may follow. */
static void find_first_crash(const struct cohort *cohort, struct run *run)
{
    uint64_t first_us = UINT64_MAX;

    for (size_t i = 0; i < cohort->count; i++) {
        const struct process_record *process = cohort->members[i];

        run->ranks_crashed += process->crash != NULL;
        if (process->crash && process->end_us < first_us) {
            first_us = process->end_us;
            run->crash = process->crash;
            run->crash_row = &run->rank_rows[i];
        }
    }
}

int stacks_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run)
{
    struct builder builder = {.catalog = analysis->catalog, .run = run};
    struct branch all = {calloc(cohort->count, sizeof(struct member)), cohort->count};

    if (!all.members)
        return -1;
    find_first_crash(cohort, run);
    for (size_t i = 0; i < cohort->count; i++)
        all.members[i] = (struct member){stack_of(cohort->members[i]), run->rank_rows[i].rank};
    run->stack_count = add_branches(&builder, all, 0, STACK_ROWS_MAX);
    if (!builder.failed && !catalog_failed(analysis->catalog))
        run->stacks = arena_array(&analysis->arena, run->stack_count, sizeof *run->stacks);
    if (run->stacks && builder.rows.data)
        memcpy(run->stacks, builder.rows.data, builder.rows.size);
    buffer_release(&builder.rows);
    free(all.members);
    return run->stacks ? 0 : -1;
}
