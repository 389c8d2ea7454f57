/* The heap as text. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/heap/parts.h"

#define SUMMARY_MIN_SHARE 0.01
#define ROUGH_SHARE 0.1 /* an error beyond this is said */
#define BAR_COLUMNS 48

/* Beyond both, resident memory is mostly something else than the heap that was seen. */
#define RESIDENT_FACTOR 2
#define RESIDENT_SPARE_BYTES (64.0 * MIB)

static const char *explain_unseen(const json_t *heap)
{
    static const struct {
        const char *reason;
        const char *text;
    } explanations[] = {
        {"own_allocator", "the program has a malloc of its own built in. Link the allocator as a "
                          "shared library, or preload it"},
        {"sanitizer", "the program runs under a sanitizer"},
        {"outside", "the sampler was not in the program"},
        {"brief", "the processes were too brief"},
        {"interrupted", "the program confined itself or hid the sampler's memory, or the sampler "
                        "ran out of room"},
    };

    for (size_t i = 0; i < sizeof explanations / sizeof *explanations; i++) {
        if (text_at_is(heap, "unseen", explanations[i].reason))
            return explanations[i].text;
    }
    return "the library of mode heap did not start in the program";
}

static bool has_many_ranks(const json_t *run)
{
    return count_at(run, "ranks_reported") > 1;
}

static struct phrase bytes_at(const json_t *object, const char *key)
{
    return phrase_bytes(figure_at(object, key));
}

static void say_totals(struct phrase *text, const json_t *run, const json_t *heap)
{
    double peak_bytes = figure_at(heap, "peak_bytes");
    double resident_bytes = figure_at(value_at(run, "peak_rss_kib"), "max") * KIB;

    phrase_add(text, "%s", phrase_bytes(peak_bytes).text);
    if (figure_at(heap, "peak_error_bytes") > ROUGH_SHARE * peak_bytes)
        phrase_add(text, " (+/- %s)", bytes_at(heap, "peak_error_bytes").text);
    phrase_add(text, " live at the peak, after %s",
               phrase_duration(figure_at(heap, "peak_s")).text);
    if (has_many_ranks(run))
        phrase_add(text, " in %s %lld (mean %s)", rank_noun(run), count_at(heap, "rank"),
                   bytes_at(heap, "mean_peak_bytes").text);
    phrase_add(text, "; %s%s at the end.", has_many_ranks(run) ? "up to " : "",
               bytes_at(heap, "end_bytes").text);
    if (json_is_object(value_at(heap, "growth")))
        phrase_add(text, " It grew steadily.");
    if (resident_bytes > RESIDENT_FACTOR * peak_bytes + RESIDENT_SPARE_BYTES)
        phrase_add(text,
                   " Most of the %s that were resident was not seen as heap: it may be static "
                   "arrays, stacks, files, freed memory or a runtime's own.",
                   phrase_bytes(resident_bytes).text);
}

static void print_note(struct page *page, const json_t *run)
{
    const json_t *heap = value_at(run, "heap");
    long long unseen = count_at(heap, "ranks_unseen");
    struct phrase text = {""};

    if (!json_is_object(heap))
        return;
    if (isnan(figure_at(heap, "peak_bytes"))) {
        phrase_add(&text, "Allocations could not be seen: %s.", explain_unseen(heap));
    } else {
        say_totals(&text, run, heap);
        if (unseen > 0)
            phrase_add(&text, " Allocations of %s could not be seen: %s.",
                       phrase_count(unseen, rank_noun(run)).text, explain_unseen(heap));
    }
    page_paragraph(page, "Heap", PAGE_LABEL_COLUMNS, text.text);
}

static struct phrase caller_cell(const json_t *row, int room)
{
    struct phrase cell = phrase_function(text_at(row, "function"), room);
    int left = room - text_columns(cell.text) - text_columns(", via ");
    const char *via = text_at(row, "via");

    if (*via && (text_columns(via) <= left || left >= room / 3))
        phrase_add(&cell, ", via %s", phrase_function(via, left).text);
    return cell;
}

/* Those that had `least_bytes` at the peak or at the end. */
static void print_callers(struct page *page, const json_t *run, size_t most, double least_bytes)
{
    const struct column columns[] = {
        {"At peak", "peak_bytes", CELL_BYTES, .width = 10},
        {"+/-", "peak_error_bytes", CELL_BYTES, .width = 9},
        {"Rank", "rank", CELL_COUNT, .width = 5, .hidden = !has_many_ranks(run)},
        {"Mean", "mean_peak_bytes", CELL_BYTES, .width = 9, .hidden = !has_many_ranks(run)},
        {"At end", "end_bytes", CELL_BYTES, .width = 9},
        {"Live heap by caller", .kind = CELL_TEXT, .indent = 1},
        {0},
    };
    const struct table table = {page, .columns = columns};
    const json_t *row;
    size_t shown = 0;
    size_t i;

    table_heading(&table);
    json_array_foreach(value_at(value_at(run, "heap"), "callers"), i, row) {
        if (shown == most
            || fmax(figure_at(row, "peak_bytes"), figure_at(row, "end_bytes")) < least_bytes)
            continue;
        table_row(&table, row, GIVEN_CELLS(caller_cell(row, table_room(&table)).text));
        shown++;
    }
}

static void print_summary(struct page *page, const json_t *run, const struct allowance *allowance)
{
    const json_t *heap = value_at(run, "heap");

    if (json_array_size(value_at(heap, "callers")) == 0 || allowance->functions == 0)
        return;
    page_gap(page);
    print_callers(page, run, (allowance->functions + 1) / 2,
                  SUMMARY_MIN_SHARE * figure_at(heap, "peak_bytes"));
}

static struct phrase bar_of(double bytes, double highest)
{
    struct phrase bar = {""};

    for (int i = 0; i < BAR_COLUMNS && i + 0.5 < BAR_COLUMNS * bytes / highest; i++)
        bar.text[i] = '#';
    return bar;
}

static void print_history(struct page *page, const json_t *run, const json_t *history)
{
    struct phrase heading = phrase("Mean live heap");
    const struct column columns[] = {
        {"From", .kind = CELL_FIGURE, .width = 10},
        {"Live", .kind = CELL_FIGURE, .width = 9},
        {heading.text, .kind = CELL_LABEL, .indent = 1},
        {0},
    };
    const struct table table = {page, .columns = columns};
    const json_t *slice;
    double highest = 1;
    size_t i;

    if (has_many_ranks(run))
        phrase_add(&heading, " of %s %lld", rank_noun(run), count_at(history, "rank"));
    json_array_foreach(value_at(history, "live_bytes"), i, slice)
        highest = fmax(highest, json_number_value(slice));
    page_gap(page);
    table_heading(&table);
    json_array_foreach(value_at(history, "live_bytes"), i, slice) {
        double bytes = json_number_value(slice);
        double from_s = (double)i * figure_at(history, "slice_s");

        table_row(&table, history,
                  GIVEN_CELLS(phrase_seconds(from_s).text, phrase_bytes(bytes).text,
                              bar_of(bytes, highest).text));
    }
}

static void print_table(struct page *page, const json_t *run, const struct report_options *options)
{
    const json_t *heap = value_at(run, "heap");
    const json_t *history = value_at(heap, "history");

    (void)options;
    if (json_array_size(value_at(heap, "callers")) == 0) {
        print_note(page, run);
        return;
    }
    print_callers(page, run, SIZE_MAX, 0);
    if (count_at(heap, "callers_omitted") > 0)
        page_line(page, "  %s not listed.",
                  phrase_count(count_at(heap, "callers_omitted"), "more caller").text);
    if (json_array_size(value_at(history, "live_bytes")) > 0)
        print_history(page, run, history);
}

static const struct report_table tables[] = {
    {
        .flag = "heap",
        .help = "live heap by caller and over time (mode heap)",
        .position = 95,
        .key = "heap",
        .lack = "The heap is measured with --profile=heap.",
        .print = print_table,
    },
    {0},
};

const struct section_text heap_text = {
    .print_summary = print_summary,
    .print_notes = print_note,
    .tables = tables,
};
