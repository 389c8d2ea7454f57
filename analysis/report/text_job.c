/* The text report of a job: what surrounds its runs, and how much of them fits. */
#include "analysis/report/report.h"
#include "analysis/report/text_parts.h"
#include "analysis/sections/outside/outside.h"

#define REPORT_MAX_LINES 60
#define OVERHEAD_PCT_TELLING 20
#define REST_MIN_SHARE 0.25
#define REST_MIN_CORE_S 5
#define UNSEEN_MIN_SHARE 0.02
#define UNSEEN_MIN_CORE_S 0.1
#define LATE_STEPS_NAMED 2
#define UNSAMPLED_PROGRAM_COLUMNS 24

/* The first that fits in REPORT_MAX_LINES is used. The columns are those of struct allowance. */
static const struct allowance allowances[] = {
    {3, 8, 3, 14, 5, 16, 3, 0.5, 3, 10, 6}, {3, 8, 3, 12, 5, 8, 3, 0.5, 3, 10, 6},
    {2, 8, 3, 6, 3, 4, 3, 1, 1, 8, 6},      {1, 8, 3, 12, 5, 8, 3, 0.5, 3, 10, 6},
    {1, 6, 3, 8, 3, 5, 2, 1, 2, 8, 5},      {1, 4, 2, 5, 2, 3, 1, 2, 1, 6, 4},
    {1, 3, 2, 3, 1, 2, 1, 10, 0, 4, 3},     {1, 3, 1, 3, 1, 2, 1, 10, 0, 4, 0},
    {1, 1, 1, 1, 0, 2, 1, 30, 0, 2, 0},     {0, 3, 1, 1, 0, 2, 1, 30, 0, 2, 0},
};

static const struct allowance everything = {
    SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX,
    SIZE_MAX, 0,        SIZE_MAX, SIZE_MAX, SIZE_MAX,
};

static void print_title(struct page *page, const json_t *report)
{
    const json_t *job = value_at(report, "job");
    struct phrase title = phrase("siteprof");

    if (count_at(job, "array_job_id"))
        phrase_add(&title, ": job %lld_%lld (%lld)", count_at(job, "array_job_id"),
                   count_at(job, "array_task_id"), count_at(job, "id"));
    else if (count_at(job, "id"))
        phrase_add(&title, ": job %lld", count_at(job, "id"));
    if (json_is_integer(value_at(job, "step")))
        phrase_add(&title, ", step %s",
                   text_at(json_array_get(value_at(report, "steps"), 0), "name"));
    if (count_at(job, "restart_count"))
        phrase_add(&title, ", restart %lld", count_at(job, "restart_count"));
    page_rule(page, '=', title.text);
}

static void add_late_steps(struct phrase *text, const json_t *report)
{
    long long late = 0;
    const json_t *step;
    size_t i;

    json_array_foreach(value_at(report, "steps"), i, step) {
        long long nodes = count_at(step, "nodes");

        if (count_at(step, "nodes_final") >= nodes || ++late > LATE_STEPS_NAMED)
            continue;
        if (count_at(step, "nodes_reported") < nodes)
            phrase_add(text, " Step %.16s has reported from %lld of %s.", text_at(step, "name"),
                       count_at(step, "nodes_reported"), phrase_count(nodes, "node").text);
        else
            phrase_add(text, " Step %.16s has yet to report its end.", text_at(step, "name"));
    }
    if (late > LATE_STEPS_NAMED)
        phrase_add(text, " In all, %lld steps are unfinished.", late);
}

static void print_partial(struct page *page, const json_t *report, const char *note)
{
    const json_t *quality = value_at(report, "quality");
    long long missing = count_at(quality, "ranks_missing");
    struct phrase text = {""};

    add_late_steps(&text, report);
    if (missing > 0)
        phrase_add(&text, " %s %s missing.", phrase_count(missing, "rank").text,
                   missing == 1 ? "is" : "are");
    if (count_at(quality, "profiles_unreadable") > 0)
        phrase_add(&text, " %s could not be read.",
                   phrase_count(count_at(quality, "profiles_unreadable"), "node profile").text);
    if (count_at(quality, "profiles_failed") > 0)
        phrase_add(&text, " Node %.64s was not profiled: %.240s.", text_at(quality, "problem_node"),
                   text_at(quality, "problem"));
    if (count_at(quality, "profiles_failed") > 1)
        phrase_add(&text, " In all, %lld node profiles are missing.",
                   count_at(quality, "profiles_failed"));
    if (note)
        phrase_add(&text, " %s", note);
    if (*text.text || !flag_at(report, "complete"))
        page_paragraph(page, "Note", PAGE_LABEL_COLUMNS,
                       phrase("This report is partial.%s", text.text).text);
}

static void print_job_sections(struct page *page, const json_t *report,
                               const struct allowance *allowance)
{
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        if (section_text_at(id)->print_job)
            section_text_at(id)->print_job(page, report, allowance);
    }
}

/* A report that was stored by release 0.2.0 has findings only in its runs. */
static void print_many_runs(struct page *page, const json_t *report,
                            const struct allowance *allowance)
{
    const json_t *runs = value_at(report, "runs");
    size_t shown = 0;

    print_job(page, report);
    print_job_sections(page, report, allowance);
    print_findings(page, value_at(report, "findings"), report, allowance);
    print_steps(page, report, allowance);
    print_run_list(page, report, allowance);
    for (; shown < json_array_size(runs) && shown < allowance->detailed_runs; shown++) {
        const json_t *run = json_array_get(runs, shown);

        if (flag_at(run, "dispatcher") && allowance != &everything)
            break;
        page_gap(page);
        page_rule(page, '-', phrase("run %zu of %lld", shown + 1, count_runs(report)).text);
        print_run_head(page, run, run_ending(run).text);
        if (!value_at(report, "findings"))
            print_findings(page, value_at(run, "findings"), NULL, allowance);
        print_run_body(page, run, allowance);
    }
    if (json_array_size(runs) > shown)
        page_field(page, "More", "`siteprof report --all` shows every run in full.", "");
}

/* Whether much of the job's allocation was outside its only run. */
static bool has_more_than_run(const json_t *job, const json_t *run)
{
    double rest_core_s = figure_at(job, "allocated_core_s") - figure_at(run, "allocated_core_s");

    return rest_core_s >= REST_MIN_CORE_S
           && rest_core_s > REST_MIN_SHARE * figure_at(job, "allocated_core_s");
}

/* A job that is its one run needs no lines of its own. */
static void print_only_run(struct page *page, const json_t *report,
                           const struct allowance *allowance)
{
    const json_t *job = value_at(report, "job");
    const json_t *run = json_array_get(value_at(report, "runs"), 0);
    struct phrase ending = run_ending(run);

    if (has_more_than_run(job, run) || json_is_object(value_at(job, "failure"))) {
        print_job(page, report);
        print_steps(page, report, allowance);
        page_gap(page);
    } else if (json_equal(value_at(job, "ending"), value_at(run, "ending"))) {
        ending = job_ending(job, ending.text);
    } else {
        print_job(page, report);
    }
    print_run_head(page, run, ending.text);
    print_job_sections(page, report, allowance);
    print_findings(page, value_at(run, "findings"), NULL, allowance);
    print_run_body(page, run, allowance);
}

static const char *explain_no_run(const json_t *report)
{
    if (!flag_at(report, "complete"))
        return "There is no profile to show in what has arrived so far.";
    if (json_array_size(value_at(report, "not_sampled")) > 0)
        return "There is no profile to show: no program that could be sampled ran long enough.";
    return "There is no profile to show: apart from shells and launchers, no program ran for long "
           "enough. A few seconds of work will give one.";
}

static void print_no_run(struct page *page, const json_t *report)
{
    print_job(page, report);
    print_job_sections(page, report, &allowances[0]);
    page_gap(page);
    page_paragraph(page, "", 0, explain_no_run(report));
    page_gap(page);
}

static void print_unsampled(struct page *page, const json_t *report,
                            const struct allowance *allowance)
{
    const json_t *rows = value_at(report, "not_sampled");
    const char *cure = "";
    size_t shown = 0;
    size_t rest;

    for (; shown < json_array_size(rows) && shown < allowance->unsampled; shown++) {
        const json_t *row = json_array_get(rows, shown);
        struct phrase text = phrase_cut(text_at(row, "program"), UNSAMPLED_PROGRAM_COLUMNS);

        cure = *cure ? cure : text_at(row, "cure");
        if (count_at(row, "processes") > 1)
            phrase_add(&text, " (%lld processes)", count_at(row, "processes"));
        phrase_add(&text, " was not sampled: %s", outside_reason_text(row));
        if (!isnan(figure_at(row, "cpu_s")))
            phrase_add(&text, "; %s core-seconds", phrase_amount(figure_at(row, "cpu_s")).text);
        page_paragraph(page, shown == 0 ? "Skipped" : "", PAGE_LABEL_COLUMNS,
                       phrase("%s.", text.text).text);
    }
    if (*cure)
        page_paragraph(page, "", PAGE_LABEL_COLUMNS, cure);
    rest = json_array_size(rows) - shown + (size_t)count_at(report, "not_sampled_omitted");
    if (rest > 0)
        page_field(
            page, "",
            phrase("Also not sampled: %s.", phrase_count((long long)rest, "other program").text)
                .text,
            "");
}

static void print_other(struct page *page, const json_t *report)
{
    const json_t *other = value_at(report, "other");
    double unseen_s = figure_at(other, "unseen_cpu_s");
    bool tells_unseen =
        unseen_s >= UNSEEN_MIN_CORE_S
        && unseen_s >= UNSEEN_MIN_SHARE * figure_at(value_at(report, "job"), "cpu_s");
    double seen_s = figure_at(other, "cpu_s") - (tells_unseen ? unseen_s : 0);
    struct phrase text = {""};

    if (count_at(other, "processes") > 0)
        phrase_add(&text, " %s core-seconds in %s (shells, launchers, ...).",
                   phrase_amount(seen_s).text,
                   phrase_count(count_at(other, "processes"), "other process").text);
    if (tells_unseen)
        phrase_add(&text,
                   " %s core-seconds in processes too brief to be seen, and in ending processes.",
                   phrase_amount(unseen_s).text);
    if (*text.text)
        page_paragraph(page, "Other", PAGE_LABEL_COLUMNS, text.text + 1);
}

void print_job_routine(struct page *page, const json_t *report)
{
    const json_t *quality = value_at(report, "quality");
    struct phrase text = phrase("not available.");

    print_other(page, report);
    /* As a share of next to nothing, the fixed cost of starting would read as thousands of percent.
     */
    if (figure_at(quality, "overhead_pct") > OVERHEAD_PCT_TELLING
        && figure_at(quality, "overhead_cpu_s") < 1)
        text = phrase("%s core-seconds, as measured.",
                      phrase_amount(figure_at(quality, "overhead_cpu_s")).text);
    else if (!isnan(figure_at(quality, "overhead_pct")))
        text = phrase("%.2f%% of the job's CPU time (%s core-seconds), as measured.",
                      figure_at(quality, "overhead_pct"),
                      phrase_amount(figure_at(quality, "overhead_cpu_s")).text);
    page_paragraph(page, "Overhead", PAGE_LABEL_COLUMNS, text.text);
}

static void print_lost(struct page *page, const json_t *report)
{
    long long lost = count_at(value_at(report, "quality"), "processes_lost");

    if (lost > 0)
        page_field(
            page, "Lost",
            phrase("%s, for lack of room to record them.", phrase_count(lost, "process").text).text,
            "");
}

void print_job_caveats(struct page *page, const json_t *report)
{
    print_partial(page, report, NULL);
    print_unsampled(page, report, &allowances[0]);
    print_lost(page, report);
}

static void print_footer(struct page *page, const json_t *report)
{
    print_job_routine(page, report);
    print_lost(page, report);
    if (*text_at(report, "url"))
        page_link(page, "Details", text_at(report, "url"));
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        if (section_text_at(id)->print_end)
            section_text_at(id)->print_end(page, report);
    }
    page_rule(page, '=', "");
}

static size_t print_within(const json_t *report, const char *note,
                           const struct allowance *allowance, FILE *out)
{
    struct page page = {.out = out};
    size_t runs = json_array_size(value_at(report, "runs"));

    print_title(&page, report);
    print_partial(&page, report, note);
    if (runs == 0)
        print_no_run(&page, report);
    else if (runs == 1)
        print_only_run(&page, report, allowance);
    else
        print_many_runs(&page, report, allowance);
    print_unsampled(&page, report, allowance);
    print_footer(&page, report);
    return page.lines;
}

static void print_only_tables(const json_t *report, const struct report_options *options, FILE *out)
{
    const json_t *run = json_array_get(value_at(report, "runs"), 0);
    struct page page = {.out = out};

    print_title(&page, report);
    print_partial(&page, report, options->note);
    if (!run) {
        print_no_run(&page, report);
        return;
    }
    page_field(&page, "Program", text_at(run, "command"), run_ending(run).text);
    print_tables(&page, run, options);
    if (count_runs(report) > 1) {
        page_gap(&page);
        page_line(&page, "This is the largest of %lld runs; --run N picks another.",
                  count_runs(report));
    }
}

void report_print(const json_t *report, const struct report_options *options, FILE *out)
{
    const struct allowance *last = &allowances[sizeof allowances / sizeof *allowances - 1];
    const struct allowance *allowance = allowances;
    const char *note = options ? options->note : NULL;

    if (options && options->tables && !options->all) {
        print_only_tables(report, options, out);
        return;
    }
    if (options && options->all) {
        print_within(report, note, &everything, out);
        return;
    }
    while (allowance < last && print_within(report, note, allowance, NULL) > REPORT_MAX_LINES)
        allowance++;
    print_within(report, note, allowance, out);
}
