/* What a job's report opens with: its ending, where its cores' time went, and its runs. */
#include <stdlib.h>

#include "analysis/report/text_parts.h"
#include "common/base/order.h"

#define FINDING_INDENT 4

struct phrase job_ending(const json_t *job, const char *ending)
{
    if (text_at_is(job, "state", "RUNNING"))
        return phrase("still running");
    return phrase("%s, %s", text_at(job, "state"), ending);
}

long long count_runs(const json_t *report)
{
    return (long long)json_array_size(value_at(report, "runs"))
           + count_at(value_at(report, "runs_omitted"), "count");
}

static const json_t *run_at(const json_t *report, const json_t *object, const char *key)
{
    return json_array_get(value_at(report, "runs"), (size_t)count_at(object, key) - 1);
}

static void print_failure(struct page *page, const json_t *failure)
{
    const char *ending = text_at(value_at(failure, "ending"), "text");

    if (*text_at(failure, "program"))
        page_paragraph(page, "Failed", PAGE_LABEL_COLUMNS,
                       phrase("%s, too soon to have a profile: %s.",
                              phrase_cut(text_at(failure, "program"), 30).text, ending)
                           .text);
    else if (json_is_object(failure))
        page_paragraph(page, "Failed", PAGE_LABEL_COLUMNS,
                       phrase("step %.16s: %s.", text_at(failure, "step_name"), ending).text);
}

void print_job(struct page *page, const json_t *report)
{
    const json_t *job = value_at(report, "job");
    const json_t *worst = run_at(report, job, "worst_run");
    struct phrase text = phrase("%s on %s", phrase_duration(figure_at(job, "elapsed_s")).text,
                                phrase_count(count_at(job, "nodes"), "node").text);

    if (count_runs(report) > 1)
        phrase_add(&text, ", %lld runs", count_runs(report));
    page_field(page, "Job", text.text,
               job_ending(job, text_at(value_at(job, "ending"), "text")).text);
    if (!isnan(figure_at(job, "allocated_core_s")))
        page_paragraph(page, "Cores", PAGE_LABEL_COLUMNS, describe_core_time(job).text);
    print_failure(page, value_at(job, "failure"));
    if (worst && count_runs(report) > 1)
        page_paragraph(page, "Failed", PAGE_LABEL_COLUMNS,
                       phrase("run %lld, %s: %s.", count_at(job, "worst_run"),
                              phrase_cut(text_at(worst, "program"), 30).text,
                              run_ending(worst).text)
                           .text);
}

static int order_by_cpu(const void *left, const void *right)
{
    const json_t *a = *(const json_t *const *)left;
    const json_t *b = *(const json_t *const *)right;

    return ORDER(fmax(0, figure_at(b, "cpu_s")), fmax(0, figure_at(a, "cpu_s")))
               ?: ORDER(count_at(a, "id"), count_at(b, "id"));
}

static int order_by_start(const void *left, const void *right)
{
    const json_t *a = *(const json_t *const *)left;
    const json_t *b = *(const json_t *const *)right;

    return ORDER(fmax(0, figure_at(a, "start")), fmax(0, figure_at(b, "start")))
               ?: ORDER(count_at(a, "id"), count_at(b, "id"));
}

static struct phrase ending_cell(const json_t *row)
{
    const json_t *ending = value_at(row, "ending");

    if (was_dismissed(row))
        return phrase("told to end");
    return phrase("%s",
                  text_at_is(ending, "kind", "unknown") ? "not seen" : text_at(ending, "text"));
}

static const struct column step_columns[] = {
    {"Step", "name", CELL_TEXT, .width = 11, .indent = 1},
    {"Elapsed", "elapsed_s", CELL_SECONDS, .width = 7},
    {"Cores", "cores", CELL_COUNT, .width = 6},
    {"Core-s", "cpu_s", CELL_SECONDS, .width = 8},
    {"Of job", "share_pct", CELL_PERCENT, .width = 7},
    {"Mostly", .kind = CELL_TEXT, .width = 16, .indent = 1},
    {"Ending", .kind = CELL_TEXT, .indent = 1, .format = ending_cell},
    {0},
};

static void print_other_steps(struct page *page, const json_t *const *steps, size_t count)
{
    double cpu_s = 0;

    for (size_t i = 0; i < count; i++)
        cpu_s += figure_at(steps[i], "cpu_s");
    if (count > 0)
        page_line(page, " and %s, which used %s core-seconds",
                  phrase_count((long long)count, "smaller step").text, phrase_amount(cpu_s).text);
}

/* The largest, in the order in which they started. */
void print_steps(struct page *page, const json_t *report, const struct allowance *allowance)
{
    const struct table table = {page, .columns = step_columns};
    size_t count = json_array_size(value_at(report, "steps"));
    size_t shown = count < allowance->steps ? count : allowance->steps;
    const json_t **steps = count > 1 && shown > 0 ? calloc(count, sizeof(json_t *)) : NULL;

    if (!steps)
        return;
    for (size_t i = 0; i < count; i++)
        steps[i] = json_array_get(value_at(report, "steps"), i);
    qsort(steps, count, sizeof(json_t *), order_by_cpu);
    qsort(steps, shown, sizeof(json_t *), order_by_start);
    page_gap(page);
    table_heading(&table);
    for (size_t i = 0; i < shown; i++)
        table_row(&table, steps[i],
                  GIVEN_CELLS(text_at(run_at(report, steps[i], "run"), "program")));
    print_other_steps(page, steps + shown, count - shown);
    free(steps);
}

void print_findings(struct page *page, const json_t *findings, const json_t *report,
                    const struct allowance *allowance)
{
    size_t count = json_array_size(findings);

    if (count == 0)
        return;
    page_gap(page);
    page_line(page, "What to do first");
    for (size_t i = 0; i < count && i < allowance->findings; i++) {
        const json_t *finding = json_array_get(findings, i);
        const json_t *run = run_at(report, finding, "run");
        struct phrase text = {""};

        if (run)
            text = phrase("Run %lld, %s: ", count_at(finding, "run"),
                          phrase_cut(text_at(run, "program"), 30).text);
        phrase_add(&text, "%s", text_at(finding, "text"));
        page_paragraph(page, phrase("%2zu.", i + 1).text, FINDING_INDENT, text.text);
    }
    if (count > allowance->findings)
        page_line(page, "    `siteprof report --all` has %zu more.", count - allowance->findings);
}

static struct phrase program_cell(const json_t *run)
{
    const char *program = text_at(run, "program");

    if (text_at_is(run, "kind", "tasks"))
        return phrase("%s (%lld x)", phrase_cut(program, 11).text,
                      count_at(value_at(run, "tasks"), "count"));
    if (text_at_is(run, "kind", "spawned"))
        return phrase("%s (spawned)", program);
    return phrase("%s%s", program, flag_at(run, "forked") ? " (forked)" : "");
}

static struct phrase ranks_cell(const json_t *run)
{
    if (text_at_is(run, "kind", "tasks"))
        return phrase("%lld", count_at(value_at(run, "tasks"), "ranks_each"));
    return phrase("%lld", count_at(run, "ranks"));
}

static struct phrase mpi_cell(const json_t *run)
{
    if (!flag_at(run, "uses_mpi"))
        return phrase("%s", "");
    return phrase_figure(figure_at(value_at(run, "shares"), "mpi_pct"), 0, "%");
}

static struct phrase balance_cell(const json_t *run)
{
    if (!has_parallel_ranks(run))
        return phrase("%s", "");
    return phrase_figure(figure_at(value_at(run, "efficiency"), "load_balance_pct"), 0, "%");
}

static const struct column run_columns[] = {
    {"Run", .kind = CELL_FIGURE, .width = 4},
    {"Program", .kind = CELL_TEXT, .width = 20, .indent = 1, .format = program_cell},
    {"Ranks", .kind = CELL_FIGURE, .width = 6, .format = ranks_cell},
    {"Elapsed", "elapsed_s", CELL_SECONDS, .width = 7},
    {"Core-s", "cpu_s", CELL_SECONDS, .width = 8},
    {"MPI", .kind = CELL_FIGURE, .width = 4, .format = mpi_cell},
    {"Balance", .kind = CELL_FIGURE, .width = 7, .format = balance_cell},
    {"Ending", .kind = CELL_TEXT, .indent = 1, .format = ending_cell},
    {0},
};

void print_run_list(struct page *page, const json_t *report, const struct allowance *allowance)
{
    const struct table table = {page, .columns = run_columns};
    double rest_cpu_s = fmax(0, figure_at(value_at(report, "runs_omitted"), "cpu_s"));
    long long rest = count_runs(report);
    const json_t *run;
    size_t i;

    page_gap(page);
    table_heading(&table);
    json_array_foreach(value_at(report, "runs"), i, run) {
        if (i < allowance->listed_runs) {
            table_row(&table, run, GIVEN_CELLS(phrase("%zu", i + 1).text));
            rest--;
        } else {
            rest_cpu_s += figure_at(run, "cpu_s");
        }
    }
    if (rest > 0)
        page_line(page, "      and %s, which used %s core-seconds",
                  phrase_count(rest, "smaller run").text, phrase_amount(rest_cpu_s).text);
}
