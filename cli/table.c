#include "cli/table.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/site/answer.h"

#define GAP_COLUMNS 2
#define NARROWEST_TEXT 8
#define WIDEST_TEXT 120

struct table {
    const struct column *columns[TABLE_MAX_COLUMNS];
    int widths[TABLE_MAX_COLUMNS];
    size_t count;
};

static struct phrase text_of(const json_t *value)
{
    if (json_is_boolean(value))
        return phrase("%s", json_is_true(value) ? "yes" : "no");
    return phrase("%s", json_is_string(value) ? json_string_value(value) : "n/a");
}

/* A short job's core-hours are small, and should not read as none. */
struct phrase table_amount(double amount)
{
    if (amount > 0 && amount < 0.1)
        return phrase_figure(amount, 4, "");
    return phrase_figure(amount, amount < 10 ? 2 : amount < 100 ? 1 : 0, "");
}

static struct phrase raw_cell_of(const json_t *row, const struct column *column)
{
    const json_t *value = answer_value(row, column->field);
    double figure = json_is_number(value) ? json_number_value(value) : NAN;

    switch (column->kind) {
    case CELL_EXAMPLES:
        value = json_array_get(value, 0);
        return value ? phrase("%lld", answer_count(value, "id")) : phrase("-");
    case CELL_COUNT:
        return phrase_figure(figure, 0, "");
    case CELL_AMOUNT:
        return table_amount(figure);
    case CELL_PERCENT:
        return phrase_figure(figure, 1, "%");
    case CELL_CHANGE:
        return isnan(figure) ? phrase("n/a") : phrase("%+.1f", figure);
    case CELL_RATIO:
        return phrase_figure(figure, 2, "");
    case CELL_DURATION:
        return phrase_duration(figure);
    default:
        return text_of(value);
    }
}

static struct phrase cell_of(const json_t *row, const struct column *column)
{
    struct phrase cell = column->format ? column->format(row) : raw_cell_of(row, column);

    text_make_printable(cell.text, sizeof cell.text);
    return cell;
}

static void add_column(struct table *table, const json_t *rows, const struct column *column)
{
    int width = text_columns(column->heading);
    bool shown = !column->optional;
    const json_t *row;
    size_t i;

    json_array_foreach(rows, i, row) {
        int needed = text_columns(cell_of(row, column).text);

        width = needed > width ? needed : width;
        shown = shown || !json_is_null(answer_value(row, column->field));
    }
    if (shown && table->count < TABLE_MAX_COLUMNS) {
        table->columns[table->count] = column;
        table->widths[table->count++] = width < WIDEST_TEXT ? width : WIDEST_TEXT;
    }
}

static bool narrow_widest_text(struct table *table)
{
    int *widest = NULL;

    for (size_t i = 0; i < table->count; i++)
        if (table->columns[i]->kind <= CELL_FUNCTION
            && table->widths[i] > (widest ? *widest : NARROWEST_TEXT))
            widest = &table->widths[i];
    if (widest)
        --*widest;
    return widest != NULL;
}

static void fit_to_terminal(struct table *table)
{
    struct winsize terminal;
    int width = -GAP_COLUMNS;

    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) < 0 || terminal.ws_col == 0)
        return;
    for (size_t i = 0; i < table->count; i++)
        width += table->widths[i] + GAP_COLUMNS;
    while (width > terminal.ws_col && narrow_widest_text(table))
        width--;
}

static struct phrase shorten(const char *text, enum cell_kind kind, int width)
{
    if (kind == CELL_FUNCTION)
        return phrase_function(text, width);
    for (const char *rest = text; kind == CELL_PATH && (rest = strchr(rest + 1, '/'));)
        if (text_columns(rest) + 3 <= width)
            return phrase("...%s", rest);
    return phrase_cut(kind == CELL_PATH ? text_file_name(text) : text, width);
}

/* A NULL `row` stands for the headings. */
static void print_row(const struct table *table, const json_t *row)
{
    int blanks = 0;

    for (size_t i = 0; i < table->count; i++) {
        const struct column *column = table->columns[i];
        struct phrase cell = row ? cell_of(row, column) : phrase("%s", column->heading);
        bool right = column->kind >= CELL_COUNT;
        int spare;

        if (text_columns(cell.text) > table->widths[i])
            cell = shorten(cell.text, column->kind, table->widths[i]);
        spare = table->widths[i] - text_columns(cell.text);
        printf("%*s%s", blanks + (right ? spare : 0), "", cell.text);
        blanks = GAP_COLUMNS + (right ? 0 : spare);
    }
    putchar('\n');
}

void table_print(const json_t *rows, const struct column *columns)
{
    struct table table = {0};

    for (const struct column *column = columns; column->heading; column++)
        add_column(&table, rows, column);
    fit_to_terminal(&table);
    print_row(&table, NULL);
    for (size_t i = 0; i < json_array_size(rows); i++)
        print_row(&table, json_array_get(rows, i));
}
