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

static void print_node_table(struct page *page, const json_t *run,
                             const struct report_options *options)
{
    const json_t *row;
    size_t i;

    (void)options;
    page_line(page, "  %-20s %6s %5s %10s %10s %10s %8s", "Node", "Ranks", "CPUs", "Memory",
              "Counted", "Limit", "Power");
    json_array_foreach(value_at(run, "node_rows"), i, row)
        page_line(page, "  %s %6lld %5s %10s %10s %10s %8s",
                  phrase_cell(text_at(row, "node"), 20).text, count_at(row, "ranks"),
                  phrase_figure(figure_at(row, "cpus"), 0, "").text,
                  phrase_memory(figure_at(row, "peak_rss_kib")).text,
                  phrase_memory(figure_at(row, "limited_peak_kib")).text,
                  phrase_memory(figure_at(row, "memory_limit_kib")).text,
                  phrase_figure(figure_at(row, "power_w"), 0, " W").text);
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
