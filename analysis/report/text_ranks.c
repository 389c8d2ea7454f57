/* The table of ranks, with a bar for each. */
#include <stdlib.h>

#include "analysis/core/stats.h"
#include "analysis/report/text_parts.h"

#define NODE_MIN_COLUMNS 4
#define NODE_MAX_COLUMNS 12
#define BAR_MAX_COLUMNS 40
#define PART_MIN_SHARE 0.02

/* The parts of a main thread's life. Each gets a column only if some rank spent time in it. */
static const struct part {
    const char *key;
    const char *heading;
    const char *legend;
    char mark;
} parts[] = {
    {"compute_s", "Compute", "compute", '#'},
    {"mpi_s", "MPI", "MPI", '.'},
    {"io_s", "I/O", "I/O", 'o'},
    {"idle_s", "Blocked", "blocked", '-'},
    {"core_wait_s", "No core", "no core", '_'},
};

#define PART_COUNT (sizeof parts / sizeof *parts)

struct ranked {
    const json_t *row;
    double useful_s;
    size_t index;
};

struct table {
    bool shown[PART_COUNT];
    int node_columns;
    int bar_columns;
    double longest_s;
};

static double part_of(const json_t *row, size_t part)
{
    return fmax(0, figure_at(row, parts[part].key));
}

static int part_columns(size_t part)
{
    return strlen(parts[part].heading) > 6 ? 8 : 6;
}

static void measure_row(struct table *table, const json_t *row)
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
static struct phrase print_heading(struct page *page, const json_t *run, struct table *table)
{
    struct phrase heading = phrase("%7s  %-*s", flag_at(run, "forked") ? "Worker" : "Rank",
                                   table->node_columns, "Node");
    struct phrase legend = {""};
    int room;

    for (size_t part = 0; part < PART_COUNT; part++) {
        if (table->shown[part]) {
            phrase_add(&heading, " %*s", part_columns(part), parts[part].heading);
            phrase_add(&legend, "%s%c %s", *legend.text ? "  " : "", parts[part].mark,
                       parts[part].legend);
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

static void print_row(struct page *page, const struct table *table, const json_t *row)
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
                   phrase_seconds(figure_at(row, parts[part].key)).text);
        so_far_s += part_of(row, part);
        while (length < table->bar_columns
               && length + 0.5 < table->bar_columns * so_far_s / table->longest_s)
            bar[length++] = parts[part].mark;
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
        double useful_s =
            figure_at(row, "compute_s") + figure_at(row, "io_s") + figure_at(row, "idle_s");

        chosen[i] = (struct ranked){row, fmax(0, useful_s), i};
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
    const json_t *rows = json_object_get(run, "rank_rows");
    struct table table = {.shown = {true, flag_at(run, "uses_mpi")},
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
