/* The tables of functions: the ranks' by group, and the other threads'. */
#include <stdlib.h>

#include "analysis/core/stats.h"
#include "analysis/report/text_parts.h"

#define STRAGGLER_MIN_SHARE 0.05 /* of the run's time, on a single rank */
#define THREADS_MIN_SHARE 0.05   /* of the run's CPU time */
#define THREADS_MIN_CPU_S 0.05
#define MAX_GROUPS 32

struct function_table {
    struct table table;
    const json_t *functions;
    size_t shown; /* so many of the first functions */
    size_t straggler;
    double rows; /* of ranks or tasks */
};

static double self_at(const json_t *row, const char *key)
{
    return figure_at(value_at(row, "self_s"), key);
}

struct phrase imbalance_pct_cell(const json_t *row)
{
    bool noise = figure_at(row, "imbalance_s") <= figure_at(row, "noise_s");

    return phrase("%s%s", noise ? "~" : "",
                  phrase_figure(figure_at(row, "imbalance_pct"), 0, "%").text);
}

static const struct column one_rank_columns[] = {
    {"Time%", "share_pct", CELL_PERCENT, .width = 7},
    {"Self", "self_s.mean", CELL_SECONDS, .width = 7},
    {"Total", "total_s.mean", CELL_SECONDS, .width = 7, .blank = true},
    {"Group / function", "name", CELL_FUNCTION, .indent = 1},
    {0},
};

static const struct column many_ranks_columns[] = {
    {"Time%", "share_pct", CELL_PERCENT, .width = 7},
    {"Min", "self_s.min", CELL_SECONDS, .width = 6},
    {"Mean", "self_s.mean", CELL_SECONDS, .width = 6},
    {"Max", "self_s.max", CELL_SECONDS, .width = 6},
    {"Rank", "self_s.max_rank", CELL_COUNT, .width = 5},
    {"Imb.", .kind = CELL_FIGURE, .width = 6},
    {"Imb.%", .kind = CELL_FIGURE, .width = 6},
    {"Group / function", "name", CELL_FUNCTION, .indent = 1},
    {0},
};

/* Tasks differ at will, so only their sums are shown. */
static const struct column tasks_columns[] = {
    {"Time%", "share_pct", CELL_PERCENT, .width = 7},
    {"Self", .kind = CELL_FIGURE, .width = 7},
    {"Total", .kind = CELL_FIGURE, .width = 7},
    {"Group / function, in all tasks together", "name", CELL_FUNCTION, .indent = 1},
    {0},
};

static struct phrase sum_cell(const json_t *row, const char *key, double rows)
{
    return value_at(row, key) ? phrase_seconds(mean_at(row, key) * rows) : phrase("%s", "");
}

/* Ranks wait in MPI because of an imbalance elsewhere, so MPI's own would only mislead. */
static void print_row(const struct function_table *functions, const json_t *row, const char *group,
                      int nesting)
{
    struct table table = functions->table;

    table.nesting = nesting;
    if (table.columns == tasks_columns)
        table_row(&table, row,
                  GIVEN_CELLS(sum_cell(row, "self_s", functions->rows).text,
                              sum_cell(row, "total_s", functions->rows).text));
    else if (strcmp(group, "MPI") == 0)
        table_row(&table, row, GIVEN_CELLS("", ""));
    else
        table_row(&table, row,
                  GIVEN_CELLS(seconds_at(row, "imbalance_s").text, imbalance_pct_cell(row).text));
}

static bool is_shown(const struct function_table *table, size_t index, const char *group)
{
    return (index < table->shown || index == table->straggler)
           && text_at_is(json_array_get(table->functions, index), "group", group);
}

static void print_group(const struct function_table *table, const json_t *group,
                        double least_share_pct)
{
    const char *name = text_at(group, "name");
    bool wanted = figure_at(group, "share_pct") >= least_share_pct;
    const json_t *row;
    size_t i;

    json_array_foreach(table->functions, i, row)
        wanted |= is_shown(table, i, name);
    if (!wanted)
        return;
    print_row(table, group, name, 0);
    json_array_foreach(table->functions, i, row) {
        if (is_shown(table, i, name))
            print_row(table, row, name, 2);
    }
}

/* What one rank in a thousand does alone has a tiny mean, and may still hold up all the others. */
static size_t find_straggler(const json_t *run)
{
    double most_s = STRAGGLER_MIN_SHARE * figure_at(run, "time_s");
    size_t straggler = SIZE_MAX;
    const json_t *row;
    size_t i;

    json_array_foreach(value_at(run, "functions"), i, row) {
        if (!text_at_is(row, "group", "MPI") && figure_at(row, "imbalance_s") > most_s) {
            most_s = figure_at(row, "imbalance_s");
            straggler = i;
        }
    }
    return straggler;
}

static bool deserves_line(const json_t *row, const struct allowance *allowance)
{
    return self_at(row, "max") > 0 && figure_at(row, "share_pct") >= allowance->least_share_pct;
}

void print_functions(struct page *page, const json_t *run, const struct allowance *allowance)
{
    const json_t *groups = value_at(run, "groups");
    bool one_rank = count_at(run, "ranks_reported") == 1;
    struct function_table table = {
        .table = {page, .columns = one_rank ? one_rank_columns : many_ranks_columns},
        .functions = value_at(run, "functions"),
        .straggler = find_straggler(run),
        .rows = figure_at(run, "ranks_reported"),
    };

    if (text_at_is(run, "kind", "tasks"))
        table.table.columns = tasks_columns;
    while (table.shown < allowance->functions
           && deserves_line(json_array_get(table.functions, table.shown), allowance))
        table.shown++;
    if (json_array_size(groups) == 0)
        return;
    page_gap(page);
    table_heading(&table.table);
    for (size_t i = 0; i < json_array_size(groups) && i < MAX_GROUPS; i++)
        print_group(&table, json_array_get(groups, i), allowance->least_share_pct);
}

struct threaded {
    const json_t *function;
    double cpu_s;
    size_t index;
};

static int order_threaded(const void *left, const void *right)
{
    const struct threaded *a = left;
    const struct threaded *b = right;

    return ORDER(b->cpu_s, a->cpu_s) ?: ORDER(a->index, b->index);
}

static void print_threaded(struct page *page, const struct threaded *rows, size_t count,
                           double sum_s, const struct allowance *allowance)
{
    struct phrase title =
        phrase("Other threads (%s core-seconds in all)", phrase_amount(sum_s).text);
    const struct column columns[] = {
        {"CPU%", .kind = CELL_FIGURE, .width = 7},
        {"Core-s", "other_threads_cpu_s", CELL_SECONDS, .width = 8},
        {"Group", "group", CELL_TEXT, .width = 8, .indent = 1},
        {title.text, "name", CELL_FUNCTION, .indent = 1},
        {0},
    };
    const struct table table = {page, .columns = columns};

    page_gap(page);
    table_heading(&table);
    for (size_t i = 0; i < count && i < allowance->thread_functions; i++) {
        double share_pct = 100 * rows[i].cpu_s / sum_s;

        if (rows[i].cpu_s > 0 && share_pct >= allowance->least_share_pct)
            table_row(&table, rows[i].function, GIVEN_CELLS(phrase_figure(share_pct, 1, "%").text));
    }
}

void print_other_threads(struct page *page, const json_t *run, const struct allowance *allowance)
{
    const json_t *functions = value_at(run, "functions");
    size_t count = json_array_size(functions);
    double sum_s = figure_at(run, "other_threads_cpu_s");
    double sampled_cpu_s = figure_at(run, "cpu_s") - fmax(0, figure_at(run, "stopped_cpu_s"));
    struct threaded *rows;

    if (!(sum_s >= fmax(THREADS_MIN_CPU_S, THREADS_MIN_SHARE * sampled_cpu_s)))
        return;
    /* The first table is then mostly theirs. */
    if (figure_at(run, "delegated_s") > figure_at(run, "time_s") / 2
        && allowance->thread_functions != SIZE_MAX)
        return;
    rows = calloc(count + 1, sizeof *rows);
    if (!rows)
        return;
    for (size_t i = 0; i < count; i++) {
        const json_t *function = json_array_get(functions, i);

        rows[i] =
            (struct threaded){function, fmax(0, figure_at(function, "other_threads_cpu_s")), i};
    }
    qsort(rows, count, sizeof *rows, order_threaded);
    print_threaded(page, rows, count, sum_s, allowance);
    free(rows);
}
