#include "cli/job/array_text.h"

#include "analysis/report/table.h"
#include "common/site/answer.h"

#define TASKS_SHOWN 10

static void print_field(struct page *page, const char *label, const char *text)
{
    page_paragraph(page, label, PAGE_LABEL_COLUMNS, text);
}

static void print_opening(struct page *page, const json_t *array)
{
    struct phrase tasks = phrase("%lld profiled:", answer_count(array, "tasks"));
    const json_t *state;
    size_t i;

    page_rule(page, '=', phrase("siteprof: array %lld", answer_count(array, "id")).text);
    print_field(page, "Array",
                phrase("%s, of %s", answer_text(array, "name"), answer_text(array, "user")).text);
    if (*answer_text(array, "program"))
        print_field(page, "Program", answer_text(array, "program"));
    json_array_foreach(answer_value(array, "states"), i, state)
        phrase_add(&tasks, "%s %lld %s", i ? "," : "", answer_count(state, "tasks"),
                   answer_text(state, "state"));
    if (answer_count(array, "tasks_behind") > 0)
        phrase_add(&tasks, ". The latest profiles of %lld are not in these figures",
                   answer_count(array, "tasks_behind"));
    print_field(page, "Tasks", tasks.text);
    print_field(page, "CPU time", phrase_duration(answer_figure(array, "cpu_s")).text);
}

static void print_spread(const struct table *table, const char *name, const json_t *spread,
                         struct phrase (*format)(double))
{
    if (spread)
        table_row(table, spread,
                  GIVEN_CELLS(name, format(answer_figure(spread, "min")).text,
                              format(answer_figure(spread, "median")).text,
                              format(answer_figure(spread, "max")).text));
}

static void print_spreads(struct page *page, const json_t *array)
{
    static const struct column columns[] = {
        {"", .kind = CELL_LABEL, .width = 13},
        {"Least", .kind = CELL_FIGURE, .width = 12},
        {"Median", .kind = CELL_FIGURE, .width = 12},
        {"Most", .kind = CELL_FIGURE, .width = 12},
        {"In task", "max_task", CELL_COUNT, .width = 8},
        {0},
    };
    const struct table table = {page, columns, .is_answer = true};
    const json_t *basis = answer_value(array, "basis");
    const json_t *spread = answer_value(array, "spread");
    long long tasks = answer_count(basis, "tasks");

    page_gap(page);
    if (answer_flag(basis, "completed"))
        page_line(page, "Across the %s:", phrase_count(tasks, "completed task").text);
    else
        page_line(page,
                  "No task has completed. Across the %s so far:", phrase_count(tasks, "task").text);
    table_heading(&table);
    print_spread(&table, "Elapsed", answer_value(spread, "elapsed_s"), phrase_duration);
    print_spread(&table, "CPU time", answer_value(spread, "cpu_s"), phrase_duration);
    print_spread(&table, "Peak memory", answer_value(spread, "peak_rss_kib"), phrase_memory);
}

/* `total` may be more than the rows. */
static void print_rows(struct page *page, const char *title, const struct column *columns,
                       const json_t *rows, long long total)
{
    if (json_array_size(rows) == 0)
        return;
    page_gap(page);
    page_line(page, "%s", title);
    table_print(&(struct table){page, columns, .is_answer = true}, rows, TASKS_SHOWN);
    if (total > TASKS_SHOWN)
        page_line(page, "... and %lld more.", total - TASKS_SHOWN);
}

static void print_functions(struct page *page, const json_t *array)
{
    static const struct column columns[] = {
        {"Share", "share_pct", CELL_PERCENT, .width = 6},
        {"Least s", "self_s.min", CELL_SECONDS, .width = 8},
        {"Median s", "self_s.median", CELL_SECONDS, .width = 8},
        {"Most s", "self_s.max", CELL_SECONDS, .width = 8},
        {"In task", "self_s.max_task", CELL_COUNT, .width = 8},
        {"Function", "name", CELL_FUNCTION, .indent = 1},
        {0},
    };

    print_rows(page, "Their self time, by function:", columns, answer_value(array, "functions"), 0);
}

static void print_outliers(struct page *page, const json_t *array)
{
    static const struct column columns[] = {
        {"Task", "task", CELL_COUNT, .width = 6},
        {"Elapsed", "elapsed_s", CELL_DURATION, .width = 12},
        {"Change%", "change_pct", CELL_CHANGE, .width = 8},
        {"State", "state", CELL_TEXT, .width = 9, .indent = 1},
        {"Node", "node", CELL_TEXT, .width = 12, .blank = true},
        {"Mostly in", "function", CELL_FUNCTION, .blank = true},
        {0},
    };
    double count = answer_figure(array, "outlier_count");

    if (count > 0) {
        print_rows(page, "Outliers, against the median task:", columns,
                   answer_value(array, "outliers"), (long long)count);
        return;
    }
    page_gap(page);
    page_line(page, "%s",
              count == 0 ? "No task's elapsed time stands out from the others'."
                         : "Too few tasks have completed to tell outliers.");
}

static void print_failed(struct page *page, const json_t *array)
{
    static const struct column columns[] = {
        {"Task", "task", CELL_COUNT, .width = 6},
        {"Elapsed", "elapsed_s", CELL_DURATION, .width = 12},
        {"State", "state", CELL_TEXT, .width = 13, .indent = 1},
        {"Ending", "ending", CELL_TEXT, .blank = true},
        {0},
    };
    long long count = 0;
    const json_t *state;
    size_t i;

    json_array_foreach(answer_value(array, "states"), i, state) {
        if (!answer_text_is(state, "state", "COMPLETED")
            && !answer_text_is(state, "state", "RUNNING"))
            count += answer_count(state, "tasks");
    }
    print_rows(page, "Tasks that did not complete:", columns, answer_value(array, "failed"), count);
}

void array_print(const json_t *array, FILE *out)
{
    struct page page = {.out = out};

    print_opening(&page, array);
    print_spreads(&page, array);
    print_functions(&page, array);
    print_outliers(&page, array);
    print_failed(&page, array);
    page_gap(&page);
    page_line(&page, "Tasks that have sent no profile yet are not counted.");
    page_line(&page, "`siteprof report %lld_TASK` shows one task.", answer_count(array, "id"));
}
