/* Source lines as text. */
#include "common/base/text.h"
#include "analysis/report/text_parts.h"
#include "analysis/sections/lines/lines.h"

#define LINE_MIN_SHARE_PCT 5

struct phrase describe_place(const json_t *row)
{
    struct phrase place =
        phrase("%s:%lld", text_file_name(text_at(row, "file")), count_at(row, "line"));

    if (*text_at(row, "inlined"))
        phrase_add(&place, " in %s, inlined at %s:%lld",
                   phrase_cut(text_at(row, "inlined"), 40).text,
                   text_file_name(text_at(row, "call_file")), count_at(row, "call_line"));
    return place;
}

static void print_line_rows(struct page *page, const json_t *run, size_t most, double least_pct)
{
    const json_t *lines = value_at(run, "lines");

    for (size_t i = 0; i < most && figure_at(json_array_get(lines, i), "share_pct") >= least_pct;
         i++) {
        const json_t *row = json_array_get(lines, i);
        struct phrase text = phrase("%s  %s", phrase_function(text_at(row, "function"), 28).text,
                                    describe_place(row).text);
        struct phrase cells =
            phrase("%6.1f%% %8s  ", figure_at(row, "share_pct"), seconds_at(row, "cpu_s").text);

        if (i == 0)
            page_line(page, "   CPU%%   Core-s  Function and line");
        if (most == SIZE_MAX)
            page_paragraph(page, cells.text, text_columns(cells.text), text.text);
        else
            page_line(page, "%s%s", cells.text, text.text);
    }
}

static void print_summary(struct page *page, const json_t *run, const struct allowance *allowance)
{
    if (allowance->lines == 0 || text_at_is(run, "verdict", "too_short")
        || !(figure_at(json_array_get(value_at(run, "lines"), 0), "share_pct")
             >= LINE_MIN_SHARE_PCT))
        return;
    page_gap(page);
    print_line_rows(page, run, allowance->lines, LINE_MIN_SHARE_PCT);
}

static void print_lines(struct page *page, const json_t *run, const struct report_options *options)
{
    (void)options;
    print_line_rows(page, run, SIZE_MAX, 0);
}

static const struct report_table tables[] = {
    {
        .flag = "lines",
        .help = "source lines, with what was inlined",
        .position = 70,
        .key = "lines",
        .lack = "No source lines are known: compile with -g.",
        .print = print_lines,
    },
    {0},
};

const struct section_text lines_text = {
    .print_summary = print_summary,
    .tables = tables,
};
