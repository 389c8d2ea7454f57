#include "analysis/report/column.h"

#include <math.h>
#include <string.h>

#include "common/base/text.h"

#define KEY_BYTES 64

static const json_t *find_field(const json_t *value, const char *path, field_reader *read)
{
    do {
        int length = (int)strcspn(path, ".");
        char key[KEY_BYTES];

        snprintf(key, sizeof key, "%.*s", length, path);
        value = read(value, key);
        path += length;
    } while (*path++);
    return value;
}

/* A short job's core-hours are small, and should not read as none. */
struct phrase cell_amount(double amount)
{
    if (amount > 0 && amount < 0.1)
        return phrase_figure(amount, 4, "");
    if (amount < 10)
        return phrase_figure(amount, 2, "");
    return phrase_figure(amount, amount < 100 ? 1 : 0, "");
}

static struct phrase write_figure(double figure, enum cell_kind kind)
{
    switch (kind) {
    case CELL_AMOUNT:
        return cell_amount(figure);
    case CELL_PERCENT:
        return phrase_figure(figure, 1, "%");
    case CELL_CHANGE:
        return phrase("%+.1f", figure);
    case CELL_RATIO:
        return phrase_figure(figure, 2, "");
    case CELL_SECONDS:
        return phrase_seconds(figure);
    case CELL_DURATION:
        return phrase_duration(figure);
    case CELL_KIB:
        return phrase_memory(figure);
    case CELL_BYTES:
        return phrase_bytes(figure);
    default:
        return phrase_figure(figure, 0, "");
    }
}

struct phrase column_cell(const struct column *column, const json_t *row, field_reader *read)
{
    const json_t *value;

    if (column->format)
        return phrase("%s", column->format(row).text);
    value = find_field(row, column->field, read);
    if (column->kind >= CELL_FIGURE && json_is_number(value))
        return write_figure(json_number_value(value), column->kind);
    if (column->kind < CELL_FIGURE && json_is_string(value))
        return phrase("%s", json_string_value(value));
    if (column->kind < CELL_FIGURE && json_is_boolean(value))
        return phrase("%s", json_is_true(value) ? "yes" : "no");
    return phrase("%s", column->blank ? "" : "n/a");
}

/* The end of a path says most. */
static struct phrase shorten_path(const char *path, int width)
{
    if (text_columns(path) <= width)
        return phrase("%s", path);
    for (const char *rest = strchr(path + 1, '/'); rest; rest = strchr(rest + 1, '/')) {
        if (text_columns(rest) + 3 <= width)
            return phrase("...%s", rest);
    }
    return phrase_cut(text_file_name(path), width);
}

struct phrase cell_shorten(const char *text, enum cell_kind kind, int width)
{
    switch (kind) {
    case CELL_TEXT:
        return phrase_cut(text, width);
    case CELL_PATH:
        return shorten_path(text, width);
    case CELL_FUNCTION:
        return phrase_function(text, width);
    default:
        return phrase("%s", text);
    }
}
