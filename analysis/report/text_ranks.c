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
    int bar_columns;
    double longest_s;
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

static void measure_row(struct rank_bars *table, const json_t *row)
{
    int node_columns = text_columns(phrase_cut(text_at(row, "node"), NODE_MAX_COLUMNS).text);
    double life_s = 0;

    for (size_t part = 0; part < PART_COUNT; part++)
        life_s += part_of(row, part);
    for (size_t part = 0; part < PART_COUNT; part++)
        table->shown[part] |= part_of(row, part) > PART_MIN_SHARE * life_s;
    table->longest_s = fmax(table->longest_s, life_s);
    if (node_columns > table->node_columns)
        table->node_columns = node_columns;
}

/* The legend stands over the bars if there is room, and else is returned for a line of its own. */
static struct phrase print_heading(struct page *page, const json_t *run, struct rank_bars *table)
{
    struct phrase heading = phrase("%7s  %-*s", flag_at(run, "forked") ? "Worker" : "Rank",
                                   table->node_columns, "Node");
    struct phrase legend = {""};
    int room;

    for (size_t part = 0; part < PART_COUNT; part++) {
        if (table->shown[part]) {
            phrase_add(&heading, " %*s", part_columns(part), part_type(part)->heading);
            phrase_add(&legend, "%s%c %s", *legend.text ? "  " : "", part_type(part)->mark,
                       part_type(part)->legend);
        }
    }
    room = PAGE_COLUMNS - text_columns(heading.text) - 3;
    table->bar_columns = room < BAR_MAX_COLUMNS ? room : BAR_MAX_COLUMNS;
    if (text_columns(legend.text) <= room) {
        phrase_add(&heading, "   %s", legend.text);
        legend.text[0] = '\0';
    }
    page_line(page, "%s", heading.text);
    return legend;
}

static void print_row(struct page *page, const struct rank_bars *table, const json_t *row)
{
    struct phrase line = phrase("%7lld  %s", count_at(row, "rank"),
                                phrase_cell(text_at(row, "node"), table->node_columns).text);
    char bar[BAR_MAX_COLUMNS + 1] = "";
    double so_far_s = 0;
    int length = 0;

    for (size_t part = 0; part < PART_COUNT; part++) {
        if (!table->shown[part])
            continue;
        phrase_add(&line, " %*s", part_columns(part),
                   phrase_seconds(figure_at(row, part_type(part)->seconds_key)).text);
        so_far_s += part_of(row, part);
        while (length < table->bar_columns
               && length + 0.5 < table->bar_columns * so_far_s / table->longest_s)
            bar[length++] = part_type(part)->mark;
    }
    page_line(page, "%s   %s", line.text, bar);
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
    struct rank_bars table = {.shown = {true, flag_at(run, "uses_mpi")},
                              .node_columns = NODE_MIN_COLUMNS};
    struct ranked *chosen =
        json_array_size(rows) > 1 ? calloc(json_array_size(rows), sizeof *chosen) : NULL;
    struct phrase legend;
    size_t count;

    if (!chosen)
        return;
    count = choose_rows(rows, chosen, allowance->ranks);
    for (size_t i = 0; i < count; i++)
        measure_row(&table, chosen[i].row);
    page_gap(page);
    legend = print_heading(page, run, &table);
    for (size_t i = 0; i < count; i++)
        print_row(page, &table, chosen[i].row);
    if (*legend.text)
        page_line(page, "%*s", PAGE_COLUMNS, legend.text);
    if ((long long)count < count_at(run, "ranks_reported"))
        page_line(page, "         (%zu of %s%s)", count,
                  phrase_count(count_at(run, "ranks_reported"), rank_noun(run)).text,
                  count < json_array_size(rows) ? ", from the busiest to the least busy" : "");
    free(chosen);
}

static void print_rank_table(struct page *page, const json_t *run,
                             const struct report_options *options)
{
    const json_t *row;
    size_t i;

    (void)options;
    page_line(page, "%7s  %-10s %9s %9s %9s %5s %7s  CPUs", "Rank", "Node", "Memory", "Read",
              "Written", "IPC", "GFLOP/s");
    json_array_foreach(value_at(run, "rank_rows"), i, row) {
        const json_t *counters = value_at(row, "counters");

        page_line(page, "%7lld  %s %9s %9s %9s %5s %7s  %s", count_at(row, "rank"),
                  phrase_cell(text_at(row, "node"), 10).text,
                  phrase_memory(figure_at(row, "peak_rss_kib")).text,
                  phrase_memory(figure_at(row, "read_bytes") / 1024).text,
                  phrase_memory(figure_at(row, "written_bytes") / 1024).text,
                  phrase_figure(figure_at(counters, "ipc"), 2, "").text,
                  phrase_figure(figure_at(counters, "gflops"), 2, "").text,
                  *text_at(row, "cpus") ? text_at(row, "cpus") : "n/a");
    }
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
