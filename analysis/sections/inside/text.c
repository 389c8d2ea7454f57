/* What lies inside library calls, as text. */
#include "common/base/text.h"
#include "common/base/order.h"
#include <stdlib.h>

#include "analysis/report/text_parts.h"
#include "analysis/sections/inside/inside.h"
#include "common/base/bounds.h"

#define HIDING_MIN_SHARE_PCT 33 /* of a call that the report opens by itself */
#define PART_MIN_SHARE 0.02
#define PARTS_MAX 5
#define CALLS_SHOWN 5 /* without a name, as is the next */
#define ROWS_SHOWN 20
#define NAME_COLUMNS 34

static const char *main_caller(const json_t *row)
{
    return text_at(json_array_get(value_at(row, "callers"), 0), "name");
}

/* MatSolve_SeqAIJ is how MatSolve does its work for one kind of matrix. */
static bool is_variant(const json_t *row, const json_t *base)
{
    const char *name = text_at(base, "name");

    return text_starts_with(text_at(row, "name"), name) && text_at(row, "name")[strlen(name)] == '_'
           && text_starts_with(main_caller(row), name)
           && text_at_is(row, "call", text_at(base, "call"));
}

/* The self time of a function and its variants. A variant has none apart from that. */
static double own_seconds(const json_t *rows, const json_t *base)
{
    double seconds = figure_at(base, "mean_self_s");
    const json_t *row;
    size_t i;

    json_array_foreach(rows, i, row) {
        if (is_variant(base, row))
            return 0;
        if (is_variant(row, base))
            seconds += figure_at(row, "mean_self_s");
    }
    return seconds;
}

struct part {
    const json_t *row;
    double own_s;
};

/* Finds the functions that do the call's work, the busiest first. Returns how many. */
static size_t find_parts(const json_t *run, const char *call, struct part parts[PARTS_MAX + 1])
{
    const json_t *rows = value_at(run, "inside");
    double least_s = PART_MIN_SHARE * figure_at(run, "time_s");
    const json_t *row;
    size_t count = 0;
    size_t i;

    json_array_foreach(rows, i, row) {
        struct part part = {row, 0};
        size_t place = count;

        if (text_at_is(row, "call", call) && figure_at(row, "mean_total_s") >= least_s)
            part.own_s = own_seconds(rows, row);
        if (!(part.own_s > least_s))
            continue;
        for (; place > 0 && parts[place - 1].own_s < part.own_s; place--)
            parts[place] = parts[place - 1];
        parts[place] = part;
        count = lesser(count + 1, PARTS_MAX);
    }
    return count;
}

/* How MPI waits, or how libc and zlib work, is nothing that a user can change. */
static bool hides_work(const json_t *call)
{
    const char *library = text_at(call, "library");

    return figure_at(call, "share_pct") >= HIDING_MIN_SHARE_PCT
           && !text_starts_with(text_at(call, "name"), "MPI_") && !text_at_is(call, "group", "MPI")
           && !text_at_is(call, "group", "COMPRESS") && !text_at_is(call, "group", "MATH")
           && !text_starts_with(library, "libc.") && !text_starts_with(library, "libstdc++")
           && !text_starts_with(library, "libgfortran");
}

static int order_by_total(const void *left, const void *right)
{
    const struct part *a = left;
    const struct part *b = right;

    return ORDER(figure_at(b->row, "mean_total_s"), figure_at(a->row, "mean_total_s"))
               ?: ORDER(b->own_s, a->own_s);
}

/* Returns whether there was anything to show. */
static bool print_parts(struct page *page, const json_t *run, const char *call, size_t most)
{
    struct part parts[PARTS_MAX + 1];
    size_t count = lesser(find_parts(run, call, parts), most);
    struct phrase title = phrase("Inside %s", phrase_function(call, NAME_COLUMNS - 7).text);
    const struct column columns[] = {
        {"Time%", "share_pct", CELL_PERCENT, .width = 7},
        {"Total", "mean_total_s", CELL_SECONDS, .width = 7},
        {title.text, "name", CELL_FUNCTION, .width = NAME_COLUMNS, .indent = 1},
        {"Main caller (see --inside)", .kind = CELL_FUNCTION, .indent = 1},
        {0},
    };
    const struct table table = {page, .columns = columns};

    if (count == 0)
        return false;
    qsort(parts, count, sizeof *parts, order_by_total);
    page_gap(page);
    table_heading(&table);
    for (size_t i = 0; i < count; i++)
        table_row(&table, parts[i].row, GIVEN_CELLS(main_caller(parts[i].row)));
    return true;
}

static void print_summary(struct page *page, const json_t *run, const struct allowance *allowance)
{
    const json_t *call;
    size_t i;

    if (text_at_is(run, "verdict", "too_short"))
        return;
    json_array_foreach(value_at(run, "functions"), i, call) {
        if (hides_work(call)
            && print_parts(page, run, text_at(call, "name"), allowance->functions - 1))
            return;
    }
}

static const struct column call_columns[] = {
    {"Time%", .kind = CELL_FIGURE, .width = 7},
    {"Total", "total_s.mean", CELL_SECONDS, .width = 8},
    {"Self", .kind = CELL_FIGURE, .width = 8},
    {"Library call, and what ran in it (mean seconds)", "name", CELL_FUNCTION, .indent = 1},
    {0},
};

static const struct column inner_columns[] = {
    {"", "share_pct", CELL_PERCENT, .width = 7},
    {"", "mean_total_s", CELL_SECONDS, .width = 8},
    {"", "mean_self_s", CELL_SECONDS, .width = 8},
    {"", "name", CELL_FUNCTION, .indent = 3},
    {0},
};

/* `self_s` is what is left for the call itself. */
static void print_call(struct page *page, const json_t *run, const json_t *call, double self_s)
{
    double share_pct = 100 * mean_at(call, "total_s") / figure_at(run, "time_s");

    table_row(
        &(struct table){page, .columns = call_columns}, call,
        GIVEN_CELLS(phrase_figure(share_pct, 1, "%").text, phrase_seconds(fmax(0, self_s)).text));
}

/* Prints the call with up to `most` of the functions in it, or of those with `part` in their name.
 * Returns whether it has any. */
static bool print_opened(struct page *page, const json_t *run, const json_t *call, const char *part,
                         size_t most)
{
    double self_s = mean_at(call, "self_s");
    size_t count = 0;
    size_t shown = 0;
    const json_t *row;
    size_t i;

    json_array_foreach(value_at(run, "inside"), i, row) {
        if (text_at_is(row, "call", text_at(call, "name"))) {
            self_s -= figure_at(row, "mean_self_s");
            count += strstr(text_at(row, "name"), part) != NULL;
        }
    }
    if (count == 0)
        return false;
    print_call(page, run, call, self_s);
    json_array_foreach(value_at(run, "inside"), i, row) {
        if (shown < most && text_at_is(row, "call", text_at(call, "name"))
            && strstr(text_at(row, "name"), part)) {
            table_row(&(struct table){page, .columns = inner_columns}, row, NULL);
            shown++;
        }
    }
    if (shown < count)
        page_line(page, "%29sand %zu more, which --inside=NAME lists", "", count - shown);
    return true;
}

static void print_inside(struct page *page, const json_t *run, const struct report_options *options)
{
    const char *wanted = options->function;
    size_t shown = 0;
    const json_t *call;
    size_t i;

    table_heading(&(struct table){page, .columns = call_columns});
    json_array_foreach(value_at(run, "functions"), i, call) {
        if (wanted && strstr(text_at(call, "name"), wanted))
            shown += print_opened(page, run, call, "", SIZE_MAX);
        else if (wanted)
            shown += print_opened(page, run, call, wanted, SIZE_MAX);
        else if (shown < CALLS_SHOWN)
            shown += print_opened(page, run, call, "", ROWS_SHOWN);
    }
    if (shown > 0)
        page_line(page, "Self includes code with no name, such as a stripped library's own.");
    else if (wanted)
        page_line(page, "  Nothing with a name was seen in a library call like '%s'.", wanted);
    if (count_at(run, "inside_omitted") > 0)
        page_line(page, "The report leaves out the %lld lightest.",
                  count_at(run, "inside_omitted"));
}

/* In the columns of --callers. */
static void print_neighbour(struct page *page, const json_t *caller, const char *word,
                            const char *name)
{
    page_line(page, "%17s    %-5s %s", seconds_at(caller, "mean_s").text, word,
              phrase_function(name, 52).text);
}

static void print_callees(struct page *page, const json_t *rows, const json_t *function)
{
    const json_t *row;
    const json_t *caller;
    size_t i;
    size_t k;

    json_array_foreach(rows, i, row) {
        if (!text_at_is(row, "call", text_at(function, "call")))
            continue;
        json_array_foreach(value_at(row, "callers"), k, caller) {
            if (text_at_is(caller, "name", text_at(function, "name")))
                print_neighbour(page, caller, "calls", text_at(row, "name"));
        }
    }
}

size_t print_inner_callers(struct page *page, const json_t *run, const char *part)
{
    const json_t *rows = value_at(run, "inside");
    const json_t *row;
    const json_t *caller;
    size_t shown = 0;
    size_t i;
    size_t k;

    json_array_foreach(rows, i, row) {
        if (!strstr(text_at(row, "name"), part))
            continue;
        shown++;
        page_line(page, "%8s %8s  %s, inside %s", seconds_at(row, "mean_self_s").text,
                  seconds_at(row, "mean_total_s").text,
                  phrase_function(text_at(row, "name"), 30).text,
                  phrase_function(text_at(row, "call"), 22).text);
        json_array_foreach(value_at(row, "callers"), k, caller)
            print_neighbour(page, caller, "from", text_at(caller, "name"));
        print_callees(page, rows, row);
    }
    return shown;
}

static const struct report_table tables[] = {
    {
        .flag = "inside",
        .value = "NAME",
        .help = "what ran inside the top library calls, or those named",
        .position = 15,
        .key = "inside",
        .lack = "No name was seen inside a library call. A stripped library has few.",
        .print = print_inside,
    },
    {0},
};

const struct section_text inside_text = {
    .print_summary = print_summary,
    .tables = tables,
};
