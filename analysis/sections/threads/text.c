/* Threads and OpenMP's regions as text. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/threads/threads.h"

#define REGION_MIN_SHARE 0.05

static void print_openmp_regions(struct page *page, const json_t *run, size_t most)
{
    struct phrase title =
        phrase("OpenMP regions (%s core-s spent spinning)", seconds_at(run, "spin_core_s").text);
    const struct column columns[] = {
        {"Mean", "mean_s", CELL_SECONDS, .width = 7},
        {"Max", "max_s", CELL_SECONDS, .width = 6},
        {"Imb.", "imbalance_s", CELL_SECONDS, .width = 6},
        {"Imb.%", .kind = CELL_FIGURE, .width = 6, .format = imbalance_pct_cell},
        {title.text, "function", CELL_FUNCTION, .indent = 1},
        {0},
    };
    const json_t *regions = value_at(run, "regions");
    double least_s = most == SIZE_MAX ? 0 : REGION_MIN_SHARE * figure_at(run, "time_s");
    size_t count = 0;

    while (count < most && figure_at(json_array_get(regions, count), "max_s") >= least_s)
        count++;
    if (count == 0)
        return;
    page_gap(page);
    table_print(&(struct table){page, .columns = columns}, regions, count);
}

static void print_summary(struct page *page, const json_t *run, const struct allowance *allowance)
{
    print_openmp_regions(page, run, allowance->lines);
}

static const struct column thread_columns[] = {
    {"Thread", "thread", CELL_COUNT, .width = 7},
    {"Min", "work_s.min", CELL_SECONDS, .width = 6},
    {"Work", "work_s.mean", CELL_SECONDS, .width = 6},
    {"Max", "work_s.max", CELL_SECONDS, .width = 6},
    {"Spin", "spin_s", CELL_SECONDS, .width = 6},
    {"Blocked", "blocked_s", CELL_SECONDS, .width = 7},
    {"Core wait", "core_wait_s", CELL_SECONDS, .width = 9},
    {"Busiest in", "function", CELL_FUNCTION, .indent = 1, .blank = true},
    {0},
};

static void print_threads(struct page *page, const json_t *run,
                          const struct report_options *options)
{
    (void)options;
    table_print(&(struct table){page, .columns = thread_columns}, value_at(run, "thread_rows"),
                SIZE_MAX);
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
