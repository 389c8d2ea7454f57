/* The tables of ranks: their time, with a bar for each, and on request what else they used. */
#include <stdlib.h>

#include "analysis/core/stats.h"
#include "analysis/report/text_parts.h"

#define NODE_MIN_COLUMNS 4
#define NODE_MAX_COLUMNS 12
#define BAR_MAX_COLUMNS 40
#define PART_MIN_SHARE 0.02

/* The parts of a main thread's life are its activities and the wait for a core. Each gets a column
 * only if some rank spent time in it. */
#define PART_COUNT (ACTIVITY_COUNT + 1)

static const struct activity_type *part_type(size_t part)
{
    static const struct activity_type core_wait = {"core_wait_s", NULL, "Core wait", "core wait",
                                                   '_'};

    return part < ACTIVITY_COUNT ? &activity_types[part] : &core_wait;
}

struct ranked {
    const json_t *row;
    double useful_s;
    size_t index;
};

struct rank_bars {
    bool shown[PART_COUNT];
    int node_columns;
    double longest_s;
    struct column columns[PART_COUNT + 4]; /* also the rank, its node, the bar and the end */
};

static double part_of(const json_t *row, size_t part)
{
    return fmax(0, figure_at(row, part_type(part)->seconds_key));
}

static int part_columns(size_t part)
{
    int length = (int)strlen(part_type(part)->heading);

    return length > 6 ? length + 1 : 6;
}

static void measure_row(struct rank_bars *bars, const json_t *row)
{
    int node_columns = text_columns(phrase_cut(text_at(row, "node"), NODE_MAX_COLUMNS).text);
    double life_s = 0;

    for (size_t part = 0; part < PART_COUNT; part++)
        life_s += part_of(row, part);
    for (size_t part = 0; part < PART_COUNT; part++)
        bars->shown[part] |= part_of(row, part) > PART_MIN_SHARE * life_s;
    bars->longest_s = fmax(bars->longest_s, life_s);
    if (node_columns > bars->node_columns)
        bars->node_columns = node_columns;
}

/* Returns the bars' column. */
static struct column *list_columns(const json_t *run, struct rank_bars *bars)
{
    struct column *column = bars->columns;

    *column++ =
        (struct column){flag_at(run, "forked") ? "Worker" : "Rank", "rank", CELL_COUNT, .width = 7};
    *column++ = (struct column){"Node", "node", CELL_TEXT, bars->node_columns, .indent = 1};
    for (size_t part = 0; part < PART_COUNT; part++)
        *column++ = (struct column){part_type(part)->heading, part_type(part)->seconds_key,
                                    CELL_SECONDS, part_columns(part), .hidden = !bars->shown[part]};
    *column = (struct column){"", .kind = CELL_LABEL, .indent = 2};
    return column;
}

static struct phrase make_legend(const struct rank_bars *bars)
{
    struct phrase legend = {""};

    for (size_t part = 0; part < PART_COUNT; part++) {
        if (bars->shown[part])
            phrase_add(&legend, "%s%c %s", *legend.text ? "  " : "", part_type(part)->mark,
                       part_type(part)->legend);
    }
    return legend;
}

static struct phrase make_bar(const struct rank_bars *bars, const json_t *row, int columns)
{
    struct phrase bar = {""};
    double so_far_s = 0;
    int length = 0;

    for (size_t part = 0; part < PART_COUNT; part++) {
        if (!bars->shown[part])
            continue;
        so_far_s += part_of(row, part);
        while (length < columns && length + 0.5 < columns * so_far_s / bars->longest_s)
            bar.text[length++] = part_type(part)->mark;
    }
    return bar;
}

/* The legend stands over the bars if there is room, and else in a line of its own below them. */
static void print_bars(struct page *page, const json_t *run, const struct ranked *chosen,
                       size_t count)
{
    struct rank_bars bars = {.shown = {true, flag_at(run, "uses_mpi")},
                             .node_columns = NODE_MIN_COLUMNS};
    const struct table table = {page, .columns = bars.columns};
    struct column *bar_column;
    struct phrase legend;
    int room;

    for (size_t i = 0; i < count; i++)
        measure_row(&bars, chosen[i].row);
    bar_column = list_columns(run, &bars);
    legend = make_legend(&bars);
    room = table_room(&table);
    if (text_columns(legend.text) <= room)
        bar_column->heading = legend.text;
    table_heading(&table);
    for (size_t i = 0; i < count; i++) {
        struct phrase bar =
            make_bar(&bars, chosen[i].row, room < BAR_MAX_COLUMNS ? room : BAR_MAX_COLUMNS);

        table_row(&table, chosen[i].row, GIVEN_CELLS(bar.text));
    }
    if (!*bar_column->heading)
        page_line(page, "%*s", PAGE_COLUMNS, legend.text);
}

static int order_slowest_first(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;

    return ORDER(b->useful_s, a->useful_s) ?: ORDER(a->index, b->index);
}

/* Too many ranks are shown by their quantiles, which include both ends. Returns how many. */
static size_t choose_rows(const json_t *rows, struct ranked *chosen, size_t most)
{
    size_t count = json_array_size(rows);

    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, i);
        double seconds[ACTIVITY_COUNT];

        for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
            seconds[activity] = figure_at(row, activity_types[activity].seconds_key);
        chosen[i] = (struct ranked){row, fmax(0, activities_useful(seconds)), i};
    }
    if (count <= most)
        return count;
    qsort(chosen, count, sizeof *chosen, order_slowest_first);
    for (size_t i = 1; i < most; i++)
        chosen[i] = chosen[i * (count - 1) / (most - 1)];
    return most;
}

void print_ranks(struct page *page, const json_t *run, const struct allowance *allowance)
{
    const json_t *rows = value_at(run, "rank_rows");
    struct ranked *chosen = json_array_size(rows) > 1 && !text_at_is(run, "kind", "tasks")
                                ? calloc(json_array_size(rows), sizeof *chosen)
                                : NULL;
    size_t count;

    if (!chosen)
        return;
    count = choose_rows(rows, chosen, allowance->ranks);
    page_gap(page);
    print_bars(page, run, chosen, count);
    if ((long long)count < count_at(run, "ranks_reported"))
        page_line(page, "         (%zu of %s%s)", count,
                  phrase_count(count_at(run, "ranks_reported"), rank_noun(run)).text,
                  count < json_array_size(rows) ? ", from the busiest to the least busy" : "");
    free(chosen);
}

static struct phrase read_cell(const json_t *row)
{
    return phrase_memory(figure_at(row, "read_bytes") / 1024);
}

static struct phrase written_cell(const json_t *row)
{
    return phrase_memory(figure_at(row, "written_bytes") / 1024);
}

static struct phrase cpus_cell(const json_t *row)
{
    return phrase("%s", *text_at(row, "cpus") ? text_at(row, "cpus") : "n/a");
}

static const struct column usage_columns[] = {
    {"Rank", "rank", CELL_COUNT, .width = 7},
    {"Node", "node", CELL_TEXT, .width = 10, .indent = 1},
    {"Memory", "peak_rss_kib", CELL_KIB, .width = 9},
    {"Read", .kind = CELL_FIGURE, .width = 9, .format = read_cell},
    {"Written", .kind = CELL_FIGURE, .width = 9, .format = written_cell},
    {"IPC", "counters.ipc", CELL_RATIO, .width = 5},
    {"GFLOP/s", "counters.gflops", CELL_RATIO, .width = 7},
    {"CPUs", .kind = CELL_TEXT, .indent = 1, .format = cpus_cell},
    {0},
};

static void print_rank_table(struct page *page, const json_t *run,
                             const struct report_options *options)
{
    (void)options;
    table_print(&(struct table){page, .columns = usage_columns}, value_at(run, "rank_rows"),
                SIZE_MAX);
    if (count_at(run, "rank_rows_omitted") > 0)
        page_line(page, "         (and %lld more)", count_at(run, "rank_rows_omitted"));
}

const struct report_table rank_table = {
    .flag = "ranks",
    .help = "each rank's memory, I/O, counters and CPUs",
    .position = 80,
    .key = "rank_rows",
    .lack = "No rank has reported.",
    .print = print_rank_table,
};
