#include "cli/csv.h"

#include <stdbool.h>
#include <string.h>

#include "analysis/report/page.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/site/answer.h"

static void print_text(const char *text, FILE *out)
{
    char printable[LIMIT_TEXT_BYTES + 1];
    bool formula;
    bool quoted;

    snprintf(printable, sizeof printable, "%s", text);
    text_make_printable(printable, LIMIT_TEXT_BYTES);
    formula = strspn(printable + strspn(printable, " "), "=+-@") > 0;
    /* Where the decimal mark is a comma, spreadsheets split cells at semicolons. */
    quoted = formula || strpbrk(printable, "\",;");
    fputs(formula ? "\"'" : quoted ? "\"" : "", out);
    for (const char *at = printable; *at; at++) {
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    fputs(quoted ? "\"" : "", out);
}

static void add_value(struct phrase *text, const char *before, const json_t *value)
{
    if (json_is_number(value))
        phrase_add(text, "%s%.15g", before, json_number_value(value));
    else
        phrase_add(text, "%s%s", before, json_is_string(value) ? json_string_value(value) : "");
}

/* Spaces part a list's items. A job stands as its id, and another object as its values. */
static struct phrase list_text(const json_t *list)
{
    struct phrase text = {""};

    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        const char *before = i > 0 ? " " : "";
        const char *key;
        json_t *value;

        item = answer_value(item, "id") ?: item;
        if (!json_is_object(item))
            add_value(&text, before, item);
        json_object_foreach(item, key, value) {
            add_value(&text, before, value);
            before = ":";
        }
    }
    return text;
}

static void print_cell(const json_t *value, FILE *out)
{
    if (json_is_string(value))
        print_text(json_string_value(value), out);
    else if (json_is_number(value))
        fprintf(out, "%.15g", json_number_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", out);
    else if (json_is_array(value))
        print_text(list_text(value).text, out);
}

void csv_print(const json_t *rows, const char *const *columns, FILE *out)
{
    for (const char *const *column = columns; *column; column++) {
        print_text(*column, out);
        fputs(column[1] ? "," : "\n", out);
    }
    for (size_t i = 0; i < json_array_size(rows); i++) {
        for (const char *const *column = columns; *column; column++) {
            print_cell(answer_value(json_array_get(rows, i), *column), out);
            fputs(column[1] ? "," : "\n", out);
        }
    }
}
