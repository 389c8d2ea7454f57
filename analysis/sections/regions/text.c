/* The regions that a program named, as text. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/regions/regions.h"

#define NOTE_INDENT 2

static void print_regions(struct page *page, const json_t *regions, size_t count, bool threaded)
{
    const struct column columns[] = {
        {"Time%", "share_pct", CELL_PERCENT, .width = 7},
        {"Min", "total_s.min", CELL_SECONDS, .width = 6},
        {"Mean", "total_s.mean", CELL_SECONDS, .width = 6},
        {"Max", "total_s.max", CELL_SECONDS, .width = 6},
        {"Rank", "total_s.max_rank", CELL_COUNT, .width = 5},
        {"Self", "self_s.mean", CELL_SECONDS, .width = 6},
        {"Calls", .kind = CELL_FIGURE, .width = 7, .format = mean_calls_cell},
        {"Threads", "other_threads_s", CELL_SECONDS, .width = 7, .hidden = !threaded},
        {"Named region", "name", CELL_TEXT, .indent = 1},
        {0},
    };

    table_print(&(struct table){page, .columns = columns}, regions, count);
}

static void print_notes(struct page *page, const json_t *run, long long hidden, bool whole)
{
    long long dropped = count_at(run, "region_calls_dropped");
    long long unmatched = count_at(run, "region_calls_unmatched");
    struct phrase notes = {""};

    if (hidden > 0)
        phrase_add(&notes, whole ? " %s not listed." : " %s in `siteprof report --regions`.",
                   phrase_count(hidden, "more region").text);
    if (dropped > 0)
        phrase_add(&notes, " Not timed: %s (too many names, too deep or no name).",
                   phrase_count(dropped, "region call").text);
    if (unmatched > 0)
        phrase_add(&notes, " %s had no matching begin or end.",
                   phrase_count(unmatched, "region call").text);
    page_paragraph(page, "", NOTE_INDENT, notes.text);
}

static void print_rows(struct page *page, const json_t *run, size_t most)
{
    const json_t *regions = value_at(run, "named_regions");
    size_t count = json_array_size(regions) < most ? json_array_size(regions) : most;
    bool threaded = false;

    for (size_t i = 0; i < count; i++)
        threaded |= figure_at(json_array_get(regions, i), "other_threads_s") > 0;
    if (count > 0)
        print_regions(page, regions, count, threaded);
    print_notes(page, run,
                (long long)(json_array_size(regions) - count)
                    + count_at(run, "named_regions_omitted"),
                most == SIZE_MAX);
}

static void print_summary(struct page *page, const json_t *run, const struct allowance *allowance)
{
    if (json_array_size(value_at(run, "named_regions")) == 0
        && count_at(run, "region_calls_dropped") + count_at(run, "region_calls_unmatched") == 0)
        return;
    page_gap(page);
    print_rows(page, run, allowance->functions / 2);
}

static void print_table(struct page *page, const json_t *run, const struct report_options *options)
{
    (void)options;
    print_rows(page, run, SIZE_MAX);
}

static const struct report_table tables[] = {
    {
        .flag = "regions",
        .help = "the regions that the program named",
        .position = 60,
        .key = "named_regions",
        .lack = "The program named no regions.",
        .print = print_table,
    },
    {0},
};

const struct section_text regions_text = {.print_summary = print_summary, .tables = tables};
