#include "cli/csv.h"

#include <stdbool.h>
#include <string.h>

#include "common/limits.h"
#include "common/text.h"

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

static void print_cell(const json_t *value, FILE *out)
{
    if (json_is_string(value))
        print_text(json_string_value(value), out);
    else if (json_is_number(value))
        fprintf(out, "%.15g", json_number_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", out);
}

void csv_print(const json_t *rows, const char *const *columns, FILE *out)
{
    for (const char *const *column = columns; *column; column++)
        fprintf(out, "%s%s", *column, column[1] ? "," : "\n");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        for (const char *const *column = columns; *column; column++) {
            print_cell(json_object_get(json_array_get(rows, i), *column), out);
            fputs(column[1] ? "," : "\n", out);
        }
    }
}
