/* Merges the counts of a run's ranks, and gives them to its table of functions. */
#include <stdlib.h>
#include <string.h>

#include "analysis/sections/counts/records.h"
#include "common/inject/mode.h"

#define SIZES_FOLDED_AT_LEAST 4096

struct merged_calls {
    uint32_t function;
    enum doubt doubt;
    size_t next; /* of the counted ranks, the first that the tallies have yet to hear of */
    struct tally calls;
    struct tally time;
    struct tally rank_time;
};

struct counts_merger {
    struct analysis *analysis;
    struct run *run;
    struct counts *counts;
    uint32_t *members; /* the indexes of the ranks that were counted */
    VECTOR(struct merged_calls) merged;
    VECTOR(struct size_row) sizes;
};

static const struct process_counts *member_data(const struct counts_merger *merger, size_t member)
{
    return process_counts_of(merger->run->processes[merger->members[member]]);
}

static void tally_member(const struct counts_merger *merger, struct merged_calls *merged,
                         size_t member, const struct called *called)
{
    uint32_t rank = merger->run->rank_rows[merger->members[member]].rank;

    tally_add(&merged->calls, called->calls, rank);
    tally_add(&merged->time, called->time_s, rank);
    tally_add(&merged->rank_time, called->rank_time_s, rank);
}

/* One zero stands for all the ranks before that one that never called it. */
static void skip_to_member(const struct counts_merger *merger, struct merged_calls *merged,
                           size_t member)
{
    if (merged->next < member)
        tally_member(merger, merged, merged->next, &(struct called){0});
    merged->next = member + 1;
}

static int add_member(struct counts_merger *merger, size_t member, uint32_t *places)
{
    const struct process_counts *data = member_data(merger, member);

    for (size_t i = 0; i < data->function_count; i++) {
        const struct called *called = &data->functions[i];
        struct merged_calls first = {.function = called->function, .doubt = called->doubt};
        struct merged_calls *merged;

        if (!places[called->function]) {
            if (vector_push(&merger->merged, first) < 0)
                return -1;
            places[called->function] = (uint32_t)merger->merged.count;
        }
        merged = &merger->merged.items[places[called->function] - 1];
        merged->doubt = doubt_of_both(merged->doubt, called->doubt);
        skip_to_member(merger, merged, member);
        tally_member(merger, merged, member, called);
    }
    return 0;
}

static int merge_calls(struct counts_merger *merger)
{
    uint32_t *places = analysis_scratch(merger->analysis);
    int result = places ? 0 : -1;

    for (size_t member = 0; result == 0 && member < merger->counts->ranks_counted; member++)
        result = add_member(merger, member, places);
    for (size_t i = 0; places && i < merger->merged.count; i++) {
        skip_to_member(merger, &merger->merged.items[i], merger->counts->ranks_counted);
        places[merger->merged.items[i].function] = 0;
    }
    return result;
}

static int order_by_sizes(const void *left, const void *right)
{
    const struct size_row *a = left;
    const struct size_row *b = right;

    return ORDER(a->function, b->function)
               ?: ORDER(b->sizes[0], a->sizes[0])
               ?: ORDER(b->sizes[1], a->sizes[1])
               ?: ORDER(b->sizes[2], a->sizes[2])
               ?: ORDER(a->rounded, b->rounded) ?: ORDER(a->dimensions, b->dimensions);
}

static int order_by_frequency(const void *left, const void *right)
{
    const struct size_row *a = left;
    const struct size_row *b = right;

    return ORDER(a->function, b->function) ?: ORDER(b->calls, a->calls) ?: order_by_sizes(a, b);
}

static void fold_sizes(struct counts_merger *merger)
{
    struct size_row *rows = merger->sizes.items;
    size_t kept = 0;

    vector_sort(&merger->sizes, order_by_sizes);
    for (size_t i = 0; i < merger->sizes.count; i++) {
        if (kept > 0 && order_by_sizes(&rows[kept - 1], &rows[i]) == 0)
            rows[kept - 1].calls += rows[i].calls;
        else
            rows[kept++] = rows[i];
    }
    merger->sizes.count = kept;
}

/* Ranks mostly have the same sizes, so folding as it goes keeps the list short. */
static int merge_sizes(struct counts_merger *merger)
{
    size_t folded = 0;

    for (size_t member = 0; member < merger->counts->ranks_counted; member++) {
        const struct process_counts *data = member_data(merger, member);

        for (size_t i = 0; i < data->size_count; i++) {
            if (vector_push(&merger->sizes, data->sizes[i]) < 0)
                return -1;
        }
        if (merger->sizes.count > 2 * folded + SIZES_FOLDED_AT_LEAST) {
            fold_sizes(merger);
            folded = merger->sizes.count;
        }
    }
    fold_sizes(merger);
    vector_sort(&merger->sizes, order_by_frequency);
    return 0;
}

static int attach_sizes(const struct counts_merger *merger, struct count_row *row)
{
    const struct size_row *sizes = merger->sizes.items;
    struct size_row *kept;
    size_t first = 0;

    for (size_t end = merger->sizes.count; first < end;) {
        size_t middle = first + (end - first) / 2;

        if (sizes[middle].function < row->function)
            first = middle + 1;
        else
            end = middle;
    }
    while (row->size_count < SIZE_ROWS_MAX && first + row->size_count < merger->sizes.count
           && sizes[first + row->size_count].function == row->function)
        row->size_count++;
    row->sizes = kept = arena_array(&merger->analysis->arena, row->size_count, sizeof *kept);
    for (size_t i = 0; kept && i < row->size_count; i++)
        kept[i] = sizes[first + i];
    return kept ? 0 : -1;
}

static struct count_row row_of(const struct counts_merger *merger,
                               const struct merged_calls *merged)
{
    const struct known_function *function =
        &catalog_functions(merger->analysis->catalog)[merged->function];
    uint32_t ranks = merger->counts->ranks_counted;

    return (struct count_row){
        .function = merged->function,
        .name = function->name,
        .library = function->library,
        .group = function->group,
        .doubt = merged->doubt,
        .calls = tally_spread(&merged->calls, ranks),
        .time_s = tally_spread(&merged->time, ranks),
        .rank_time_s = tally_spread(&merged->rank_time, ranks),
        .total_calls = merged->calls.sum,
    };
}

static int order_rows(const void *left, const void *right)
{
    const struct count_row *a = left;
    const struct count_row *b = right;

    return ORDER(b->time_s.mean, a->time_s.mean)
               ?: ORDER(b->total_calls, a->total_calls)
               ?: strcmp(a->name, b->name) ?: strcmp(a->library, b->library);
}

/* A fork that made no counted call has no list of what is missing. */
static bool is_missing_everywhere(const struct counts_merger *merger, const char *name)
{
    for (size_t member = 0; member < merger->counts->ranks_counted; member++) {
        const struct process_counts *data = member_data(merger, member);
        bool is_missing = data->state == PROFILE_COUNTS__STATE__UNCOUNTED;

        for (size_t i = 0; i < data->missing_count; i++)
            is_missing |= data->missing[i].name == name;
        if (!is_missing)
            return false;
    }
    return true;
}

static void list_missing(const struct counts_merger *merger)
{
    struct counts *counts = merger->counts;
    size_t member = 0;

    while (member + 1 < counts->ranks_counted && member_data(merger, member)->missing_count == 0)
        member++;
    for (size_t i = 0; i < member_data(merger, member)->missing_count; i++) {
        const struct missing_name *missing = &member_data(merger, member)->missing[i];

        if (is_missing_everywhere(merger, missing->name))
            counts->uncounted[counts->uncounted_count++] =
                (struct count_row){.name = missing->name, .library = "", .doubt = missing->doubt};
    }
}

static int list_rows(const struct counts_merger *merger)
{
    struct arena *arena = &merger->analysis->arena;
    struct counts *counts = merger->counts;
    size_t missing;

    counts->rows = arena_array(arena, merger->merged.count, sizeof *counts->rows);
    counts->uncounted =
        arena_array(arena, merger->merged.count + LIMIT_WISHES, sizeof *counts->rows);
    if (!counts->rows || !counts->uncounted)
        return -1;
    list_missing(merger);
    missing = counts->uncounted_count;
    for (size_t i = 0; i < merger->merged.count; i++) {
        struct count_row row = row_of(merger, &merger->merged.items[i]);

        if (attach_sizes(merger, &row) < 0)
            return -1;
        if (row.doubt >= DOUBT_FIRST_REFUSAL)
            counts->uncounted[counts->uncounted_count++] = row;
        else
            counts->rows[counts->count++] = row;
    }
    qsort(counts->rows, counts->count, sizeof *counts->rows, order_rows);
    qsort(counts->uncounted + missing, counts->uncounted_count - missing, sizeof *counts->rows,
          order_rows);
    return 0;
}

/* One that no sample met, or that a library calls inside itself, gets a row with no self time. A
 * count that is known to lack calls stays out of that table. */
static int attach_to_functions(const struct counts_merger *merger)
{
    const struct counts *counts = merger->counts;
    struct run *run = merger->run;
    size_t sampled = run->function_count;
    struct spread zero = {.min_rank = run->rank_rows[0].rank, .max_rank = run->rank_rows[0].rank};
    struct function_row *rows =
        arena_array(&merger->analysis->arena, sampled + counts->count, sizeof *rows);

    if (!rows)
        return -1;
    memcpy(rows, run->functions, sampled * sizeof *rows);
    run->functions = rows;
    run->calls_counted = true;
    for (size_t place = 0; place < counts->count; place++) {
        const struct count_row *row = &counts->rows[place];
        size_t i = 0;

        while (i < sampled && (rows[i].name != row->name || rows[i].library != row->library))
            i++;
        if (row->doubt >= DOUBT_INLINED || (i < sampled && rows[i].calls))
            continue;
        if (i == sampled) {
            i = run->function_count++;
            rows[i] = (struct function_row){.name = row->name,
                                            .library = row->library,
                                            .group = row->group,
                                            .self_s = zero,
                                            .total_s = row->rank_time_s};
        }
        rows[i].calls = &row->calls;
        rows[i].calls_may_be_short = row->doubt != DOUBT_NONE;
    }
    return 0;
}

static void list_members(struct counts_merger *merger)
{
    struct counts *counts = merger->counts;

    for (uint32_t i = 0; i < merger->run->ranks_reported; i++) {
        const struct process_record *process = merger->run->processes[i];
        const struct process_counts *data = process_counts_of(process);

        if (!counts_are_whole(process))
            continue;
        merger->members[counts->ranks_counted++] = i;
        counts->has_wishes |= data->has_wishes || data->state == PROFILE_COUNTS__STATE__UNCOUNTED;
        counts->overflowed |= data->overflowed;
    }
}

int counts_merge(struct analysis *analysis, struct run *run)
{
    struct counts_merger merger = {analysis, run, .counts = run->sections[SECTION_COUNTS]};
    int result = 0;

    merger.counts->were_asked_for =
        mode_text_has(run->processes[0]->node->upload.mode, MODE_COUNTS);
    if (!merger.counts->were_asked_for)
        return 0;
    merger.members = calloc(run->ranks_reported, sizeof *merger.members);
    if (!merger.members)
        return -1;
    list_members(&merger);
    if (merger.counts->ranks_counted > 0
        && (merge_calls(&merger) < 0 || merge_sizes(&merger) < 0 || list_rows(&merger) < 0
            || attach_to_functions(&merger) < 0))
        result = -1;
    free(merger.members);
    vector_release(&merger.merged);
    vector_release(&merger.sizes);
    return result;
}
