/* One run as text: its header, verdict, advice, tables and quality. */
#include "common/report/sections.h"

#define VERDICT_MIN_SAMPLES 20
#define CORE_WAIT_MIN_SHARE 0.05
#define FINDING_INDENT 4
#define HOUR_S 3600

struct phrase run_ending(const json_t *run)
{
    const json_t *ending = json_object_get(run, "ending");
    struct phrase text = phrase("%s", text_at(ending, "text"));
    bool failed = count_at(ending, "code") != 0 || text_at_is(ending, "kind", "out_of_memory");

    if (failed && count_at(run, "ranks") > 1)
        phrase_add(&text, " (%s %lld)", rank_noun(run), count_at(run, "ending_rank"));
    return text;
}

static void print_layout(struct page *page, const json_t *run)
{
    struct phrase layout = phrase(
        "%s, %s x %s", phrase_count(count_at(run, "nodes"), "node").text,
        phrase_count(count_at(run, "ranks"), flag_at(run, "forked") ? "forked worker" : "rank")
            .text,
        phrase_count(count_at(run, "threads"), "thread").text);

    page_field(page, "Layout", layout.text, text_at(run, "mpi"));
}

static void print_time(struct page *page, const json_t *run)
{
    double used = figure_at(run, "cpu_s");
    double allocated = figure_at(run, "allocated_core_s");
    double unit_s = fmax(used, allocated) >= 10 * HOUR_S ? HOUR_S : 1;
    const char *unit = unit_s > 1 ? "core-hours" : "core-seconds";
    struct phrase allowed = phrase_amount(allocated / unit_s);
    struct phrase time = phrase("%s elapsed; %s", phrase_duration(figure_at(run, "elapsed_s")).text,
                                phrase_amount(used / unit_s).text);

    if (isnan(allocated))
        phrase_add(&time, " %s used", unit);
    else if (used <= allocated)
        phrase_add(&time, " of %s allocated %s used", allowed.text, unit);
    else
        phrase_add(&time, " %s used, %s allocated", unit, allowed.text);
    page_paragraph(page, "Time", PAGE_LABEL_COLUMNS, time.text);
}

static void print_memory(struct page *page, const json_t *run)
{
    const json_t *peak = json_object_get(run, "peak_rss_kib");
    struct phrase memory = phrase("peak %s", phrase_memory(figure_at(peak, "max")).text);

    if (isnan(figure_at(peak, "max")))
        memory = phrase("not available");
    else if (count_at(run, "ranks") > 1)
        phrase_add(&memory, " (%s %lld), least %s (%s %lld)", rank_noun(run),
                   count_at(peak, "max_rank"), phrase_memory(figure_at(peak, "min")).text,
                   rank_noun(run), count_at(peak, "min_rank"));
    page_field(page, "Memory", memory.text, "");
}

static struct phrase percent_at(const json_t *object, const char *key)
{
    return phrase_figure(figure_at(object, key), 0, "%");
}

static void print_verdict(struct page *page, const json_t *run)
{
    const json_t *shares = json_object_get(run, "shares");
    const json_t *efficiency = json_object_get(run, "efficiency");
    const json_t *quality = json_object_get(run, "quality");
    bool parallel = count_at(run, "ranks_reported") > 1 && !flag_at(run, "forked");
    struct phrase verdict =
        phrase("%s compute, %s MPI, %s I/O", percent_at(shares, "compute_pct").text,
               percent_at(shares, "mpi_pct").text, percent_at(shares, "io_pct").text);

    if (figure_at(quality, "samples") + figure_at(quality, "blocked_samples")
        < VERDICT_MIN_SAMPLES) {
        page_field(page, "Verdict", "Too few samples to judge.", "");
        return;
    }
    if (figure_at(shares, "idle_pct") >= 1)
        phrase_add(&verdict, ", %s blocked", percent_at(shares, "idle_pct").text);
    if (parallel)
        phrase_add(&verdict, ". Load balance %s", percent_at(efficiency, "load_balance_pct").text);
    page_paragraph(page, "Verdict", PAGE_LABEL_COLUMNS, phrase("%s.", verdict.text).text);
    if (parallel && flag_at(run, "uses_mpi"))
        page_line(page, "%*sCommunication efficiency %s, parallel efficiency %s.",
                  PAGE_LABEL_COLUMNS, "", percent_at(efficiency, "communication_pct").text,
                  percent_at(efficiency, "parallel_pct").text);
    if (figure_at(run, "core_wait_s") > CORE_WAIT_MIN_SHARE * figure_at(run, "time_s"))
        page_line(page, "%*sBeyond that, %s waited %s for a free core.", PAGE_LABEL_COLUMNS, "",
                  count_at(run, "ranks") > 1 ? phrase("the average %s", rank_noun(run)).text : "it",
                  phrase_duration(figure_at(run, "core_wait_s")).text);
}

static void print_findings(struct page *page, const json_t *run, const struct allowance *allowance)
{
    const json_t *findings = json_object_get(run, "findings");

    if (json_array_size(findings) == 0)
        return;
    page_gap(page);
    page_line(page, "What to do first");
    for (size_t i = 0; i < json_array_size(findings) && i < allowance->findings; i++)
        page_paragraph(page, phrase("%2zu.", i + 1).text, FINDING_INDENT,
                       text_at(json_array_get(findings, i), "text"));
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
    const json_t *quality = json_object_get(run, "quality");
    struct phrase text = phrase("%lld of %s; %s", count_at(run, "ranks_reported"),
                                phrase_count(count_at(run, "ranks"), rank_noun(run)).text,
                                phrase_count(count_at(quality, "samples"), "sample").text);

    if (!isnan(figure_at(quality, "rate_hz")))
        phrase_add(&text, " at %.0f Hz", figure_at(quality, "rate_hz"));
    if (!isnan(figure_at(quality, "share_error_pct")))
        phrase_add(&text, "; shares +/-%.*f points", figure_at(quality, "share_error_pct") < 2,
                   fmax(0.1, figure_at(quality, "share_error_pct")));
    page_gap(page);
    page_paragraph(page, "Quality", PAGE_LABEL_COLUMNS, phrase("%s.", text.text).text);
    if (count_at(run, "ranks_reported") > 1 && !isnan(figure_at(run, "noise_pct")))
        page_line(page, "%*sNoise alone shows %s imbalance overall; ~ marks rows within theirs.",
                  PAGE_LABEL_COLUMNS, "", percent_at(run, "noise_pct").text);
    page_paragraph(page, "", PAGE_LABEL_COLUMNS, sampling_losses(quality).text);
}

void print_run(struct page *page, const json_t *run, const char *ending,
               const struct allowance *allowance)
{
    page_field(page, "Program", text_at(run, *text_at(run, "command") ? "command" : "program"),
               ending);
    print_layout(page, run);
    print_time(page, run);
    print_memory(page, run);
    print_verdict(page, run);
    print_findings(page, run, allowance);
    print_functions(page, run, allowance);
    print_other_threads(page, run, allowance);
    print_ranks(page, run, allowance);
    print_quality(page, run);
}
