/* The regions that a program named, as text. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/regions/regions.h"

#define NOTE_INDENT 2

static struct phrase calls_cell(double calls)
{
    return phrase(calls < 1e7 ? "%.0f" : "%.1e", calls);
}

static void print_region(struct page *page, const json_t *row, bool threaded)
{
    const json_t *total = value_at(row, "total_s");
    struct phrase cells = phrase(
        "%7s %6s %6s %6s %5lld %6s %7s", phrase_figure(figure_at(row, "share_pct"), 1, "%").text,
        phrase_seconds(figure_at(total, "min")).text, phrase_seconds(figure_at(total, "mean")).text,
        phrase_seconds(figure_at(total, "max")).text, count_at(total, "max_rank"),
        phrase_seconds(mean_at(row, "self_s")).text, calls_cell(ceil(mean_at(row, "calls"))).text);

    if (threaded)
        phrase_add(&cells, " %7s", phrase_seconds(figure_at(row, "other_threads_s")).text);
    page_line(page, "%s  %s", cells.text,
              phrase_cut(text_at(row, "name"), PAGE_COLUMNS - text_columns(cells.text) - 2).text);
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
        page_line(page, "  Time%%    Min   Mean    Max  Rank   Self   Calls%s  Named region",
                  threaded ? " Threads" : "");
    for (size_t i = 0; i < count; i++)
        print_region(page, json_array_get(regions, i), threaded);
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
