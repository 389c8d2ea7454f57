/* The parts of the text report. Private to analysis/report/. */
#ifndef SITEPROF_ANALYSIS_REPORT_TEXT_PARTS_H
#define SITEPROF_ANALYSIS_REPORT_TEXT_PARTS_H

#include "analysis/report/page.h"
#include "analysis/report/reading.h"
#include "analysis/report/report.h"

/* How many of each thing the report may show. */
struct allowance {
    size_t detailed_runs;
    size_t listed_runs;
    size_t findings;
    size_t functions;
    size_t thread_functions;
    size_t ranks;
    size_t unsampled;
    double least_share_pct; /* of a function that is worth a line */
    size_t lines;           /* of source, and likewise OpenMP regions */
    size_t stack_lines;
};

/* text_run.c. `ending` goes to the right of the program. The head ends with the verdict. */
void print_run_head(struct page *page, const json_t *run, const char *ending);
void print_run_body(struct page *page, const json_t *run, const struct allowance *allowance);
struct phrase run_ending(const json_t *run);

/* text_functions.c and text_ranks.c. Each begins with a gap, or prints nothing. */
void print_functions(struct page *page, const json_t *run, const struct allowance *allowance);
void print_other_threads(struct page *page, const json_t *run, const struct allowance *allowance);
void print_ranks(struct page *page, const json_t *run, const struct allowance *allowance);

void print_named_row(struct page *page, const char *cells, const char *name);
struct phrase imbalance_cells(const json_t *row, const char *group);

/* text_tables.c. Likewise with a gap. */
void print_regions(struct page *page, const json_t *run, size_t most);
void print_hot_lines(struct page *page, const json_t *run, size_t most);
void print_tables(struct page *page, const json_t *run, const struct report_options *options);
struct phrase describe_place(const json_t *row);

/* text_named_regions.c */
void print_stopped(struct page *page, const json_t *run);
void print_named_regions(struct page *page, const json_t *run, size_t most);
void print_named_region_table(struct page *page, const json_t *run,
                              const struct report_options *options);

/* text_traffic.c. The first has the head of each table, and the notes are labelled lines. */
void print_traffic(struct page *page, const json_t *run, size_t most);
void print_traffic_notes(struct page *page, const json_t *run);
void print_message_table(struct page *page, const json_t *run,
                         const struct report_options *options);
void print_file_table(struct page *page, const json_t *run, const struct report_options *options);

/* text_resources.c */
void print_resources(struct page *page, const json_t *run);
void print_rank_table(struct page *page, const json_t *run, const struct report_options *options);
void print_node_table(struct page *page, const json_t *run, const struct report_options *options);

/* text_stacks.c. Prints nothing unless a run crashed or was stopped. */
void print_trouble(struct page *page, const json_t *report, const struct allowance *allowance);

static inline const char *rank_noun(const json_t *run)
{
    return flag_at(run, "forked") ? "worker" : "rank";
}

#endif
