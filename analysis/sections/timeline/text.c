/* The timeline as text. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/timeline/timeline.h"

#define BAR_COLUMNS 16

static struct phrase slice_bar(const json_t *slice)
{
    struct phrase bar = {""};
    double so_far_pct = 0;
    int length = 0;

    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        so_far_pct += fmax(0, mean_at(slice, activity_types[activity].share_key));
        while (length < BAR_COLUMNS && length + 0.5 < BAR_COLUMNS * so_far_pct / 100)
            bar.text[length++] = activity_types[activity].mark;
    }
    return bar;
}

static struct phrase compute_cell(const json_t *slice)
{
    const json_t *compute = value_at(slice, "compute_pct");

    if (!json_is_object(compute))
        return phrase("n/a");
    return phrase("%.0f-%.0f", figure_at(compute, "min"), figure_at(compute, "max"));
}

static struct phrase io_cell(const json_t *slice)
{
    double mean_kib = mean_at(slice, "read_kib") + mean_at(slice, "written_kib");

    return phrase_memory(mean_kib * figure_at(slice, "ranks"));
}

static const struct column columns[] = {
    {"From", .kind = CELL_FIGURE, .width = 8},
    {"Mean rank", .kind = CELL_LABEL, .width = BAR_COLUMNS, .indent = 1, .format = slice_bar},
    {"Compute%", .kind = CELL_FIGURE, .width = 8, .indent = 1, .format = compute_cell},
    {"Memory", "rss_kib.max", CELL_KIB, .width = 9},
    {"I/O", .kind = CELL_FIGURE, .width = 9, .format = io_cell},
    {"Mostly in", "function", CELL_FUNCTION, .indent = 1, .blank = true},
    {0},
};

static void print_timeline(struct page *page, const json_t *run,
                           const struct report_options *options)
{
    const struct table table = {page, .columns = columns};
    const json_t *timeline = value_at(run, "timeline");
    const json_t *slice;
    size_t i;

    (void)options;
    table_heading(&table);
    json_array_foreach(value_at(timeline, "slices"), i, slice) {
        double from_s = (double)i * figure_at(timeline, "slice_s");

        table_row(&table, slice, GIVEN_CELLS(phrase_seconds(from_s).text));
    }
    page_line(page, "          # compute  . MPI  o I/O  - blocked; Memory is the largest rank's");
}

static const struct report_table tables[] = {
    {
        .flag = "timeline",
        .help = "how the run changed over time",
        .position = 100,
        .key = "timeline",
        .lack = "There is no timeline.",
        .print = print_timeline,
    },
    {0},
};

const struct section_text timeline_text = {
    .tables = tables,
};
