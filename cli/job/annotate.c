/* `siteprof annotate`: a run's hot lines, beside their source. */
#include <stdlib.h>

#include "analysis/report/reading.h"
#include "analysis/report/table.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/job/show.h"
#include "cli/job/sources.h"
#include "cli/job/subject.h"
#include "common/base/order.h"

#define CONTEXT_LINES 2
#define HOT_MIN_PCT 0.5

struct annotate_request {
    struct subject subject;
    const char *source;
    bool json;
};

static const struct command_option options[] = {
    {"source", "DIR", "where the sources are, if they have moved since",
     OPTION_INTO(struct annotate_request, source)},
    {"json", NULL, "print the lines alone, as JSON", OPTION_INTO(struct annotate_request, json)},
    {0},
};

/* Time in a line, or in code that was inlined there. */
struct mark {
    const char *file;
    long long line;
    double self_pct;
    double inlined_pct;
    double file_pct; /* of its file's heaviest line */
};

static int order_by_place(const void *left, const void *right)
{
    const struct mark *a = left;
    const struct mark *b = right;

    return ORDER(b->file_pct, a->file_pct) ?: strcmp(a->file, b->file) ?: ORDER(a->line, b->line);
}

/* `marks` has room for two for each line. Returns how many there are, by file and line. */
static size_t list_marks(const json_t *lines, struct mark *marks)
{
    const json_t *row;
    size_t count = 0;
    size_t kept = 0;
    size_t i;

    json_array_foreach(lines, i, row) {
        double pct = fmax(0, figure_at(row, "share_pct"));

        marks[count++] = (struct mark){text_at(row, "file"), count_at(row, "line"), pct, 0, 0};
        if (count_at(row, "call_line") > 0)
            marks[count++] =
                (struct mark){text_at(row, "call_file"), count_at(row, "call_line"), 0, pct, 0};
    }
    for (i = 0; i < count; i++) {
        for (size_t k = 0; k < count; k++) {
            if (strcmp(marks[i].file, marks[k].file) == 0)
                marks[i].file_pct =
                    fmax(marks[i].file_pct, marks[k].self_pct + marks[k].inlined_pct);
        }
    }
    qsort(marks, count, sizeof *marks, order_by_place);
    for (i = 0; i < count; i++) {
        if (kept == 0 || order_by_place(&marks[kept - 1], &marks[i]) != 0) {
            marks[kept++] = marks[i];
        } else {
            marks[kept - 1].self_pct += marks[i].self_pct;
            marks[kept - 1].inlined_pct += marks[i].inlined_pct;
        }
    }
    return kept;
}

static struct phrase share_cell(double pct)
{
    return pct > 0 ? phrase("%.1f%%", pct) : phrase("%s", "");
}

static const struct column columns[] = {
    {"Self", .kind = CELL_FIGURE, .width = 7},
    {"Inlined", .kind = CELL_FIGURE, .width = 7},
    {"Line", .kind = CELL_FIGURE, .width = 6},
    {"", .kind = CELL_LABEL, .indent = 1},
    {0},
};

static void print_row(const struct table *table, const struct mark *mark, long long number,
                      const char *text)
{
    struct phrase plain = {""};
    size_t length = 0;

    for (; *text && *text != '\r' && length < sizeof plain.text - 8; text++) {
        do
            plain.text[length++] = (char)(*text == '\t' ? ' ' : *text);
        while (*text == '\t' && length % 4 != 0);
    }
    table_row(table, NULL,
              GIVEN_CELLS(share_cell(mark ? mark->self_pct : 0).text,
                          share_cell(mark ? mark->inlined_pct : 0).text,
                          phrase("%lld", number).text, plain.text));
}

static bool is_near_hot(const struct mark *marks, size_t count, long long number)
{
    for (size_t i = 0; i < count; i++) {
        if (llabs(marks[i].line - number) <= CONTEXT_LINES
            && marks[i].self_pct + marks[i].inlined_pct >= HOT_MIN_PCT)
            return true;
    }
    return false;
}

static void print_excerpts(const struct table *table, const struct mark *marks, size_t count,
                           char *source)
{
    long long last_shown = 0;
    size_t next = 0;
    const char *text;

    for (long long number = 1; (text = strsep(&source, "\n")); number++) {
        while (next < count && marks[next].line < number)
            next++;
        if (!is_near_hot(marks, count, number))
            continue;
        if (last_shown && last_shown < number - 1)
            table_row(table, NULL, GIVEN_CELLS("", "", "...", ""));
        print_row(table, next < count && marks[next].line == number ? &marks[next] : NULL, number,
                  text);
        last_shown = number;
    }
}

static void print_file(const struct mark *marks, size_t count, const struct sources *sources,
                       double run_start)
{
    struct page page = {.out = stdout};
    const struct table table = {&page, columns, .is_wide = true};
    struct source source = {0};
    bool found = sources_read(sources, marks->file, &source);

    printf("\n%s\n", phrase("%s", marks->file).text);
    if (!found && sources_are_own(sources))
        puts("  (cannot be read; --source DIR says where it is)");
    else if (!found)
        puts("  (cannot be read, or is not the profiled user's file; --source DIR says where it "
             "is)");
    else if (source.changed_at > run_start)
        puts("  (written after the run began, so the lines may have moved)");
    table_heading(&table);
    for (size_t i = 0; !found && i < count; i++)
        print_row(&table, &marks[i], marks[i].line, "");
    if (found)
        print_excerpts(&table, marks, count, source.text.data);
    buffer_release(&source.text);
}

static int print_run(const json_t *run, const struct sources *sources)
{
    const json_t *lines = value_at(run, "lines");
    struct mark *marks;
    size_t count;

    if (json_array_size(lines) == 0)
        return cli_fail("no source lines are known for this run; compile the program with -g, and "
                        "keep its file until the run ends");
    marks = calloc(2 * json_array_size(lines), sizeof *marks);
    if (!marks)
        return cli_fail("out of memory for the lines");
    count = list_marks(lines, marks);
    printf("%s\n", phrase("%s: shares of %s core-seconds", text_at(run, "program"),
                          phrase_amount(figure_at(run, "cpu_s")).text)
                       .text);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(marks[end].file, marks[first].file) == 0)
            end++;
        if (first == 0 || marks[first].file_pct >= HOT_MIN_PCT)
            print_file(marks + first, end - first, sources, figure_at(run, "start"));
    }
    free(marks);
    return cli_finish_output();
}

static int show_lines(const void *data, const json_t *report)
{
    static const char *const keys[] = {"program", "cpu_s", "lines", NULL};
    const struct annotate_request *request = data;
    const json_t *runs = value_at(report, "runs");
    struct sources sources = {request->source, sources_author(&request->subject, report)};

    return request->json ? show_fields(runs, keys) : print_run(json_array_get(runs, 0), &sources);
}

static int run_annotate(struct command_line *line)
{
    struct annotate_request request = {0};

    return subject_show(line, &request, &request.subject, show_lines);
}

const struct command annotate_command = {
    .name = "annotate",
    .summary = "print a run's hot lines beside their source",
    .usage = "JOBID|DIR [--source DIR] [--json] [--run N] [--step STEP]",
    .about = "Prints the hot lines of the largest run beside their source. The program must\n"
             "have been compiled with -g.",
    .examples = "siteprof annotate 12345\n"
                "siteprof annotate prof --source ~/solver/src",
    .groups = {{.options = options}, SUBJECT_OPTIONS(struct annotate_request)},
    .run = run_annotate,
};
