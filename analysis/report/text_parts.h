/* The parts of the text report. Private to analysis/. */
#ifndef SITEPROF_ANALYSIS_REPORT_TEXT_PARTS_H
#define SITEPROF_ANALYSIS_REPORT_TEXT_PARTS_H

#include "analysis/report/page.h"
#include "analysis/report/reading.h"
#include "analysis/report/report.h"
#include "analysis/report/table.h"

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
    size_t steps;
};

/* What a section prints, and where. Any hook may be NULL, and prints nothing if it has no news.
 * Labelled lines that go through page_field() or page_paragraph() are on the job's page too. */
struct section_text {
    /* Of the whole report, before any run's advice and tables. */
    void (*print_job)(struct page *page, const json_t *report, const struct allowance *allowance);

    /* Labelled lines above the verdict. */
    void (*print_head)(struct page *page, const json_t *run);

    /* The first rows of its tables, after a gap, below the functions. Not called for --all. */
    void (*print_summary)(struct page *page, const json_t *run, const struct allowance *allowance);

    /* Labelled lines at the run's end. A report that is short of room leaves out the second. */
    void (*print_notes)(struct page *page, const json_t *run);
    void (*print_resources)(struct page *page, const json_t *run);

    /* The report's last lines, with a command to paste. */
    void (*print_end)(struct page *page, const json_t *report);

    const struct report_table *tables; /* the last has no flag */
};

/* A section's hooks; all NULL if it has no text. */
const struct section_text *section_text_at(enum section_id id);

/* tables.c. Each table begins with a gap. */
void print_tables(struct page *page, const json_t *run, const struct report_options *options);

/* text_opening.c. The tables begin with a gap, or print nothing. Findings name their runs if
 * `report` is not NULL. */
long long count_runs(const json_t *report);
struct phrase job_ending(const json_t *job, const char *ending);
void print_job(struct page *page, const json_t *report);
void print_steps(struct page *page, const json_t *report, const struct allowance *allowance);
void print_run_list(struct page *page, const json_t *report, const struct allowance *allowance);
void print_findings(struct page *page, const json_t *findings, const json_t *report,
                    const struct allowance *allowance);

/* text_run.c. `ending` goes to the right of the program. The head ends with the verdict. */
void print_run_head(struct page *page, const json_t *run, const char *ending);
void print_run_body(struct page *page, const json_t *run, const struct allowance *allowance);
struct phrase run_ending(const json_t *run);
struct phrase describe_core_time(const json_t *run_or_job);

/* text_job.c and text_run.c, for notes.c: the labelled lines that qualify the figures, and those
 * that only give more of them. */
void print_job_caveats(struct page *page, const json_t *report);
void print_job_routine(struct page *page, const json_t *report);
void print_run_caveats(struct page *page, const json_t *run);
void print_run_routine(struct page *page, const json_t *run);

/* text_functions.c and text_ranks.c. Each begins with a gap, or prints nothing. */
void print_functions(struct page *page, const json_t *run, const struct allowance *allowance);
void print_other_threads(struct page *page, const json_t *run, const struct allowance *allowance);
void print_ranks(struct page *page, const json_t *run, const struct allowance *allowance);
extern const struct report_table rank_table;

/* A row's imbalance_pct, with a ~ if sampling noise alone could explain it. */
struct phrase imbalance_pct_cell(const json_t *row);

/* A row's mean calls, in 7 columns. */
static inline struct phrase mean_calls_cell(const json_t *row)
{
    double calls = ceil(mean_at(row, "calls"));

    return phrase(calls < 1e7 ? "%.0f" : "%.1e", calls);
}

static inline struct phrase seconds_at(const json_t *row, const char *key)
{
    return phrase_seconds(figure_at(row, key));
}

static inline struct phrase percent_at(const json_t *object, const char *key)
{
    return phrase_figure(figure_at(object, key), 0, "%");
}

static inline const char *rank_noun(const json_t *run)
{
    if (text_at_is(run, "kind", "tasks"))
        return "task";
    return flag_at(run, "forked") ? "worker" : "rank";
}

/* Whether its ranks wait for each other, so that their balance matters. */
static inline bool has_parallel_ranks(const json_t *run)
{
    return count_at(value_at(run, "tasks"), "ranks_each") > 1
           || (count_at(run, "ranks_reported") > 1 && !flag_at(run, "forked"));
}

/* Whether a signal ended it that was no failure. */
static inline bool was_dismissed(const json_t *run)
{
    return json_is_false(value_at(run, "failed"))
           && text_at_is(value_at(run, "ending"), "kind", "signal");
}

#endif
