/* The counted functions, as text. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/counts/counts.h"

#define NOTE_INDENT 2
#define NAME_COLUMNS 40
#define NAMES_IN_NOTE 3
#define REASONS_IN_NOTES 2 /* of each list */
#define SIZES_IN_SUMMARY 2 /* of each function */
#define RANKS_IN_LINE 8

/* With fewer samples inside it, a function's time for one call would be mostly noise. */
#define SAMPLES_FOR_EACH 20

static const json_t *counted_functions(const json_t *run)
{
    return value_at(value_at(run, "counts"), "functions");
}

static struct phrase count_cell(const json_t *row, double calls)
{
    const char *mark = flag_at(row, "exact") ? "" : ">=";

    return phrase(calls < 1e11 ? "%s%.0f" : "%s%.3e", mark, calls);
}

static struct phrase total_cell(const json_t *row)
{
    return count_cell(row, figure_at(row, "total_calls"));
}

static struct phrase least_cell(const json_t *row)
{
    double calls = figure_at(value_at(row, "calls"), "min");

    return phrase(calls < 1e9 ? "%.0f" : "%.3e", calls);
}

static struct phrase most_cell(const json_t *row)
{
    double calls = figure_at(value_at(row, "calls"), "max");

    return phrase(calls < 1e9 ? "%.0f" : "%.3e", calls);
}

static struct phrase each_cell(const json_t *run, const json_t *row)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double all_s = mean_at(row, "time_s") * figure_at(value_at(run, "counts"), "ranks_counted");
    double each = 1e9 * all_s / figure_at(row, "total_calls");
    size_t unit = 0;

    if (!(all_s * figure_at(value_at(run, "quality"), "rate_hz") >= SAMPLES_FOR_EACH)
        || !isfinite(each))
        return phrase("%s", "");
    for (; each >= 1000 && unit + 1 < sizeof units / sizeof *units; unit++)
        each /= 1000;
    return phrase("%.*f %s", each < 10, each, units[unit]);
}

static void print_functions_counted(struct page *page, const json_t *run, size_t count)
{
    bool one_rank = count_at(run, "ranks_reported") == 1;
    const struct column columns[] = {
        {"Calls", .kind = CELL_FIGURE, .width = 13, .format = total_cell},
        {"Min", .kind = CELL_FIGURE, .width = 9, .format = least_cell, .hidden = one_rank},
        {"Max", .kind = CELL_FIGURE, .width = 9, .format = most_cell, .hidden = one_rank},
        {"Rank", "calls.max_rank", CELL_COUNT, .width = 5, .hidden = one_rank},
        {"Time", "time_s.mean", CELL_SECONDS, .width = 6},
        {"Each", .kind = CELL_FIGURE, .width = 7},
        {"Counted function", "name", CELL_FUNCTION, .indent = 1},
        {0},
    };
    const struct table table = {page, .columns = columns};

    table_heading(&table);
    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(counted_functions(run), i);

        table_row(&table, row, GIVEN_CELLS(each_cell(run, row).text));
    }
}

/* "64 x 64 x 32-63" */
static struct phrase describe_size(const json_t *size)
{
    struct phrase text = {""};

    for (size_t i = 0; i < json_array_size(value_at(size, "least")) && i < SIZES_MAX; i++) {
        json_int_t least = json_integer_value(json_array_get(value_at(size, "least"), i));
        json_int_t most = json_integer_value(json_array_get(value_at(size, "most"), i));

        phrase_add(&text, "%s%lld", i > 0 ? " x " : "", least);
        if (most != least)
            phrase_add(&text, "-%lld", most);
    }
    return text;
}

static void print_sizes(struct page *page, const json_t *run, size_t most_lines, size_t most_each)
{
    const struct column columns[] = {
        {"Calls", .kind = CELL_FIGURE, .width = 13},
        {"Routine", "name", CELL_FUNCTION, .width = 22, .indent = 1},
        {"Matrix sizes", .kind = CELL_TEXT, .indent = 1},
        {0},
    };
    const struct table table = {page, .columns = columns};
    size_t lines = 0;
    const json_t *row;
    size_t i;

    json_array_foreach(counted_functions(run), i, row) {
        const json_t *sizes = value_at(row, "matrix_sizes");
        long long others = count_at(row, "calls_of_other_sizes");

        for (size_t k = 0; k < json_array_size(sizes) && k < most_each && lines < most_lines; k++) {
            const json_t *size = json_array_get(sizes, k);

            if (lines++ == 0) {
                page_gap(page);
                table_heading(&table);
            }
            table_row(&table, row,
                      GIVEN_CELLS(phrase("%lld", count_at(size, "calls")).text,
                                  describe_size(size).text));
        }
        if (most_each == SIZE_MAX && others > 0)
            table_row(&table, row, GIVEN_CELLS(phrase("%lld", others).text, "others"));
    }
}

static void print_summary(struct page *page, const json_t *run, const struct allowance *allowance)
{
    size_t all = json_array_size(counted_functions(run));
    size_t count = all < allowance->functions ? all : allowance->functions;
    long long hidden =
        (long long)(all - count) + count_at(value_at(run, "counts"), "functions_omitted");

    if (count == 0)
        return;
    page_gap(page);
    print_functions_counted(page, run, count);
    if (hidden > 0)
        page_paragraph(
            page, "", NOTE_INDENT,
            phrase("%s in `siteprof report --calls`.", phrase_count(hidden, "more function").text)
                .text);
    print_sizes(page, run, allowance->thread_functions, SIZES_IN_SUMMARY);
}

static bool has_reason(const json_t *row, const json_t *other)
{
    return text_at_is(row, "reason", text_at(other, "reason"));
}

static bool is_first_with_reason(const json_t *rows, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (has_reason(json_array_get(rows, i), json_array_get(rows, index)))
            return false;
    }
    return *text_at(json_array_get(rows, index), "reason");
}

/* "a, b, c and 4 more", of those that have the reason of the first. */
static struct phrase list_names(const json_t *rows, size_t first)
{
    struct phrase text = {""};
    long long count = 0;

    for (size_t i = first; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);

        if (has_reason(row, json_array_get(rows, first)) && count++ < NAMES_IN_NOTE)
            phrase_add(&text, "%s%s", count > 1 ? ", " : "",
                       phrase_function(text_at(row, "name"), NAME_COLUMNS).text);
    }
    if (count > NAMES_IN_NOTE)
        phrase_add(&text, " and %lld more", count - NAMES_IN_NOTE);
    return text;
}

struct notes {
    struct page *page;
    const char *label;
};

static void add_note(struct notes *notes, struct phrase text)
{
    page_paragraph(notes->page, notes->label, PAGE_LABEL_COLUMNS, text.text);
    notes->label = "";
}

static void note_reasons(struct notes *notes, const char *lead, const json_t *rows)
{
    size_t reasons = 0;
    const json_t *row;
    size_t i;

    json_array_foreach(rows, i, row) {
        if (reasons > REASONS_IN_NOTES || !is_first_with_reason(rows, i))
            continue;
        if (reasons++ < REASONS_IN_NOTES)
            add_note(notes, phrase("%s %s: %.200s.", lead, list_names(rows, i).text,
                                   text_at(row, "text")));
        else
            add_note(notes, phrase("`siteprof report --calls` lists more of these."));
    }
}

static void note_run(struct notes *notes, const json_t *run)
{
    const json_t *counts = value_at(run, "counts");
    long long ranks = count_at(run, "ranks_reported");
    long long uncounted = ranks - count_at(counts, "ranks_counted");

    if (uncounted > 0)
        add_note(notes, phrase("Not counted in %lld of %s: too brief, sampled from outside, or "
                               "with no room for the counts.",
                               uncounted, phrase_count(ranks, rank_noun(run)).text));
    if (flag_at(counts, "nothing_named"))
        add_note(notes, phrase("Nothing was counted: set " ENV_FUNCTIONS " to names of functions, "
                               "or to blas, fftw, hdf5, netcdf or petsc."));
    else if (uncounted < ranks && json_array_size(counted_functions(run)) == 0
             && json_array_size(value_at(counts, "not_counted")) == 0)
        add_note(notes, phrase("None of the named functions was called."));
    if (flag_at(counts, "too_many_named"))
        add_note(notes, phrase(ENV_FUNCTIONS " names more than can be counted, so some are left "
                                             "out. Name fewer."));
}

static void print_notes(struct page *page, const json_t *run)
{
    const json_t *counts = value_at(run, "counts");
    struct notes notes = {page, .label = "Calls"};

    if (!json_is_object(counts))
        return;
    note_run(&notes, run);
    note_reasons(&notes, "Did not count", value_at(counts, "not_counted"));
    note_reasons(&notes, "May be short (>=) for", counted_functions(run));
}

static void print_by_rank(struct page *page, const json_t *run, const json_t *row)
{
    const json_t *calls = value_at(row, "calls_by_rank");
    struct phrase text = {""};

    page_line(page, "  %s", phrase_function(text_at(row, "name"), PAGE_COLUMNS - 2).text);
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *count = json_array_get(calls, i);

        phrase_add(&text,
                   " %lld:", count_at(json_array_get(value_at(run, "rank_rows"), i), "rank"));
        phrase_add(&text, "%s",
                   json_is_integer(count) ? phrase("%lld", json_integer_value(count)).text : "n/a");
        if ((i + 1) % RANKS_IN_LINE == 0 || i + 1 == json_array_size(calls)) {
            page_paragraph(page, "", 2 * NOTE_INDENT, text.text);
            text = phrase("%s", "");
        }
    }
}

static void print_uneven(struct page *page, const json_t *run)
{
    bool has_heading = false;
    const json_t *row;
    size_t i;

    json_array_foreach(counted_functions(run), i, row) {
        const json_t *calls = value_at(row, "calls");

        if (!value_at(row, "calls_by_rank") || !(figure_at(calls, "min") < figure_at(calls, "max")))
            continue;
        if (!has_heading) {
            page_gap(page);
            page_line(page, "Where the %ss differ, as %s:calls", rank_noun(run), rank_noun(run));
        }
        has_heading = true;
        print_by_rank(page, run, row);
    }
}

/* Under each reason, all the names that it holds for. */
static void print_reasons(struct page *page, const char *lead, const json_t *rows)
{
    const json_t *row;
    size_t i;

    json_array_foreach(rows, i, row) {
        if (!is_first_with_reason(rows, i))
            continue;
        page_gap(page);
        page_paragraph(page, "", 0, phrase("%s, because %.200s:", lead, text_at(row, "text")).text);
        for (size_t k = i; k < json_array_size(rows); k++) {
            if (has_reason(json_array_get(rows, k), row))
                page_line(
                    page, "  %s",
                    phrase_function(text_at(json_array_get(rows, k), "name"), PAGE_COLUMNS - 2)
                        .text);
        }
    }
}

static void print_table(struct page *page, const json_t *run, const struct report_options *options)
{
    const json_t *counts = value_at(run, "counts");
    long long omitted =
        count_at(counts, "functions_omitted") + count_at(counts, "not_counted_omitted");

    print_functions_counted(page, run, json_array_size(counted_functions(run)));
    if (omitted > 0)
        page_line(page, "  %s not listed.", phrase_count(omitted, "more function").text);
    print_sizes(page, run, SIZE_MAX, SIZE_MAX);
    print_uneven(page, run);
    print_reasons(page, "Not counted", value_at(counts, "not_counted"));
    print_reasons(page, "These counts may be short", counted_functions(run));
    if (!options->all)
        note_run(&(struct notes){page, .label = "Calls"}, run);
}

static const struct report_table tables[] = {
    {
        .flag = "calls",
        .help = "the calls of the functions in SITEPROF_FUNCTIONS (mode counts)",
        .position = 65,
        .key = "counts",
        .lack = "No calls were counted. That needs --profile=counts and SITEPROF_FUNCTIONS.",
        .print = print_table,
    },
    {0},
};

const struct section_text counts_text = {
    .print_summary = print_summary,
    .print_notes = print_notes,
    .tables = tables,
};
