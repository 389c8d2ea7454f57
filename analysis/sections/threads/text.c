/* Threads and OpenMP's regions as text. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/threads/threads.h"

#define REGION_MIN_SHARE 0.05

static void print_openmp_regions(struct page *page, const json_t *run, size_t most)
{
    const json_t *regions = value_at(run, "regions");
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

static void print_summary(struct page *page, const json_t *run, const struct allowance *allowance)
{
    print_openmp_regions(page, run, allowance->lines);
}

static void print_threads(struct page *page, const json_t *run,
                          const struct report_options *options)
{
    const json_t *row;
    size_t i;

    (void)options;
    page_line(page, " Thread    Min   Work    Max   Spin Blocked Core wait  Busiest in");
    json_array_foreach(value_at(run, "thread_rows"), i, row) {
        const json_t *work = value_at(row, "work_s");

        print_named_row(page,
                        phrase("%7lld %6s %6s %6s %6s %7s %9s  ", count_at(row, "thread"),
                               seconds_at(work, "min").text, seconds_at(work, "mean").text,
                               seconds_at(work, "max").text, seconds_at(row, "spin_s").text,
                               seconds_at(row, "blocked_s").text,
                               seconds_at(row, "core_wait_s").text)
                            .text,
                        text_at(row, "function"));
    }
    print_openmp_regions(page, run, SIZE_MAX);
}

static const struct report_table tables[] = {
    {
        .flag = "threads",
        .help = "threads and OpenMP regions",
        .position = 50,
        .key = "thread_rows",
        .lack = "Only the main threads did any work.",
        .print = print_threads,
    },
    {0},
};

const struct section_text threads_text = {
    .print_summary = print_summary,
    .tables = tables,
};
