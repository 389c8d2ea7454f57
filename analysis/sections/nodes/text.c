/* A run's nodes as text. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/nodes/nodes.h"

static void print_memory(struct page *page, const json_t *run)
{
    const json_t *node = value_at(run, "largest_node");

    if (count_at(node, "ranks") > 1 && !isnan(figure_at(node, "peak_rss_kib")))
        page_field(page, "Nodes",
                   phrase("at most %s of memory in use at once, on %s",
                          phrase_memory(figure_at(node, "peak_rss_kib")).text,
                          text_at(node, "node"))
                       .text,
                   "");
}

static struct phrase power_cell(const json_t *row)
{
    return phrase_figure(figure_at(row, "power_w"), 0, " W");
}

static const struct column columns[] = {
    {"Node", "node", CELL_TEXT, .width = 20, .indent = 2},
    {"Ranks", "ranks", CELL_COUNT, .width = 6},
    {"CPUs", "cpus", CELL_COUNT, .width = 5},
    {"Memory", "peak_rss_kib", CELL_KIB, .width = 10},
    {"Counted", "limited_peak_kib", CELL_KIB, .width = 10},
    {"Limit", "memory_limit_kib", CELL_KIB, .width = 10},
    {"Power", .kind = CELL_FIGURE, .width = 8, .format = power_cell},
    {0},
};

static void print_node_table(struct page *page, const json_t *run,
                             const struct report_options *options)
{
    (void)options;
    table_print(&(struct table){page, .columns = columns}, value_at(run, "node_rows"), SIZE_MAX);
}

static const struct report_table tables[] = {
    {
        .flag = "nodes",
        .help = "each node's memory, its limit, and power",
        .position = 90,
        .key = "node_rows",
        .lack = "No node has reported.",
        .print = print_node_table,
    },
    {0},
};

const struct section_text nodes_text = {
    .print_resources = print_memory,
    .tables = tables,
};
