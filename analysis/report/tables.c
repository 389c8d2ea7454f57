/* The longer tables, which `siteprof report` prints on request, and their first rows. */
#include "analysis/report/text_parts.h"
#include "common/base/text.h"

#define FUNCTIONS_WITH_CALLERS 10
#define LINE_MIN_SHARE_PCT 5
#define REGION_MIN_SHARE 0.05
#define BAR_COLUMNS 16

static struct phrase seconds_at(const json_t *row, const char *key)
{
    return phrase_seconds(figure_at(row, key));
}

/* Lists the calls that have the function at the end called `own`. */
static void print_neighbours(struct page *page, const json_t *run, const char *name,
                             const char *own, const char *other)
{
    const json_t *call;
    size_t i;

    json_array_foreach(json_object_get(run, "calls"), i, call) {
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
    json_array_foreach(json_object_get(run, "functions"), i, row) {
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
    json_array_foreach(json_object_get(run, "calls"), i, call) {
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

void print_regions(struct page *page, const json_t *run, size_t most)
{
    const json_t *regions = json_object_get(run, "regions");
    double least_s = most == SIZE_MAX ? 0 : REGION_MIN_SHARE * figure_at(run, "time_s");

    for (size_t i = 0; i < most && figure_at(json_array_get(regions, i), "max_s") >= least_s; i++) {
        const json_t *row = json_array_get(regions, i);

        if (i == 0) {
            page_gap(page);
            page_line(page,
                      "   Mean    Max   Imb.  Imb.%%  OpenMP regions (%s core-s spent spinning)",
                      seconds_at(run, "spin_core_s").text);
        }
        print_named_row(page,
                        phrase("%7s %6s %s  ", seconds_at(row, "mean_s").text,
                               seconds_at(row, "max_s").text, imbalance_cells(row, "").text)
                            .text,
                        text_at(row, "function"));
    }
}

static void print_threads(struct page *page, const json_t *run,
                          const struct report_options *options)
{
    const json_t *row;
    size_t i;

    (void)options;
    page_line(page, " Thread    Min   Work    Max   Spin Blocked No core  Busiest in");
    json_array_foreach(json_object_get(run, "thread_rows"), i, row) {
        const json_t *work = json_object_get(row, "work_s");

        print_named_row(page,
                        phrase("%7lld %6s %6s %6s %6s %7s %7s  ", count_at(row, "thread"),
                               seconds_at(work, "min").text, seconds_at(work, "mean").text,
                               seconds_at(work, "max").text, seconds_at(row, "spin_s").text,
                               seconds_at(row, "blocked_s").text,
                               seconds_at(row, "core_wait_s").text)
                            .text,
                        text_at(row, "function"));
    }
    print_regions(page, run, SIZE_MAX);
}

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

static void print_line_rows(struct page *page, const json_t *run, size_t most, double least_pct)
{
    const json_t *lines = json_object_get(run, "lines");

    for (size_t i = 0; i < most && figure_at(json_array_get(lines, i), "share_pct") >= least_pct;
         i++) {
        const json_t *row = json_array_get(lines, i);
        struct phrase text = phrase("%s  %s", phrase_function(text_at(row, "function"), 28).text,
                                    describe_place(row).text);
        struct phrase cells =
            phrase("%6.1f%% %8s  ", figure_at(row, "share_pct"), seconds_at(row, "cpu_s").text);

        if (i == 0)
            page_line(page, "   CPU%%   Core-s  Function and line");
        if (most == SIZE_MAX)
            page_paragraph(page, cells.text, text_columns(cells.text), text.text);
        else
            page_line(page, "%s%s", cells.text, text.text);
    }
}

void print_hot_lines(struct page *page, const json_t *run, size_t most)
{
    if (most == 0 || text_at_is(run, "verdict", "too_short")
        || !(figure_at(json_array_get(json_object_get(run, "lines"), 0), "share_pct")
             >= LINE_MIN_SHARE_PCT))
        return;
    page_gap(page);
    print_line_rows(page, run, most, LINE_MIN_SHARE_PCT);
}

static void print_lines(struct page *page, const json_t *run, const struct report_options *options)
{
    (void)options;
    print_line_rows(page, run, SIZE_MAX, 0);
}

static struct phrase slice_bar(const json_t *slice)
{
    static const char *const keys[] = {"compute_pct", "mpi_pct", "io_pct", "idle_pct"};
    struct phrase bar = {""};
    double so_far_pct = 0;
    int length = 0;

    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        so_far_pct += fmax(0, mean_at(slice, keys[i]));
        while (length < BAR_COLUMNS && length + 0.5 < BAR_COLUMNS * so_far_pct / 100)
            bar.text[length++] = "#.o-"[i];
    }
    return bar;
}

static void print_timeline(struct page *page, const json_t *run,
                           const struct report_options *options)
{
    const json_t *timeline = json_object_get(run, "timeline");
    const json_t *slice;
    size_t i;

    (void)options;
    page_line(page, "    From  %-*s  Compute%%    Memory       I/O  Mostly in", BAR_COLUMNS,
              "Mean rank");
    json_array_foreach(json_object_get(timeline, "slices"), i, slice) {
        const json_t *compute = json_object_get(slice, "compute_pct");
        struct phrase range =
            phrase("%.0f-%.0f", figure_at(compute, "min"), figure_at(compute, "max"));
        double io_kib = mean_at(slice, "read_kib") + mean_at(slice, "written_kib");

        print_named_row(
            page,
            phrase("%8s  %-*s  %8s %9s %9s  ",
                   phrase_seconds((double)i * figure_at(timeline, "slice_s")).text, BAR_COLUMNS,
                   slice_bar(slice).text, json_is_object(compute) ? range.text : "n/a",
                   phrase_memory(figure_at(json_object_get(slice, "rss_kib"), "max")).text,
                   phrase_memory(io_kib * figure_at(slice, "ranks")).text)
                .text,
            text_at(slice, "function"));
    }
    page_line(page, "          # compute  . MPI  o I/O  - blocked; the largest rank's memory");
}

static const struct {
    enum report_table table;
    const char *key; /* of the list that it rests on */
    const char *lack;
    void (*print)(struct page *page, const json_t *run, const struct report_options *options);
} tables[] = {
    {REPORT_CALLERS, "calls", "No calls were seen.", print_callers},
    {REPORT_MPI, "mpi", "No MPI library was seen.", print_mpi_calls},
    {REPORT_MESSAGES, "mpi_traffic", "No MPI calls were counted: that takes --profile=full.",
     print_message_table},
    {REPORT_FILES, "file_io", "No files were counted: that takes --profile=full.",
     print_file_table},
    {REPORT_THREADS, "thread_rows", "Only the main threads did any work.", print_threads},
    {REPORT_REGIONS, "named_regions", "The program named no regions.", print_named_region_table},
    {REPORT_LINES, "lines", "No source lines are known: compile with -g.", print_lines},
    {REPORT_RANKS, "rank_rows", "No rank has reported.", print_rank_table},
    {REPORT_NODES, "node_rows", "No node has reported.", print_node_table},
    {REPORT_TIMELINE, "timeline", "There is no timeline.", print_timeline},
};

static bool has_rows(const json_t *run, const char *key)
{
    const json_t *value = json_object_get(run, key);

    if (strcmp(key, "mpi") == 0)
        return flag_at(run, "uses_mpi");
    return json_array_size(value) > 0 || json_is_object(value);
}

void print_tables(struct page *page, const json_t *run, const struct report_options *options)
{
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        bool asked = options->tables & tables[i].table;

        if (has_rows(run, tables[i].key) && (asked || options->all)) {
            page_gap(page);
            tables[i].print(page, run, options);
        } else if (asked) {
            page_gap(page);
            page_line(page, "%s", tables[i].lack);
        }
    }
}
