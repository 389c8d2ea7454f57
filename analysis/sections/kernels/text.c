/* The kernels as text. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/gpus/gpus.h"
#include "analysis/sections/kernels/kernels.h"

#define NAME_COLUMNS 40
#define WHOLE_NAME_COLUMNS 240

static struct phrase name_cell(const json_t *row)
{
    const json_t *caller = json_array_get(value_at(row, "callers"), 0);
    struct phrase name = phrase_function(text_at(row, "name"), NAME_COLUMNS - (caller ? 16 : 0));

    if (caller)
        phrase_add(
            &name, " < %s",
            phrase_function(text_at(caller, "function"), NAME_COLUMNS - 3 - text_columns(name.text))
                .text);
    return name;
}

/* Those of a library or a template often differ only at their ends. */
static struct phrase whole_name_cell(const json_t *row)
{
    const json_t *caller = json_array_get(value_at(row, "callers"), 0);
    struct phrase name = phrase_cut(text_at(row, "name"), WHOLE_NAME_COLUMNS);

    if (caller)
        phrase_add(&name, " < %s", phrase_function(text_at(caller, "function"), NAME_COLUMNS).text);
    return name;
}

static void print_rows(struct page *page, const json_t *kernels, size_t most)
{
    bool is_whole = most == SIZE_MAX;
    const struct column columns[] = {
        {"GPU%", "share_pct", CELL_PERCENT, .width = 7},
        {"Mean", "time_s.mean", CELL_SECONDS, .width = 6},
        {"Max", "time_s.max", CELL_SECONDS, .width = 6},
        {"Calls", .kind = CELL_FIGURE, .width = 7, .format = mean_calls_cell},
        {"Bytes", "bytes", CELL_BYTES, .width = 8, .blank = true},
        {"Kernel < its main caller", .kind = CELL_TEXT, .indent = 1,
         .width = is_whole ? LIMIT_TEXT_BYTES : 0,
         .format = is_whole ? whole_name_cell : name_cell},
        {0},
    };
    const json_t *rows = value_at(kernels, "rows");
    size_t count = json_array_size(rows) < most ? json_array_size(rows) : most;
    long long hidden =
        (long long)(json_array_size(rows) - count) + count_at(kernels, "rows_omitted");

    table_print(&(struct table){page, .columns = columns, .is_wide = is_whole}, rows, count);
    if (hidden > 0)
        page_line(page, is_whole ? "  %s not listed." : "  %s in `siteprof report --kernels`.",
                  phrase_count(hidden, "more row").text);
}

static void print_summary(struct page *page, const json_t *run, const struct allowance *allowance)
{
    if (json_array_size(value_at(value_at(run, "kernels"), "rows")) == 0)
        return;
    page_gap(page);
    print_rows(page, value_at(run, "kernels"), (allowance->functions + 1) / 2);
}

static void add_sums(struct phrase *text, const json_t *run, const json_t *kernels)
{
    phrase_add(text, " %s in kernels", phrase_duration(figure_at(kernels, "kernel_s")).text);
    if (figure_at(kernels, "nccl_s") > 0)
        phrase_add(text, ", %s in NCCL's", phrase_duration(figure_at(kernels, "nccl_s")).text);
    phrase_add(text, " and %s in copies", phrase_duration(figure_at(kernels, "copy_s")).text);
    if (count_at(kernels, "ranks") < count_at(run, "ranks_reported"))
        phrase_add(text, ", the mean of %s with CUDA",
                   phrase_count(count_at(kernels, "ranks"), rank_noun(run)).text);
    else if (count_at(kernels, "ranks") > 1)
        phrase_add(text, ", a %s's mean", rank_noun(run));
    phrase_add(text, ".");
}

static void print_sums(struct page *page, const json_t *run, bool with_caution)
{
    const json_t *kernels = value_at(run, "kernels");
    struct phrase text = {""};

    if (!json_is_object(kernels))
        return;
    if (count_at(kernels, "ranks") > 0)
        add_sums(&text, run, kernels);
    else
        phrase_add(&text, " Not timed.");
    if (*text_at(kernels, "problem"))
        phrase_add(&text, " %s", text_at(kernels, "problem"));
    if (count_at(kernels, "records_dropped") > 0)
        phrase_add(&text, " Dropped: %s.",
                   phrase_count(count_at(kernels, "records_dropped"), "record").text);
    if (count_at(kernels, "launches_unreported") > 0)
        phrase_add(&text, " No record of %s.",
                   phrase_count(count_at(kernels, "launches_unreported"), "launch").text);
    if (count_at(kernels, "ranks") > 0 && with_caution)
        phrase_add(&text, " %s", GPUS_CAUTION);
    page_paragraph(page, "Kernels", PAGE_LABEL_COLUMNS, text.text + 1);
}

/* The line of the job's GPUs has the caution, if there is one. */
static void print_notes(struct page *page, const json_t *run)
{
    print_sums(page, run, !json_is_object(value_at(run, "gpus")));
}

static void print_table(struct page *page, const json_t *run, const struct report_options *options)
{
    if (json_array_size(value_at(value_at(run, "kernels"), "rows")) > 0)
        print_rows(page, value_at(run, "kernels"), SIZE_MAX);
    if (!options->all)
        print_sums(page, run, true);
}

static const struct report_table tables[] = {
    {
        .flag = "kernels",
        .help = "the GPU's kernels and copies, in mode gpu",
        .position = 66,
        .key = "kernels",
        .lack = "No kernel was timed: that takes --profile=gpu.",
        .print = print_table,
    },
    {0},
};

const struct section_text kernels_text = {
    .print_summary = print_summary,
    .print_notes = print_notes,
    .tables = tables,
};
