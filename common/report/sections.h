/* The parts of the text report. Private to common/report/. */
#ifndef SITEPROF_COMMON_REPORT_SECTIONS_H
#define SITEPROF_COMMON_REPORT_SECTIONS_H

#include "common/report/page.h"
#include "common/report/reading.h"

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
};

/* text_run.c. `ending` goes to the right of the program. */
void print_run(struct page *page, const json_t *run, const char *ending,
               const struct allowance *allowance);
struct phrase run_ending(const json_t *run);

/* text_functions.c and text_ranks.c. Each begins with a gap, or prints nothing. */
void print_functions(struct page *page, const json_t *run, const struct allowance *allowance);
void print_other_threads(struct page *page, const json_t *run, const struct allowance *allowance);
void print_ranks(struct page *page, const json_t *run, const struct allowance *allowance);

static inline const char *rank_noun(const json_t *run)
{
    return flag_at(run, "forked") ? "worker" : "rank";
}

#endif
