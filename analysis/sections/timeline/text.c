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

static void print_timeline(struct page *page, const json_t *run,
                           const struct report_options *options)
{
    const json_t *timeline = value_at(run, "timeline");
    const json_t *slice;
    size_t i;

    (void)options;
    page_line(page, "    From  %-*s  Compute%%    Memory       I/O  Mostly in", BAR_COLUMNS,
              "Mean rank");
    json_array_foreach(value_at(timeline, "slices"), i, slice) {
        const json_t *compute = value_at(slice, "compute_pct");
        struct phrase range =
            phrase("%.0f-%.0f", figure_at(compute, "min"), figure_at(compute, "max"));
        double io_kib = mean_at(slice, "read_kib") + mean_at(slice, "written_kib");

        print_named_row(page,
                        phrase("%8s  %-*s  %8s %9s %9s  ",
                               phrase_seconds((double)i * figure_at(timeline, "slice_s")).text,
                               BAR_COLUMNS, slice_bar(slice).text,
                               json_is_object(compute) ? range.text : "n/a",
                               phrase_memory(figure_at(value_at(slice, "rss_kib"), "max")).text,
                               phrase_memory(io_kib * figure_at(slice, "ranks")).text)
                            .text,
                        text_at(slice, "function"));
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
