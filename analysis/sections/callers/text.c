/* Callers and callees as text, and MPI calls by caller. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/callers/callers.h"

#define FUNCTIONS_WITH_CALLERS 10

/* Lists the calls that have the function at the end called `own`. */
static void print_neighbours(struct page *page, const json_t *run, const char *name,
                             const char *own, const char *other)
{
    const json_t *call;
    size_t i;

    json_array_foreach(value_at(run, "calls"), i, call) {
        if (text_at_is(call, own, name))
            print_named_row(page,
                            phrase("%8s %8s    %s ", "", seconds_at(call, "mean_s").text,
                                   strcmp(own, "callee") == 0 ? "from " : "calls")
                                .text,
                            text_at(call, other));
    }
}

static void print_callers(struct page *page, const json_t *run,
                          const struct report_options *options)
{
    const json_t *row;
    size_t shown = 0;
    size_t i;

    page_line(page, "    Self    Total  Function, its callers and its callees (mean seconds)");
    json_array_foreach(value_at(run, "functions"), i, row) {
        const char *name = text_at(row, "name");

        if (options->function ? !strstr(name, options->function) : i >= FUNCTIONS_WITH_CALLERS)
            continue;
        shown++;
        print_named_row(page,
                        phrase("%8s %8s  ", phrase_seconds(mean_at(row, "self_s")).text,
                               phrase_seconds(mean_at(row, "total_s")).text)
                            .text,
                        name);
        print_neighbours(page, run, name, "callee", "caller");
        print_neighbours(page, run, name, "caller", "callee");
        if (figure_at(row, "other_threads_cpu_s") > 0)
            page_line(page, "%20s and %s core-seconds in other threads, not shown by caller", "",
                      phrase_seconds(figure_at(row, "other_threads_cpu_s")).text);
    }
    if (shown == 0)
        page_line(page, "  No function's name has '%s' in it.",
                  options->function ? options->function : "");
}

static void print_mpi_calls(struct page *page, const json_t *run,
                            const struct report_options *options)
{
    const json_t *call;
    size_t i;

    (void)options;
    page_line(page, "  Time%%     Mean  %-24s  Caller", "MPI call");
    json_array_foreach(value_at(run, "calls"), i, call) {
        double share_pct = 100 * figure_at(call, "mean_s") / figure_at(run, "time_s");

        if (text_at_is(call, "group", "MPI"))
            print_named_row(page,
                            phrase("%7s %8s  %s  ", phrase_figure(share_pct, 1, "%").text,
                                   seconds_at(call, "mean_s").text,
                                   phrase_cell(text_at(call, "callee"), 24).text)
                                .text,
                            text_at(call, "caller"));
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
