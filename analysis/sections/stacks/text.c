/* Where the ranks were last seen, and where one crashed. */
#include "analysis/report/derived.h"
#include "analysis/report/text_parts.h"
#include "analysis/sections/debugger/debugger.h"
#include "analysis/sections/stacks/stacks.h"

#define RANKS_COLUMNS 16
#define DEPTH_MAX 64
#define INDENT_MAX 24
#define NAME_COLUMNS 40
#define CRASH_FRAMES_SHOWN 6

static const struct column frame_columns[] = {
    {"", .kind = CELL_FIGURE, .width = 4, .indent = PAGE_LABEL_COLUMNS},
    {"", .kind = CELL_FUNCTION},
    {0},
};

static void print_crash(struct page *page, const json_t *run, size_t most)
{
    const struct table table = {page, .columns = frame_columns};
    const json_t *crash = value_at(run, "crash");
    const json_t *frames = value_at(crash, "frames");
    size_t count = json_array_size(frames);
    struct phrase text =
        phrase("%s in %s %lld on %s", text_at(value_at(crash, "ending"), "text"), rank_noun(run),
               count_at(crash, "rank"), phrase_cut(text_at(crash, "node"), 24).text);

    if (count_at(crash, "ranks_crashed") > 1)
        phrase_add(&text, ", the first of %lld", count_at(crash, "ranks_crashed"));
    if (count_at(crash, "line") > 0)
        phrase_add(&text, ", at %s", phrase_cut(describe_place(crash).text, 100).text);
    page_paragraph(page, "Crash", PAGE_LABEL_COLUMNS, text.text);
    for (size_t i = 0; i < count && i < most; i++) {
        const char *name = json_string_value(json_array_get(frames, count - 1 - i));

        table_row(&table, NULL, GIVEN_CELLS(i == 0 ? "in" : "from", name ? name : ""));
    }
    if (count > most)
        page_line(page, "          and %s",
                  phrase_count((long long)(count - most), "outer frame").text);
}

static long long depth_at(const json_t *rows, size_t index)
{
    return count_at(json_array_get(rows, index), "depth");
}

/* Whether the row is its caller's only callee, with all the same ranks. */
static bool continues(const json_t *rows, size_t index)
{
    return index > 0 && index < json_array_size(rows)
           && depth_at(rows, index) > depth_at(rows, index - 1)
           && count_at(json_array_get(rows, index), "count")
                  == count_at(json_array_get(rows, index - 1), "count");
}

/* The innermost frames of rows `first` to `end` that fit. */
static struct phrase describe_chain(const json_t *rows, size_t first, size_t end, int columns)
{
    struct phrase chain = {""};

    for (size_t i = end; i > first; i--) {
        struct phrase name =
            phrase_function(text_at(json_array_get(rows, i - 1), "function"), NAME_COLUMNS);
        struct phrase longer = i == end ? name : phrase("%s > %s", name.text, chain.text);

        if (i < end && text_columns(longer.text) + (i - 1 > first ? 6 : 0) > columns)
            return phrase("... > %s", chain.text);
        chain = longer;
    }
    return chain;
}

static struct phrase describe_ranks(const json_t *row, int columns)
{
    struct phrase count = phrase(" (%lld)", count_at(row, "count"));

    if (count_at(row, "count") <= 2)
        return phrase_cut(text_at(row, "ranks"), columns);
    return phrase("%s%s",
                  phrase_cut(text_at(row, "ranks"),
                             columns - (int)fmin(text_columns(count.text), columns - 4))
                      .text,
                  count.text);
}

/* The frames that the same ranks share take one line. */
static void print_brief_tree(struct page *page, const json_t *run, size_t most)
{
    struct phrase title =
        phrase("Where %s was last seen", phrase_cut(text_at(run, "program"), NAME_COLUMNS).text);
    const struct column columns[] = {
        {flag_at(run, "forked") ? "Workers" : "Ranks", .kind = CELL_TEXT, .width = RANKS_COLUMNS,
         .indent = 2},
        {title.text, .kind = CELL_TEXT, .indent = 1},
        {0},
    };
    struct table table = {page, .columns = columns};
    const json_t *rows = value_at(run, "stacks");
    int indents[DEPTH_MAX + 1] = {0};
    size_t first = 0;

    table_heading(&table);
    for (size_t lines = 0, end; first < json_array_size(rows) && lines < most;
         first = end, lines++) {
        int indent = indents[depth_at(rows, first) % DEPTH_MAX];

        for (end = first + 1; continues(rows, end); end++)
            continue;
        indents[depth_at(rows, end - 1) % DEPTH_MAX + 1] =
            indent < INDENT_MAX ? indent + 2 : indent;
        table.nesting = indent;
        table_row(&table, NULL,
                  GIVEN_CELLS(describe_ranks(json_array_get(rows, first), RANKS_COLUMNS).text,
                              describe_chain(rows, first, end, table_room(&table)).text));
    }
    if (first < json_array_size(rows))
        page_line(page, "  ... `siteprof stacks` shows the rest.");
}

static void print_trouble(struct page *page, const json_t *report,
                          const struct allowance *allowance)
{
    const json_t *run = json_array_get(value_at(report, "runs"), report_troubled_run(report) - 1);
    bool crashed = json_is_object(value_at(run, "crash"));

    if (!run)
        return;
    page_gap(page);
    if (crashed)
        print_crash(page, run, allowance->stack_lines == SIZE_MAX ? SIZE_MAX : CRASH_FRAMES_SHOWN);
    if (crashed && count_at(run, "ranks_reported") == 1)
        return;
    print_brief_tree(page, run, allowance->stack_lines);
}

static void print_whole_tree(struct page *page, const json_t *run)
{
    const json_t *rows = value_at(run, "stacks");
    const json_t *row;
    size_t i;

    json_array_foreach(rows, i, row) {
        struct phrase ranks = phrase("  [%s]", describe_ranks(row, 200).text);

        page_link(page, "",
                  phrase("%*s%s%s", 2 * (int)(depth_at(rows, i) % DEPTH_MAX), "",
                         phrase_cut(text_at(row, "function"), 200).text,
                         continues(rows, i) ? "" : ranks.text)
                      .text);
    }
    if (flag_at(run, "stacks_partial"))
        page_line(page, "Some branches are left out: there are too many.");
}

void report_print_stacks(const json_t *run, FILE *out)
{
    struct page page = {.out = out};

    page_field(&page, "Program", text_at(run, "command"), run_ending(run).text);
    if (json_is_object(value_at(run, "crash")))
        print_crash(&page, run, SIZE_MAX);
    page_line(&page, "%-*sthe main threads of %lld of %s, %s after the start", PAGE_LABEL_COLUMNS,
              "Stacks", count_at(run, "ranks_reported"),
              phrase_count(count_at(run, "ranks"), rank_noun(run)).text,
              phrase_duration(figure_at(run, "elapsed_s")).text);
    print_whole_tree(&page, run);
    debugger_print(&page, run);
}

const struct section_text stacks_text = {.print_job = print_trouble};
