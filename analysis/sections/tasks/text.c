/* The spread of a farm's tasks, its tail and its stragglers, as text. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/tasks/tasks.h"

#define TAIL_MIN_SHARE 0.02 /* of the run's CPU time */

/* A task may take a few milliseconds. */
static struct phrase duration_at(const json_t *object, const char *key)
{
    double seconds = figure_at(object, key);

    return seconds < 0.1 ? phrase("%.0f ms", 1000 * seconds) : phrase_duration(seconds);
}

static void print_spread(struct page *page, const json_t *run)
{
    const json_t *tasks = value_at(run, "tasks");
    struct phrase text;

    if (!text_at_is(run, "kind", "tasks"))
        return;
    text = phrase("%s each (median), from %s to %s", duration_at(tasks, "median_s").text,
                  duration_at(tasks, "shortest_s").text, duration_at(tasks, "longest_s").text);
    if (count_at(tasks, "failed_count") > 0)
        phrase_add(&text, "; %lld failed", count_at(tasks, "failed_count"));
    if (figure_at(tasks, "tail_idle_core_s") > TAIL_MIN_SHARE * figure_at(run, "cpu_s"))
        phrase_add(&text, ". After the last one started, %s core-seconds stayed idle",
                   phrase_amount(figure_at(tasks, "tail_idle_core_s")).text);
    page_paragraph(page, "Tasks", PAGE_LABEL_COLUMNS, phrase("%s.", text.text).text);
}

static const struct column straggler_columns[] = {
    {"Elapsed", "elapsed_s", CELL_SECONDS, .width = 7},
    {"Node", "node", CELL_TEXT, .width = 12, .indent = 1},
    {"Straggler: over twice the median", "command", CELL_TEXT, .indent = 1},
    {0},
};

static void print_stragglers(struct page *page, const json_t *run, size_t most)
{
    const json_t *tasks = value_at(run, "tasks");
    size_t shown = json_array_size(value_at(tasks, "stragglers"));

    shown = shown < most ? shown : most;
    table_print(&(struct table){page, .columns = straggler_columns}, value_at(tasks, "stragglers"),
                shown);
    if (count_at(tasks, "straggler_count") > (long long)shown)
        page_line(page, "         (and %lld more)",
                  count_at(tasks, "straggler_count") - (long long)shown);
}

static void print_summary(struct page *page, const json_t *run, const struct allowance *allowance)
{
    if (count_at(value_at(run, "tasks"), "straggler_count") == 0 || allowance->lines == 0
        || !text_at_is(run, "kind", "tasks"))
        return;
    page_gap(page);
    print_stragglers(page, run, allowance->lines);
}

static void print_table(struct page *page, const json_t *run, const struct report_options *options)
{
    (void)options;
    if (count_at(value_at(run, "tasks"), "straggler_count") > 0)
        print_stragglers(page, run, SIZE_MAX);
    else
        page_line(page, "None took over twice as long as the median.");
}

static const struct report_table tables[] = {
    {
        .flag = "tasks",
        .help = "the tasks or workers that took longest",
        .position = 85,
        .key = "tasks",
        .lack = "This run is one launch, and has no tasks.",
        .print = print_table,
    },
    {0},
};

const struct section_text tasks_text = {
    .print_head = print_spread,
    .print_summary = print_summary,
    .tables = tables,
};
