/* Callers and callees as text, and MPI calls by caller. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/callers/callers.h"
#include "analysis/sections/inside/inside.h"

#define FUNCTIONS_WITH_CALLERS 10

static const struct column function_columns[] = {
    {"Self", "self_s.mean", CELL_SECONDS, .width = 8},
    {"Total", "total_s.mean", CELL_SECONDS, .width = 8},
    {"Function, its callers and its callees (mean seconds)", "name", CELL_FUNCTION, .indent = 1},
    {0},
};

/* Lists the calls that have the function at the end called `own`. */
static void print_neighbours(struct page *page, const json_t *run, const char *name,
                             const char *own, const char *other)
{
    const struct column columns[] = {
        {"", "mean_s", CELL_SECONDS, .width = 8, .indent = 9},
        {"", .kind = CELL_LABEL, .width = 5, .indent = 3},
        {"", other, .kind = CELL_FUNCTION},
        {0},
    };
    const struct table table = {page, .columns = columns};
    const json_t *call;
    size_t i;

    json_array_foreach(value_at(run, "calls"), i, call) {
        if (text_at_is(call, own, name))
            table_row(&table, call, GIVEN_CELLS(strcmp(own, "callee") == 0 ? "from" : "calls"));
    }
}

static void print_callers(struct page *page, const json_t *run,
                          const struct report_options *options)
{
    const struct table table = {page, .columns = function_columns};
    const json_t *row;
    size_t shown = 0;
    size_t i;

    table_heading(&table);
    json_array_foreach(value_at(run, "functions"), i, row) {
        const char *name = text_at(row, "name");

        if (options->function ? !strstr(name, options->function) : i >= FUNCTIONS_WITH_CALLERS)
            continue;
        shown++;
        table_row(&table, row, NULL);
        print_neighbours(page, run, name, "callee", "caller");
        print_neighbours(page, run, name, "caller", "callee");
        if (figure_at(row, "other_threads_cpu_s") > 0)
            page_line(page, "%20s and %s core-seconds in other threads, not shown by caller", "",
                      phrase_seconds(figure_at(row, "other_threads_cpu_s")).text);
    }
    if (options->function)
        shown += print_inner_callers(page, run, options->function);
    if (shown == 0)
        page_line(page, "  No function in the report has '%s' in its name.",
                  options->function ? options->function : "");
}

static const struct column mpi_columns[] = {
    {"Time%", .kind = CELL_FIGURE, .width = 7},
    {"Mean", "mean_s", CELL_SECONDS, .width = 8},
    {"MPI call", "callee", CELL_TEXT, .width = 24, .indent = 1},
    {"Caller", "caller", CELL_FUNCTION, .indent = 1},
    {0},
};

static void print_mpi_calls(struct page *page, const json_t *run,
                            const struct report_options *options)
{
    const struct table table = {page, .columns = mpi_columns};
    const json_t *call;
    size_t i;

    (void)options;
    table_heading(&table);
    json_array_foreach(value_at(run, "calls"), i, call) {
        double share_pct = 100 * figure_at(call, "mean_s") / figure_at(run, "time_s");

        if (text_at_is(call, "group", "MPI"))
            table_row(&table, call, GIVEN_CELLS(phrase_figure(share_pct, 1, "%").text));
    }
}

static const struct report_table tables[] = {
    {
        .flag = "callers",
        .value = "NAME",
        .help = "callers and callees of the top functions, or of those named",
        .position = 10,
        .key = "calls",
        .lack = "No calls were seen.",
        .print = print_callers,
    },
    {
        .flag = "mpi",
        .help = "MPI calls by caller",
        .position = 20,
        .key = "uses_mpi",
        .lack = "No MPI library was seen.",
        .print = print_mpi_calls,
    },
    {0},
};

const struct section_text callers_text = {
    .tables = tables,
};
