#include "analysis/compare/build.h"
#include "analysis/compare/compare.h"
#include "analysis/report/page.h"
#include "analysis/report/table.h"
#include "common/site/answer.h"

#define BUILD_ID_COLUMNS 12

static void print_side(struct page *page, const char *label, const json_t *side)
{
    struct phrase text = {""};

    if (answer_count(side, "job"))
        phrase_add(&text, "job %lld, ", answer_count(side, "job"));
    if (answer_count(side, "run") > 1)
        phrase_add(&text, "run %lld, ", answer_count(side, "run"));
    phrase_add(&text, "%s", answer_text(side, "command"));
    page_field(page, label, text.text, phrase_duration(answer_figure(side, "net_elapsed_s")).text);
}

static void print_verdict(struct page *page, const json_t *comparison)
{
    const json_t *top = json_array_get(answer_value(comparison, "rows"), 0);
    const json_t *kernel = json_array_get(answer_value(comparison, "kernel_rows"), 0);
    double difference_s = answer_figure(comparison, "difference_s");
    struct phrase verdict =
        phrase("B took %s %s than A (%+.1f%%), not counting core wait.",
               phrase_duration(fabs(difference_s)).text, difference_s < 0 ? "less" : "more",
               answer_figure(comparison, "difference_pct"));
    struct phrase reasons = phrase("These runs are not comparable.");
    const json_t *reason;
    size_t i;

    if (answer_flag(top, "significant"))
        phrase_add(&verdict, " %s differs most.",
                   phrase_function(answer_text(top, "function"), 60).text);
    else
        phrase_add(&verdict, " No function differs clearly.");
    if (answer_flag(kernel, "significant"))
        phrase_add(&verdict, " On the GPU, %s differs most.",
                   phrase_function(answer_text(kernel, "function"), 60).text);
    json_array_foreach(answer_value(comparison, "reasons"), i, reason)
        phrase_add(&reasons, " %s", json_string_value(reason) ?: "");
    if (!answer_flag(comparison, "comparable"))
        page_paragraph(page, "Warning", PAGE_LABEL_COLUMNS, reasons.text);
    page_paragraph(page, "Verdict", PAGE_LABEL_COLUMNS, verdict.text);
}

static struct phrase difference_cell(const json_t *row)
{
    double seconds = answer_figure(row, "difference_s");

    if (isnan(seconds))
        return phrase("n/a");
    return phrase("%c%s", seconds < 0 ? '-' : '+', phrase_seconds(fabs(seconds)).text);
}

static struct phrase mark_cell(const json_t *row)
{
    return phrase("%s", answer_flag(row, "significant") ? "*" : "");
}

static void print_table(struct page *page, const char *heading, const json_t *rows, size_t most)
{
    const struct column columns[] = {
        {"A (s)", "a_s", CELL_SECONDS, .width = 8},
        {"B (s)", "b_s", CELL_SECONDS, .width = 8},
        {"B - A", .kind = CELL_FIGURE, .width = 9, .format = difference_cell},
        {"+/-", "error_s", CELL_SECONDS, .width = 8},
        {"", .kind = CELL_LABEL, .width = 1, .format = mark_cell},
        {heading, "function", .kind = CELL_FUNCTION},
        {0},
    };

    page_gap(page);
    table_print(&(struct table){page, columns, .is_answer = true}, rows, most);
}

static void print_rows(struct page *page, const json_t *comparison, size_t most)
{
    print_table(page, "Function", answer_value(comparison, "rows"), most);
    if (json_array_size(answer_value(comparison, "kernel_rows")) > 0)
        print_table(page, "Kernel", answer_value(comparison, "kernel_rows"), most);
    page_gap(page);
    page_line(page, "Times are a rank's mean self time. +/- is the 95%% sampling error;");
    page_line(page, "* marks a difference beyond it, and over 1%% of the run.");
}

static struct phrase value_of(const json_t *difference, const char *side)
{
    const char *value = answer_text(difference, side);
    bool is_build = answer_text_is(difference, "kind", "library")
                    || answer_text_is(difference, "kind", "program");

    if (!is_build)
        return phrase("%s", *value ? value : "none");
    /* A report lists only the files that were on a sampled stack. */
    if (!*value)
        return phrase("in no sample");
    return build_shortened(value, BUILD_ID_COLUMNS);
}

/* As "module gcc: gcc/11 -> gcc/12". */
static struct phrase describe_difference(const json_t *difference)
{
    const char *name = answer_text(difference, "name");

    return phrase("%s%s%s: %s -> %s", answer_text(difference, "kind"), *name ? " " : "", name,
                  value_of(difference, "before").text, value_of(difference, "after").text);
}

static void print_paths(struct page *page, const json_t *difference)
{
    const char *before = answer_text(difference, "before_path");
    const char *after = answer_text(difference, "after_path");

    if (strcmp(before, after) == 0 && *before) {
        page_link(page, "", phrase("  both at %s", before).text);
        return;
    }
    if (*before)
        page_link(page, "", phrase("  A: %s", before).text);
    if (*after)
        page_link(page, "", phrase("  B: %s", after).text);
}

void compare_print(const json_t *comparison, size_t most_rows, FILE *out)
{
    const json_t *differs = answer_value(comparison, "differs");
    struct page page = {.out = out};
    const json_t *difference;
    size_t i;

    print_side(&page, "A", answer_value(comparison, "a"));
    print_side(&page, "B", answer_value(comparison, "b"));
    print_verdict(&page, comparison);
    json_array_foreach(differs, i, difference) {
        page_paragraph(&page, i == 0 ? "Differs" : "", PAGE_LABEL_COLUMNS,
                       describe_difference(difference).text);
        print_paths(&page, difference);
    }
    if (json_array_size(differs) == 0)
        page_field(&page, "Differs", "no build, module, kernel or node that is known", "");
    print_rows(&page, comparison, most_rows);
}
