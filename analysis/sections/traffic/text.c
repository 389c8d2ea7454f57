/* What mode full counted, as text: MPI calls, message sizes, the matrix's totals and files. */
#include <string.h>

#include "analysis/report/text_parts.h"
#include "analysis/sections/traffic/traffic.h"

#define CALL_COLUMNS 24
#define BAR_COLUMNS 30
#define CELLS_SHOWN 10

/* The report itself shows files only if they matter. */
#define FILES_MIN_SHARE 0.01

static struct phrase bytes_cell(double bytes)
{
    return isnan(bytes) ? phrase("%s", "") : phrase_bytes(bytes);
}

static struct phrase count_cell(double count)
{
    return count < 1e9 ? phrase("%.0f", count) : phrase("%.3g", count);
}

static const json_t *calls_of(const json_t *run)
{
    return value_at(value_at(run, "mpi_traffic"), "calls");
}

static const json_t *matrix_of(const json_t *run)
{
    return value_at(value_at(run, "mpi_traffic"), "matrix");
}

static struct phrase calls_cell(const json_t *call)
{
    return count_cell(ceil(mean_at(call, "calls")));
}

static struct phrase per_call_cell(const json_t *call)
{
    return bytes_cell(figure_at(call, "total_bytes") / figure_at(call, "total_calls"));
}

static const struct column call_columns[] = {
    {"MPI call, mean rank", "name", CELL_TEXT, .width = CALL_COLUMNS, .indent = 2},
    {"Calls", .kind = CELL_FIGURE, .width = 10, .format = calls_cell},
    {"Bytes", "bytes.mean", CELL_BYTES, .width = 10, .blank = true},
    {"Per call", .kind = CELL_FIGURE, .width = 10, .format = per_call_cell},
    {"Elapsed", "time_s.mean", CELL_SECONDS, .width = 8},
    {"Waiting", "wait_s.mean", CELL_SECONDS, .width = 8, .blank = true},
    {0},
};

static void print_calls(struct page *page, const json_t *run, size_t most)
{
    const json_t *calls = calls_of(run);
    bool estimated = false;

    table_print(&(struct table){page, .columns = call_columns}, calls, most);
    for (size_t i = 0; i < json_array_size(calls) && i < most; i++)
        estimated |= !isnan(mean_at(json_array_get(calls, i), "wait_s"));
    if (estimated)
        page_line(page,
                  "  Waiting for late ranks is an estimate: time in excess of the fastest calls.");
}

static void print_matrix_totals(struct page *page, const json_t *run)
{
    const json_t *matrix = matrix_of(run);
    struct phrase text;

    if (!json_is_object(matrix))
        return;
    text =
        phrase("%s in %s: %s within nodes, %s between", bytes_cell(figure_at(matrix, "bytes")).text,
               phrase_count(count_at(matrix, "messages"), "message").text,
               bytes_cell(figure_at(matrix, "within_nodes_bytes")).text,
               bytes_cell(figure_at(matrix, "between_nodes_bytes")).text);
    if (count_at(matrix, "unplaced_bytes") > 0)
        phrase_add(&text, "; %s more to ranks not listed",
                   bytes_cell(figure_at(matrix, "unplaced_bytes")).text);
    page_paragraph(page, "Sent", PAGE_LABEL_COLUMNS, phrase("%s.", text.text).text);
}

static struct phrase messages_cell(const json_t *row)
{
    return count_cell(figure_at(row, "messages"));
}

static const struct column size_columns[] = {
    {"Message sizes, all ranks", .kind = CELL_TEXT, .width = CALL_COLUMNS, .indent = 2},
    {"At least", "min_bytes", CELL_BYTES, .width = 10, .blank = true},
    {"Messages", .kind = CELL_FIGURE, .width = 10, .format = messages_cell},
    {"", .kind = CELL_LABEL, .indent = 1},
    {0},
};

static void print_sizes(const struct table *table, const json_t *call)
{
    const json_t *sizes = value_at(call, "sizes");
    const json_t *size;
    double most = 1;
    size_t i;

    json_array_foreach(sizes, i, size)
        most = fmax(most, (double)count_at(size, "messages"));
    json_array_foreach(sizes, i, size) {
        double messages = (double)count_at(size, "messages");
        char bar[BAR_COLUMNS + 1] = "";

        memset(bar, '#', (size_t)ceil(messages / most * BAR_COLUMNS));
        table_row(table, size, GIVEN_CELLS(i == 0 ? text_at(call, "name") : "", bar));
    }
}

static struct phrase describe_bin(const json_t *matrix, long long bin)
{
    double width = (double)count_at(matrix, "ranks_per_bin");
    double first = (double)bin * width;
    double last = fmin(first + width, (double)count_at(matrix, "ranks")) - 1;

    return last > first ? phrase("%.0f-%.0f", first, last) : phrase("%.0f", first);
}

/* Returns the index of the heaviest cell that comes after `last` in that order, or SIZE_MAX. */
static size_t find_next_cell(const json_t *cells, size_t last)
{
    long long limit = last == SIZE_MAX ? INT64_MAX : count_at(json_array_get(cells, last), "bytes");
    size_t found = SIZE_MAX;
    long long most = -1;

    for (size_t i = 0; i < json_array_size(cells); i++) {
        long long bytes = count_at(json_array_get(cells, i), "bytes");

        if ((bytes < limit || (bytes == limit && i > last)) && bytes > most) {
            most = bytes;
            found = i;
        }
    }
    return found;
}

static const struct column pair_columns[] = {
    {"From rank", .kind = CELL_FIGURE, .width = 15, .indent = 2},
    {"To rank", .kind = CELL_FIGURE, .width = 15},
    {"Bytes", "bytes", CELL_BYTES, .width = 10, .blank = true},
    {"Messages", .kind = CELL_FIGURE, .width = 10, .format = messages_cell},
    {0},
};

static void print_heaviest_cells(struct page *page, const json_t *matrix)
{
    const struct table table = {page, .columns = pair_columns};
    const json_t *cells = value_at(matrix, "cells");
    size_t at = SIZE_MAX;

    if (json_array_size(cells) == 0)
        return;
    page_gap(page);
    table_heading(&table);
    for (size_t shown = 0; shown < CELLS_SHOWN && (at = find_next_cell(cells, at)) != SIZE_MAX;
         shown++) {
        const json_t *cell = json_array_get(cells, at);

        table_row(&table, cell,
                  GIVEN_CELLS(describe_bin(matrix, count_at(cell, "from")).text,
                              describe_bin(matrix, count_at(cell, "to")).text));
    }
    if (json_array_size(cells) > CELLS_SHOWN)
        page_line(page, "  (and %zu more)", json_array_size(cells) - CELLS_SHOWN);
}

static const char *why_not_counted(const json_t *traffic)
{
    if (text_at_is(traffic, "not_counted", "unrecognised"))
        return "This MPI is not recognised, so its calls were only sampled, as in mode lite.";
    if (text_at_is(traffic, "not_counted", "bypassed"))
        return "Counts are lacking: some MPI calls can pass the wrappers by, as those of a second "
               "MPI or of a library loaded with RTLD_DEEPBIND or dlmopen do. MPI was only sampled, "
               "as in mode lite.";
    if (text_at_is(traffic, "not_counted", "unseen"))
        return "No MPI call came through the wrappers, as when MPI is linked statically, so MPI "
               "was only sampled, as in mode lite.";
    return "MPI calls could not be counted, so they were only sampled, as in mode lite.";
}

static void print_shortfall(struct page *page, const json_t *run, const char *key, const char *what)
{
    const json_t *figures = value_at(run, key);

    if (count_at(figures, "ranks_counted") < count_at(run, "ranks_reported"))
        page_paragraph(page, "Counts", PAGE_LABEL_COLUMNS,
                       phrase("%s could be counted in only %lld of %s.", what,
                              count_at(figures, "ranks_counted"),
                              phrase_count(count_at(run, "ranks_reported"), rank_noun(run)).text)
                           .text);
}

static const char *words_for_bypass(const char *way)
{
    static const char *const words[][2] = {
        {"library", "a library loaded with RTLD_DEEPBIND or dlmopen"},
        {"system_call", "raw system calls"},
        {"asynchronous", "asynchronous I/O"},
        {"inlined", "getc_unlocked or putc_unlocked, inlined"},
        {"wide", "wide characters"},
    };

    for (size_t i = 0; way && i < sizeof words / sizeof *words; i++) {
        if (strcmp(way, words[i][0]) == 0)
            return words[i][1];
    }
    return "other calls";
}

static void print_file_bypasses(struct page *page, const json_t *run)
{
    const json_t *ways = value_at(value_at(run, "file_io"), "bypassed_by");
    struct phrase text =
        phrase("The files' figures leave out I/O that passes the wrappers by, as does that of");
    const json_t *way;
    size_t i;

    json_array_foreach(ways, i, way)
        phrase_add(&text, "%s %s", i > 0 ? "; of" : "", words_for_bypass(json_string_value(way)));
    phrase_add(&text, ".");
    if (json_array_size(ways) > 0)
        page_paragraph(page, "Counts", PAGE_LABEL_COLUMNS, text.text);
}

static void print_traffic_notes(struct page *page, const json_t *run)
{
    const json_t *traffic = value_at(run, "mpi_traffic");

    print_matrix_totals(page, run);
    if (*text_at(traffic, "not_counted"))
        page_paragraph(page, "Counts", PAGE_LABEL_COLUMNS, why_not_counted(traffic));
    else if (json_is_object(traffic))
        print_shortfall(page, run, "mpi_traffic", "MPI calls");
    if (value_at(run, "file_io"))
        print_shortfall(page, run, "file_io", "File I/O");
    print_file_bypasses(page, run);
}

static void print_message_table(struct page *page, const json_t *run,
                                const struct report_options *options)
{
    const struct table sizes = {page, .columns = size_columns};
    const json_t *call;
    size_t i;

    if (json_array_size(calls_of(run)) > 0) {
        print_calls(page, run, SIZE_MAX);
        page_gap(page);
        table_heading(&sizes);
    }
    json_array_foreach(calls_of(run), i, call)
        print_sizes(&sizes, call);
    print_heaviest_cells(page, matrix_of(run));
    if (!options->all)
        print_traffic_notes(page, run);
}

static struct phrase file_ranks_cell(const json_t *file)
{
    return count_at(file, "ranks") > 0 ? phrase("%lld", count_at(file, "ranks")) : phrase("%s", "");
}

static struct phrase file_calls_cell(const json_t *file)
{
    return count_cell(figure_at(file, "reads") + figure_at(file, "writes"));
}

static struct phrase file_rate_cell(const json_t *file)
{
    double bytes = figure_at(file, "read_bytes") + figure_at(file, "written_bytes");
    double moving_s = figure_at(file, "read_s") + figure_at(file, "write_s");

    return bytes_cell(moving_s > 0 ? bytes / moving_s : NAN);
}

static const struct column file_columns[] = {
    {"Ranks", .kind = CELL_FIGURE, .width = 6, .format = file_ranks_cell},
    {"Read", "read_bytes", CELL_BYTES, .width = 9, .blank = true},
    {"Written", "written_bytes", CELL_BYTES, .width = 9, .blank = true},
    {"Calls", .kind = CELL_FIGURE, .width = 9, .format = file_calls_cell},
    {"Elapsed", "time_s", CELL_SECONDS, .width = 7},
    {"Bytes/s", .kind = CELL_FIGURE, .width = 9, .format = file_rate_cell},
    {"File, all ranks", .kind = CELL_PATH, .width = 24, .indent = 1},
    {0},
};

static void print_files(struct page *page, const json_t *io, size_t most)
{
    const struct table table = {page, .columns = file_columns};
    const json_t *files = value_at(io, "files");

    table_heading(&table);
    for (size_t i = 0; i < json_array_size(files) && i < most; i++) {
        const json_t *file = json_array_get(files, i);

        table_row(&table, file, GIVEN_CELLS(text_at(file, "path")));
    }
    if (json_array_size(files) > most || json_is_object(value_at(io, "other")))
        table_row(&table, value_at(io, "total"), GIVEN_CELLS("(all files)"));
}

static void print_file_table(struct page *page, const json_t *run,
                             const struct report_options *options)
{
    print_files(page, value_at(run, "file_io"), SIZE_MAX);
    if (!options->all)
        print_file_bypasses(page, run);
}

static bool files_matter(const json_t *run)
{
    const json_t *total = value_at(value_at(run, "file_io"), "total");

    return figure_at(total, "read_bytes") + figure_at(total, "written_bytes") >= MIB
           || figure_at(total, "time_s")
                  > FILES_MIN_SHARE * figure_at(run, "time_s") * figure_at(run, "ranks_reported");
}

static void print_summary(struct page *page, const json_t *run, const struct allowance *allowance)
{
    size_t most = allowance->functions / 2;

    if (most > 0 && json_array_size(calls_of(run)) > 0) {
        page_gap(page);
        print_calls(page, run, most);
    }
    if (most > 1 && files_matter(run)) {
        page_gap(page);
        print_files(page, value_at(run, "file_io"), most / 2);
    }
}

static const struct report_table tables[] = {
    {
        .flag = "messages",
        .help = "MPI calls' counts, bytes and sizes, and who sent to whom (mode full)",
        .position = 30,
        .key = "mpi_traffic",
        .lack = "No MPI calls were counted: that takes --profile=full.",
        .print = print_message_table,
    },
    {
        .flag = "files",
        .help = "I/O by file (mode full)",
        .position = 40,
        .key = "file_io",
        .lack = "No files were counted: that takes --profile=full.",
        .print = print_file_table,
    },
    {0},
};

const struct section_text traffic_text = {
    .print_summary = print_summary,
    .print_notes = print_traffic_notes,
    .tables = tables,
};
