/* One run as text: its header, verdict, advice, tables and quality. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/gpus/gpus.h"

#define BLOCKED_MIN_PCT 5
#define CORE_WAIT_MIN_SHARE 0.05
#define HOUR_S 3600
#define LEAST_WORK "verdict needs at least a second of work."

struct phrase run_ending(const json_t *run)
{
    const json_t *ending = value_at(run, "ending");
    struct phrase text = phrase("%s", text_at(ending, "text"));
    bool failed = count_at(ending, "code") != 0 || text_at_is(ending, "kind", "out_of_memory");

    if (was_dismissed(run))
        return phrase("told to end, by %s", text.text);
    if (failed && count_at(run, "ranks") > 1)
        phrase_add(&text, " (%s %lld)", rank_noun(run), count_at(run, "ending_rank"));
    return text;
}

static struct phrase describe_rows(const json_t *run)
{
    const json_t *tasks = value_at(run, "tasks");
    struct phrase text;

    if (text_at_is(run, "kind", "spawned"))
        return phrase_count(count_at(run, "ranks"), "spawned worker");
    if (!text_at_is(run, "kind", "tasks"))
        return phrase_count(count_at(run, "ranks"),
                            flag_at(run, "forked") ? "forked worker" : "rank");
    text = phrase_count(count_at(tasks, "count"), "task");
    if (count_at(tasks, "ranks_each") > 1)
        phrase_add(&text, " x %lld ranks", count_at(tasks, "ranks_each"));
    return text;
}

static void print_layout(struct page *page, const json_t *run)
{
    struct phrase layout =
        phrase("%s, %s x %s", phrase_count(count_at(run, "nodes"), "node").text,
               describe_rows(run).text, phrase_count(count_at(run, "threads"), "thread").text);

    if (text_at_is(run, "kind", "tasks"))
        phrase_add(&layout, ", %lld at a time", count_at(value_at(run, "tasks"), "at_once"));
    page_field(page, "Layout", layout.text, text_at(run, "mpi"));
}

struct phrase describe_core_time(const json_t *run_or_job)
{
    double used = figure_at(run_or_job, "cpu_s");
    double allocated = figure_at(run_or_job, "allocated_core_s");
    double unit_s = fmax(used, allocated) >= 10 * HOUR_S ? HOUR_S : 1;
    const char *unit = unit_s > 1 ? "core-hours" : "core-seconds";
    struct phrase allowed = phrase_amount(allocated / unit_s);
    struct phrase text = phrase_amount(used / unit_s);

    if (isnan(allocated))
        phrase_add(&text, " %s used", unit);
    else if (used <= allocated)
        phrase_add(&text, " of %s allocated %s used", allowed.text, unit);
    else
        phrase_add(&text, " %s used, %s allocated", unit, allowed.text);
    return text;
}

static void print_time(struct page *page, const json_t *run)
{
    page_paragraph(page, "Time", PAGE_LABEL_COLUMNS,
                   phrase("%s elapsed; %s", phrase_duration(figure_at(run, "elapsed_s")).text,
                          describe_core_time(run).text)
                       .text);
}

static void print_memory(struct page *page, const json_t *run)
{
    const json_t *peak = value_at(run, "peak_rss_kib");
    struct phrase memory = phrase("peak %s", phrase_memory(figure_at(peak, "max")).text);

    if (isnan(figure_at(peak, "max")))
        memory = phrase("not available");
    else if (count_at(run, "ranks") > 1)
        phrase_add(&memory, " (%s %lld), least %s (%s %lld)", rank_noun(run),
                   count_at(peak, "max_rank"), phrase_memory(figure_at(peak, "min")).text,
                   rank_noun(run), count_at(peak, "min_rank"));
    page_field(page, "Memory", memory.text, "");
}

static const char *verdict_word(const json_t *run)
{
    static const char *const words[][2] = {
        {"compute", "Compute-bound: "},
        {"mpi", "MPI-bound: "},
        {"io", "I/O-bound: "},
        {"idle", "Mostly blocked: "},
        {"gpu", "GPU-bound. The host: "},
        {"host", "The GPU waits for the host: "},
    };

    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (text_at_is(run, "verdict", words[i][0]))
            return words[i][1];
    }
    return "";
}

static void print_not_judged(struct page *page, const json_t *run)
{
    struct phrase text = {""};
    const json_t *reason;
    size_t i;

    json_array_foreach(value_at(run, "not_judged"), i, reason)
        phrase_add(&text, "%s%s", i == 0 ? "Cannot tell whether it is efficient: " : "; ",
                   text_at(reason, "text"));
    if (*text.text && json_array_size(value_at(run, "findings")) == 0)
        page_paragraph(page, "", PAGE_LABEL_COLUMNS, phrase("%s.", text.text).text);
}

/* Whose time the shares are, where that is not plain; else "". */
static const char *whose_shares(const json_t *run)
{
    const json_t *shares = value_at(run, "shares");

    if (flag_at(run, "dispatcher"))
        return " It only starts other programs and waits for them.";
    if (figure_at(run, "delegated_s") > 0)
        return " Where the main thread waits for its worker threads, their time stands in its "
               "place.";
    if (!*text_at(run, "verdict") && !*text_at(run, "gpu_library")
        && figure_at(run, "other_threads_cpu_s") > 0
        && figure_at(shares, "idle_pct") > figure_at(shares, "compute_pct"))
        return " That is the main thread's time, and others may work while it waits.";
    return "";
}

static void print_verdict_remarks(struct page *page, const json_t *run)
{
    if (flag_at(run, "healthy"))
        page_field(page, "", "This run looks healthy: no check found anything to change.", "");
    print_not_judged(page, run);
    gpus_print_run(page, run);
}

static void print_verdict(struct page *page, const json_t *run)
{
    const json_t *shares = value_at(run, "shares");
    struct phrase verdict = phrase(
        "%s%s compute, %s MPI, %s I/O", verdict_word(run), percent_at(shares, "compute_pct").text,
        percent_at(shares, "mpi_pct").text, percent_at(shares, "io_pct").text);

    if (figure_at(shares, "idle_pct") >= BLOCKED_MIN_PCT)
        phrase_add(&verdict, ", %s blocked", percent_at(shares, "idle_pct").text);
    if (has_parallel_ranks(run))
        phrase_add(&verdict, ". Load balance %s",
                   percent_at(value_at(run, "efficiency"), "load_balance_pct").text);
    phrase_add(&verdict, ".%s", whose_shares(run));
    if (text_at_is(run, "verdict", "too_short"))
        verdict = phrase("Too short to judge: a " LEAST_WORK);
    page_paragraph(page, "Verdict", PAGE_LABEL_COLUMNS, verdict.text);
    print_verdict_remarks(page, run);
}

static void print_efficiency(struct page *page, const json_t *run)
{
    const json_t *efficiency = value_at(run, "efficiency");

    if (has_parallel_ranks(run) && flag_at(run, "uses_mpi")
        && !text_at_is(run, "verdict", "too_short"))
        page_field(page, "MPI",
                   phrase("Communication efficiency %s, parallel efficiency %s.",
                          percent_at(efficiency, "communication_pct").text,
                          percent_at(efficiency, "parallel_pct").text)
                       .text,
                   "");
}

static void print_core_wait(struct page *page, const json_t *run)
{
    double wait_s = figure_at(run, "core_wait_s");
    struct phrase text = phrase("Besides the times above, ");

    if (!(wait_s > CORE_WAIT_MIN_SHARE * figure_at(run, "time_s")))
        return;
    if (text_at_is(run, "kind", "tasks"))
        phrase_add(&text, "the tasks waited %s for a core in all.",
                   phrase_duration(wait_s * figure_at(run, "ranks_reported")).text);
    else if (count_at(run, "ranks") > 1)
        phrase_add(&text, "the average %s waited %s for a core.", rank_noun(run),
                   phrase_duration(wait_s).text);
    else
        phrase_add(&text, "it waited %s for a core.", phrase_duration(wait_s).text);
    page_paragraph(page, "Core wait", PAGE_LABEL_COLUMNS, text.text);
}

static struct phrase sampling_losses(const json_t *quality)
{
    struct phrase losses = {""};

    if (count_at(quality, "samples_dropped") > 0)
        phrase_add(&losses, " %s dropped.",
                   phrase_count(count_at(quality, "samples_dropped"), "sample").text);
    if (count_at(quality, "stacks_cut") > 0)
        phrase_add(&losses, " %s cut short.",
                   phrase_count(count_at(quality, "stacks_cut"), "stack").text);
    if (count_at(quality, "threads_not_sampled") > 0)
        phrase_add(&losses, " %s not sampled.",
                   phrase_count(count_at(quality, "threads_not_sampled"), "thread").text);
    if (count_at(quality, "lowest_rate_hz") < count_at(quality, "asked_rate_hz"))
        phrase_add(&losses, " The rate was lowered from %lld to %lld Hz to keep the overhead down.",
                   count_at(quality, "asked_rate_hz"), count_at(quality, "lowest_rate_hz"));
    return losses;
}

static void print_quality(struct page *page, const json_t *run)
{
    const json_t *quality = value_at(run, "quality");
    struct phrase text = phrase("%lld of %s; %s", count_at(run, "ranks_reported"),
                                phrase_count(count_at(run, "ranks"), rank_noun(run)).text,
                                phrase_count(count_at(quality, "samples"), "sample").text);

    if (text_at_is(run, "kind", "tasks"))
        text = phrase_count(count_at(quality, "samples"), "sample");
    if (!isnan(figure_at(quality, "rate_hz")))
        phrase_add(&text, " at %.0f Hz", figure_at(quality, "rate_hz"));
    if (!isnan(figure_at(quality, "share_error_pct")))
        phrase_add(&text, "; shares +/-%.*f points", figure_at(quality, "share_error_pct") < 2,
                   fmax(0.1, figure_at(quality, "share_error_pct")));
    page_paragraph(page, "Quality", PAGE_LABEL_COLUMNS, phrase("%s.", text.text).text);
    if (count_at(run, "ranks_reported") > 1 && !text_at_is(run, "kind", "tasks")
        && !isnan(figure_at(run, "noise_pct"))) {
        page_line(page, "%*sSampling noise alone could show an overall imbalance of %s.",
                  PAGE_LABEL_COLUMNS, "", percent_at(run, "noise_pct").text);
        page_field(page, "", "~ marks an imbalance that sampling noise alone could explain.", "");
    }
    page_paragraph(page, "", PAGE_LABEL_COLUMNS, sampling_losses(quality).text);
}

static void print_history(struct page *page, const json_t *history)
{
    struct phrase runs =
        phrase(flag_at(history, "before_regression")
                   ? "its %lld runs before an open regression (typically %s)"
                   : "its previous %lld runs (typically %s)",
               count_at(history, "runs"), phrase_duration(figure_at(history, "typical_s")).text);
    struct phrase text = phrase("In line with %s.", runs.text);

    if (!json_is_object(history))
        return;
    if (!text_at_is(history, "verdict", "usual"))
        text = phrase("%.0f%% %s than %s.", fabs(figure_at(history, "change_pct")),
                      text_at(history, "verdict"), runs.text);
    if (*text_at(history, "function"))
        phrase_add(&text, " %s went from %s to %s.",
                   phrase_function(text_at(history, "function"), 36).text,
                   phrase_duration(figure_at(history, "function_before_s")).text,
                   phrase_duration(figure_at(history, "function_s")).text);
    page_paragraph(page, "History", PAGE_LABEL_COLUMNS, text.text);
}

void print_run_head(struct page *page, const json_t *run, const char *ending)
{
    page_field(page, "Program", text_at(run, *text_at(run, "command") ? "command" : "program"),
               ending);
    print_layout(page, run);
    print_time(page, run);
    print_history(page, value_at(run, "history"));
    print_memory(page, run);
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        if (section_text_at(id)->print_head)
            section_text_at(id)->print_head(page, run);
    }
    print_verdict(page, run);
}

static void print_summaries(struct page *page, const json_t *run, const struct allowance *allowance)
{
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        if (section_text_at(id)->print_summary)
            section_text_at(id)->print_summary(page, run, allowance);
    }
}

static void print_notes(struct page *page, const json_t *run, const struct allowance *allowance)
{
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        const struct section_text *text = section_text_at(id);

        if (text->print_notes)
            text->print_notes(page, run);
        if (text->print_resources && allowance->lines > 0)
            text->print_resources(page, run);
    }
}

void print_run_body(struct page *page, const json_t *run, const struct allowance *allowance)
{
    print_functions(page, run, allowance);
    print_other_threads(page, run, allowance);
    if (allowance->lines != SIZE_MAX)
        print_summaries(page, run, allowance);
    print_ranks(page, run, allowance);
    if (allowance->lines == SIZE_MAX)
        print_tables(page, run, &(struct report_options){.all = true});
    page_gap(page);
    print_efficiency(page, run);
    print_core_wait(page, run);
    print_notes(page, run, allowance);
    print_quality(page, run);
}

void print_run_caveats(struct page *page, const json_t *run)
{
    page_paragraph(page, "Verdict", PAGE_LABEL_COLUMNS,
                   text_at_is(run, "verdict", "too_short") ? "A " LEAST_WORK : whose_shares(run));
    print_verdict_remarks(page, run);
    print_history(page, value_at(run, "history"));
    print_core_wait(page, run);
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        const struct section_text *text = section_text_at(id);

        if (text->print_head)
            text->print_head(page, run);
        if (text->print_notes)
            text->print_notes(page, run);
    }
    page_paragraph(page, "Quality", PAGE_LABEL_COLUMNS,
                   sampling_losses(value_at(run, "quality")).text);
}

void print_run_routine(struct page *page, const json_t *run)
{
    print_efficiency(page, run);
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        if (section_text_at(id)->print_resources)
            section_text_at(id)->print_resources(page, run);
    }
}
