/* What a run used beside time: a few lines for the report, and tables by rank and by node. */
#include "analysis/report/text_parts.h"

#define IO_SHOWN_BYTES (1024 * 1024)
#define BINDINGS_SHOWN 3

static struct phrase io_amount(double bytes)
{
    return phrase_memory(bytes / 1024);
}

static void print_io(struct page *page, const json_t *run)
{
    const json_t *io = json_object_get(run, "io");

    if (figure_at(io, "read_bytes") + figure_at(io, "written_bytes") >= IO_SHOWN_BYTES)
        page_paragraph(page, "I/O", PAGE_LABEL_COLUMNS,
                       phrase("read %s (%s/s), wrote %s (%s/s)%s",
                              io_amount(figure_at(io, "read_bytes")).text,
                              io_amount(figure_at(io, "read_rate")).text,
                              io_amount(figure_at(io, "written_bytes")).text,
                              io_amount(figure_at(io, "write_rate")).text,
                              flag_at(run, "uses_mpi") ? ", with MPI's own" : "")
                           .text);
}

static void print_binding(struct page *page, const json_t *run)
{
    const json_t *rows = json_object_get(run, "rank_rows");
    const char *first = text_at(json_array_get(rows, 0), "cpus");
    struct phrase text = {""};
    bool alike = true;
    const json_t *row;
    size_t i;

    json_array_foreach(rows, i, row) {
        alike &= text_at_is(row, "cpus", first);
        if (i < BINDINGS_SHOWN)
            phrase_add(&text, "%s%s %lld on CPUs %s", i ? "; " : "", rank_noun(run),
                       count_at(row, "rank"),
                       phrase_cut(*text_at(row, "cpus") ? text_at(row, "cpus") : "n/a", 24).text);
    }
    if (alike)
        text = phrase("%s may run on CPUs %s",
                      json_array_size(rows) > 1 ? phrase("each %s", rank_noun(run)).text : "it",
                      first);
    else if (json_array_size(rows) > BINDINGS_SHOWN)
        phrase_add(&text, "; ...");
    if (*first)
        page_field(page, "Binding", text.text, "");
}

static void print_energy(struct page *page, const json_t *run)
{
    double joules = figure_at(run, "energy_j");

    if (!isnan(joules))
        page_field(
            page, "Energy",
            phrase("%s Wh (%.0f W), by %s, whoever used them", phrase_amount(joules / 3600).text,
                   joules / figure_at(run, "elapsed_s"),
                   text_at_is(run, "energy_of", "nodes") ? "the nodes" : "processors and memory")
                .text,
            "");
}

static const char *no_counters_text(const json_t *run)
{
    static const char *const reasons[][2] = {
        {"no_pmu", "not available on this node (no PMU)"},
        {"forbidden", "not allowed on this node (perf_event_paranoid)"},
        {"no_papi", "not available: the node has no working PAPI"},
        {"no_events", "not available: PAPI offers none of the events on this CPU"},
        {"in_use", "left to the program, which loads PAPI or LIKWID itself"},
        {"turned_off", "turned off"},
        {"too_brief", "not available: no thread was seen computing for long enough"},
    };

    for (size_t i = 0; i < sizeof reasons / sizeof *reasons; i++) {
        if (text_at_is(run, "no_counters", reasons[i][0]))
            return reasons[i][1];
    }
    return "not available: PAPI could not attach to the program";
}

static void print_counters(struct page *page, const json_t *run)
{
    const json_t *counters = json_object_get(run, "counters");
    struct phrase text = {""};
    const json_t *value;
    const char *name;

    if (*text_at(run, "no_counters"))
        page_paragraph(page, "Counters", PAGE_LABEL_COLUMNS,
                       phrase("%s.", no_counters_text(run)).text);
    if (!json_is_object(counters))
        return;
    if (!isnan(figure_at(counters, "ipc")))
        phrase_add(&text, "%.2f instructions a cycle; ", figure_at(counters, "ipc"));
    if (!isnan(figure_at(counters, "gflops")))
        phrase_add(&text, "%s GFLOP/s; ", phrase_amount(figure_at(counters, "gflops")).text);
    json_object_foreach(json_object_get(counters, "events"), name, value)
        phrase_add(&text, "%.24s %.3g, ", name, json_number_value(value));
    phrase_add(&text, "over %s.",
               phrase_count(count_at(run, "ranks_counted"), rank_noun(run)).text);
    page_paragraph(page, "Counters", PAGE_LABEL_COLUMNS, text.text);
}

void print_resources(struct page *page, const json_t *run)
{
    const json_t *node = json_object_get(run, "largest_node");

    if (count_at(node, "ranks") > 1 && !isnan(figure_at(node, "peak_rss_kib")))
        page_field(page, "Nodes",
                   phrase("at most %s of memory in use at once, on %s",
                          phrase_memory(figure_at(node, "peak_rss_kib")).text,
                          text_at(node, "node"))
                       .text,
                   "");
    print_io(page, run);
    print_binding(page, run);
    print_energy(page, run);
    print_counters(page, run);
}

void print_rank_table(struct page *page, const json_t *run, const struct report_options *options)
{
    const json_t *row;
    size_t i;

    (void)options;
    page_line(page, "%7s  %-10s %9s %9s %9s %5s %7s  CPUs", "Rank", "Node", "Memory", "Read",
              "Written", "IPC", "GFLOP/s");
    json_array_foreach(json_object_get(run, "rank_rows"), i, row) {
        const json_t *counters = json_object_get(row, "counters");

        page_line(page, "%7lld  %s %9s %9s %9s %5s %7s  %s", count_at(row, "rank"),
                  phrase_cell(text_at(row, "node"), 10).text,
                  phrase_memory(figure_at(row, "peak_rss_kib")).text,
                  io_amount(figure_at(row, "read_bytes")).text,
                  io_amount(figure_at(row, "written_bytes")).text,
                  phrase_figure(figure_at(counters, "ipc"), 2, "").text,
                  phrase_figure(figure_at(counters, "gflops"), 2, "").text,
                  *text_at(row, "cpus") ? text_at(row, "cpus") : "n/a");
    }
    if (count_at(run, "rank_rows_omitted") > 0)
        page_line(page, "         (and %lld more)", count_at(run, "rank_rows_omitted"));
}

void print_node_table(struct page *page, const json_t *run, const struct report_options *options)
{
    const json_t *row;
    size_t i;

    (void)options;
    page_line(page, "  %-20s %6s %5s %10s %10s %10s %8s", "Node", "Ranks", "CPUs", "Memory",
              "Counted", "Limit", "Power");
    json_array_foreach(json_object_get(run, "node_rows"), i, row)
        page_line(page, "  %s %6lld %5s %10s %10s %10s %8s",
                  phrase_cell(text_at(row, "node"), 20).text, count_at(row, "ranks"),
                  phrase_figure(figure_at(row, "cpus"), 0, "").text,
                  phrase_memory(figure_at(row, "peak_rss_kib")).text,
                  phrase_memory(figure_at(row, "limited_peak_kib")).text,
                  phrase_memory(figure_at(row, "memory_limit_kib")).text,
                  phrase_figure(figure_at(row, "power_w"), 0, " W").text);
}
