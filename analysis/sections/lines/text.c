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

static struct phrase line_cell(const json_t *row)
{
    return phrase("%s  %s", phrase_function(text_at(row, "function"), 28).text,
                  describe_place(row).text);
}

/* The whole table wraps what the summary cuts. */
static void print_line_rows(struct page *page, const json_t *run, size_t most, double least_pct)
{
    const struct column columns[] = {
        {"CPU%", "share_pct", CELL_PERCENT, .width = 7},
        {"Core-s", "cpu_s", CELL_SECONDS, .width = 8},
        {"Function and line", .kind = most == SIZE_MAX ? CELL_PARAGRAPH : CELL_TEXT, .indent = 1,
         .format = line_cell},
        {0},
    };
    const json_t *lines = value_at(run, "lines");
    size_t count = 0;

    while (count < most && figure_at(json_array_get(lines, count), "share_pct") >= least_pct)
        count++;
    if (count > 0)
        table_print(&(struct table){page, .columns = columns}, lines, count);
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
