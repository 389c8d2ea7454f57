/* Loops as text. */
#include "common/base/text.h"
#include "analysis/report/text_parts.h"
#include "analysis/sections/loops/loops.h"

#define SUMMARY_MIN_SHARE_PCT 10
#define NOTED_MIN_SHARE_PCT 10

#define NO_DECODER "Loops were not decoded: that needs x86-64, and siteprof built with Zydis."

struct phrase describe_loop_width(const json_t *loop)
{
    long long bits = count_at(loop, "vector_bits");
    struct phrase width = bits ? phrase("%lld-bit", bits) : phrase("scalar");

    if (flag_at(loop, "floating_point"))
        phrase_add(&width, " FP");
    return width;
}

struct phrase describe_loop_lines(const json_t *loop)
{
    long long line = count_at(loop, "line");
    struct phrase lines;

    if (line == 0)
        return phrase("at %s", text_at(loop, "address"));
    lines = phrase("%s:%lld", text_file_name(text_at(loop, "file")), line);
    if (count_at(loop, "last_line") > line)
        phrase_add(&lines, "-%lld", count_at(loop, "last_line"));
    return lines;
}

static bool lacks_decoder(const json_t *run)
{
    return json_is_false(value_at(value_at(run, "vectors"), "has_decoder"));
}

const char *explain_no_loops(const json_t *run)
{
    if (lacks_decoder(run))
        return NO_DECODER;
    if (figure_at(value_at(run, "vectors"), "undecoded_s") > 0)
        return "No hot loop was found, and some hot functions could not be decoded.";
    return "No hot loop is known in the program or in its numerical libraries.";
}

static struct phrase loop_cell(const json_t *loop)
{
    struct phrase cell = phrase("%s  %s", phrase_function(text_at(loop, "function"), 24).text,
                                describe_loop_lines(loop).text);

    if (*text_at(loop, "inlined"))
        phrase_add(&cell, " in %s", phrase_cut(text_at(loop, "inlined"), 40).text);
    return cell;
}

/* The whole table wraps what the summary cuts. */
static void print_rows(struct page *page, const json_t *loops, size_t count, bool is_whole)
{
    const struct column columns[] = {
        {"CPU%", "share_pct", CELL_PERCENT, .width = 7},
        {"Core-s", "cpu_s", CELL_SECONDS, .width = 8},
        {"Width", .kind = CELL_LABEL, .width = 10, .indent = 1, .format = describe_loop_width},
        {"Depth", "depth", CELL_COUNT, .width = 5},
        {"Loop", .kind = is_whole ? CELL_PARAGRAPH : CELL_TEXT, .indent = 1, .format = loop_cell},
        {0},
    };

    table_print(&(struct table){page, .columns = columns}, loops, count);
}

static void print_summary(struct page *page, const json_t *run, const struct allowance *allowance)
{
    const json_t *loops = value_at(run, "loops");
    size_t count = 0;

    while (count < allowance->lines
           && figure_at(json_array_get(loops, count), "share_pct") >= SUMMARY_MIN_SHARE_PCT)
        count++;
    if (count == 0 || text_at_is(run, "verdict", "too_short"))
        return;
    page_gap(page);
    print_rows(page, loops, count, false);
}

static double share_at(const json_t *vectors, const char *key)
{
    return share_of(figure_at(vectors, key), figure_at(vectors, "cpu_s"));
}

static struct phrase describe_floating_point(const json_t *vectors)
{
    static const char *const widths[][2] = {{"float_scalar_s", "scalar"},
                                            {"float_128_s", "128-bit"},
                                            {"float_256_s", "256-bit"},
                                            {"float_512_s", "512-bit"}};
    struct phrase list = {""};
    double all_pct = 0;

    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++) {
        double pct = share_at(vectors, widths[i][0]);

        all_pct += pct;
        if (pct >= 0.5)
            phrase_add(&list, "%s%.0f%% %s", *list.text ? ", " : "", pct, widths[i][1]);
    }
    if (!(all_pct >= NOTED_MIN_SHARE_PCT))
        return (struct phrase){""};
    list = phrase("floating point: %s", list.text);
    if (count_at(vectors, "cpu_bits"))
        phrase_add(&list, "; the CPU has %lld bits", count_at(vectors, "cpu_bits"));
    return list;
}

static void print_vectors(struct page *page, const json_t *run)
{
    const json_t *vectors = value_at(run, "vectors");
    struct phrase floating = describe_floating_point(vectors);

    if (text_at_is(run, "verdict", "too_short"))
        return;
    if (*floating.text)
        page_paragraph(page, "Vectors", PAGE_LABEL_COLUMNS, floating.text);
    if (lacks_decoder(run))
        page_paragraph(page, "Loops", PAGE_LABEL_COLUMNS,
                       "not decoded: that needs x86-64, and siteprof built with Zydis");
    else if (share_at(vectors, "undecoded_s") >= NOTED_MIN_SHARE_PCT)
        page_paragraph(page, "Loops", PAGE_LABEL_COLUMNS,
                       phrase("not decoded in %.0f%% of the CPU time: a file was gone, or a "
                              "function too large or irregular",
                              share_at(vectors, "undecoded_s"))
                           .text);
}

static void print_loops(struct page *page, const json_t *run, const struct report_options *options)
{
    (void)options;
    print_rows(page, value_at(run, "loops"), SIZE_MAX, true);
}

static const struct report_table tables[] = {
    {
        .flag = "loops",
        .help = "hot loops, with their vector width",
        .position = 75,
        .key = "loops",
        .lack = "No hot loop was found, or loops were not decoded: the report says which.",
        .print = print_loops,
    },
    {0},
};

const struct section_text loops_text = {
    .print_summary = print_summary,
    .print_resources = print_vectors,
    .tables = tables,
};
