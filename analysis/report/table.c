#include "analysis/report/table.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "analysis/report/reading.h"

#define LIST_INDENT 1
#define NARROWEST_TEXT 8
#define WIDEST_TEXT 120

/* Blanks are owed until some text follows them, so that a line ends in none. */
struct table_line {
    char text[4 * sizeof(struct phrase)];
    int columns; /* including the owed blanks */
    int owed;
};

static void add_blanks(struct table_line *line, int count)
{
    if (count > 0) {
        line->owed += count;
        line->columns += count;
    }
}

static void add_text(struct table_line *line, const char *text)
{
    size_t length = strlen(line->text);

    if (!*text)
        return;
    snprintf(line->text + length, sizeof line->text - length, "%*s%s", line->owed, "", text);
    line->owed = 0;
    line->columns += text_columns(text);
}

static void add_cell(struct table_line *line, const struct column *column, const char *cell)
{
    int spare = column->width - text_columns(cell);
    bool right = column->kind >= CELL_FIGURE;

    add_blanks(line, right ? spare : 0);
    add_text(line, cell);
    add_blanks(line, right ? 0 : spare);
}

static void begin_cell(struct table_line *line, const struct table *table,
                       const struct column *column)
{
    add_blanks(line, (line->columns > 0) + column->indent);
    if (!column[1].heading)
        add_blanks(line, table->nesting);
}

static void print_line(const struct table *table, const struct table_line *line)
{
    if (table->is_wide)
        page_wide_line(table->page, line->text);
    else
        page_line(table->page, "%s", line->text);
}

static void add_headings(struct table_line *line, const struct table *table, bool with_last)
{
    for (const struct column *column = table->columns; column->heading; column++) {
        if (column->hidden)
            continue;
        begin_cell(line, table, column);
        if (with_last || column[1].heading)
            add_cell(line, column, column->heading);
    }
}

void table_heading(const struct table *table)
{
    struct table_line line = {.text = ""};

    add_headings(&line, table, true);
    print_line(table, &line);
}

int table_room(const struct table *table)
{
    struct table_line line = {.text = ""};

    add_headings(&line, table, false);
    return PAGE_COLUMNS - line.columns;
}

/* A figure that is too long pushes the rest along, and the last column then has less room. */
static struct phrase fit_cell(const struct table_line *line, const struct column *column,
                              const char *cell)
{
    if (column->width == 0)
        return cell_shorten(cell, column->kind, PAGE_COLUMNS - line->columns);
    if (text_columns(cell) > column->width)
        return cell_shorten(cell, column->kind, column->width);
    return phrase("%s", cell);
}

void table_row(const struct table *table, const json_t *row, const char *const given[])
{
    field_reader *read = table->is_answer ? answer_value : value_at;
    struct table_line line = {.text = ""};

    for (const struct column *column = table->columns; column->heading; column++) {
        bool is_given = !column->field && !column->format;
        struct phrase cell =
            is_given ? phrase("%s", given ? *given++ : "") : column_cell(column, row, read);

        if (column->hidden)
            continue;
        begin_cell(&line, table, column);
        if (column->kind == CELL_PARAGRAPH) {
            page_paragraph(table->page, line.text, line.columns, cell.text);
            return;
        }
        add_cell(&line, column, fit_cell(&line, column, cell.text).text);
    }
    print_line(table, &line);
}

void table_print(const struct table *table, const json_t *rows, size_t most)
{
    table_heading(table);
    for (size_t i = 0; i < json_array_size(rows) && i < most; i++)
        table_row(table, json_array_get(rows, i), NULL);
}

static struct column measure_column(struct column column, const json_t *rows)
{
    const json_t *row;
    size_t i;

    column.width = text_columns(column.heading);
    column.hidden = column.optional;
    json_array_foreach(rows, i, row) {
        int needed = text_columns(column_cell(&column, row, answer_value).text);

        if (needed > column.width)
            column.width = needed < WIDEST_TEXT ? needed : WIDEST_TEXT;
        column.hidden &= json_is_null(answer_value(row, column.field));
    }
    return column;
}

static bool narrow_widest_text(struct column *columns)
{
    struct column *widest = NULL;

    for (struct column *column = columns; column->heading; column++) {
        if (column->kind <= CELL_FUNCTION
            && column->width > (widest ? widest->width : NARROWEST_TEXT))
            widest = column;
    }
    if (widest)
        widest->width--;
    return widest != NULL;
}

static void fit_to_terminal(struct column *columns)
{
    struct winsize terminal;
    int width = -1;

    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) < 0 || terminal.ws_col == 0)
        return;
    for (const struct column *column = columns; column->heading; column++)
        width += 1 + column->indent + column->width;
    while (width > terminal.ws_col && narrow_widest_text(columns))
        width--;
}

void table_print_list(const json_t *rows, const struct column *columns)
{
    struct column measured[TABLE_MAX_COLUMNS + 1] = {0};
    struct page page = {.out = stdout};
    size_t count = 0;

    for (; columns->heading && count < TABLE_MAX_COLUMNS; columns++) {
        struct column column = measure_column(*columns, rows);

        column.indent = count > 0 ? LIST_INDENT : 0;
        if (!column.hidden)
            measured[count++] = column;
    }
    fit_to_terminal(measured);
    table_print(&(struct table){&page, measured, .is_answer = true, .is_wide = true}, rows,
                SIZE_MAX);
}
