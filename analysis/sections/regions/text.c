/* The regions that a program named, and the time that it had left out. */
#include "analysis/report/text_parts.h"

#define NOTE_INDENT 2

void print_stopped(struct page *page, const json_t *run)
{
    const json_t *stopped = json_object_get(run, "stopped_s");
    struct phrase least = phrase_duration(figure_at(stopped, "min"));
    struct phrase most = phrase_duration(figure_at(stopped, "max"));
    struct phrase text = phrase("The program stopped sampling for %s", least.text);

    if (!json_is_object(stopped))
        return;
    if (strcmp(least.text, most.text) != 0)
        phrase_add(&text, " to %s a %s", most.text, rank_noun(run));
    phrase_add(&text, " (%s core-seconds). Times, shares and advice below are of the rest.",
               phrase_amount(figure_at(run, "stopped_cpu_s")).text);
    page_paragraph(page, "Left out", PAGE_LABEL_COLUMNS, text.text);
}

static struct phrase calls_cell(double calls)
{
    return phrase(calls < 1e7 ? "%.0f" : "%.1e", calls);
}

static void print_region(struct page *page, const json_t *row, bool threaded)
{
    const json_t *total = json_object_get(row, "total_s");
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
    const json_t *regions = json_object_get(run, "named_regions");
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

void print_named_regions(struct page *page, const json_t *run, size_t most)
{
    if (json_array_size(json_object_get(run, "named_regions")) == 0
        && count_at(run, "region_calls_dropped") + count_at(run, "region_calls_unmatched") == 0)
        return;
    page_gap(page);
    print_rows(page, run, most);
}

void print_named_region_table(struct page *page, const json_t *run,
                              const struct report_options *options)
{
    (void)options;
    print_rows(page, run, SIZE_MAX);
}
