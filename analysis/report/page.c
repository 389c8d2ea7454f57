#include "analysis/report/page.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

#include "common/base/text.h"

#define ELLIPSIS "..."
#define ELLIPSIS_COLUMNS 3
#define FIELD_MAX_RIGHT_COLUMNS 44

static void phrase_add_list(struct phrase *phrase, const char *format, va_list arguments)
{
    size_t length = strlen(phrase->text);

    vsnprintf(phrase->text + length, sizeof phrase->text - length, format, arguments);
    text_make_printable(phrase->text, sizeof phrase->text);
}

struct phrase phrase(const char *format, ...)
{
    struct phrase made = {""};
    va_list arguments;

    va_start(arguments, format);
    phrase_add_list(&made, format, arguments);
    va_end(arguments);
    return made;
}

void phrase_add(struct phrase *phrase, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    phrase_add_list(phrase, format, arguments);
    va_end(arguments);
}

/* By a byte of valid UTF-8. The reader's locale is unknown, so every character from the East Asian
 * blocks on counts as wide: a line may come out short, but never long. */
static int byte_columns(char byte)
{
    unsigned char value = (unsigned char)byte;

    return (value & 0xc0) == 0x80 ? 0 : value >= 0xe1 ? 2 : 1;
}

int text_columns(const char *text)
{
    int columns = 0;

    while (*text)
        columns += byte_columns(*text++);
    return columns;
}

static int bytes_that_fit(const char *text, int columns)
{
    int length = 0;

    while (text[length] && (columns -= byte_columns(text[length])) >= 0)
        length++;
    return length;
}

struct phrase phrase_cut(const char *text, int columns)
{
    struct phrase cut = phrase("%s", text);

    if (text_columns(cut.text) > columns) {
        cut.text[bytes_that_fit(cut.text, columns - ELLIPSIS_COLUMNS)] = '\0';
        phrase_add(&cut, ELLIPSIS);
    }
    return cut;
}

static struct phrase phrase_cell(const char *text, int columns)
{
    struct phrase cell = phrase_cut(text, columns);

    phrase_add(&cell, "%*s", columns - text_columns(cell.text), "");
    return cell;
}

struct phrase phrase_function(const char *name, int columns)
{
    struct phrase whole = phrase("%s", name);
    const char *class = whole.text;
    const char *method = NULL; /* from its "::" on */
    int depth = 0;

    for (const char *at = whole.text; *at; at++) {
        depth += (strchr("<({", *at) != NULL) - (strchr(">)}", *at) != NULL);
        if (depth == 0 && text_starts_with(at, "::")) {
            class = method ? method + strlen("::") : class;
            method = at++;
        }
    }
    /* An unnamed function is told from the others by its offset. */
    if (!method)
        method = strstr(class, "+0x");
    if (method && text_columns(class) > columns && text_columns(method) < columns * 2 / 3) {
        int room = columns - text_columns(method) - ELLIPSIS_COLUMNS;

        return phrase("%.*s" ELLIPSIS "%s", bytes_that_fit(class, room), class, method);
    }
    return phrase_cut(class, columns);
}

struct phrase phrase_figure(double value, int decimals, const char *unit)
{
    return isnan(value) ? phrase("n/a") : phrase("%.*f%s", decimals, value, unit);
}

struct phrase phrase_seconds(double seconds)
{
    return phrase_figure(seconds, seconds < 999 ? 2 : seconds < 9999 ? 1 : 0, "");
}

struct phrase phrase_amount(double amount)
{
    if (amount < 0.005)
        return phrase("under 0.01");
    return phrase_figure(amount, amount < 1 ? 2 : amount < 100 ? 1 : 0, "");
}

struct phrase phrase_duration(double seconds)
{
    double minutes = floor(seconds / 60);

    if (isnan(seconds))
        return phrase("n/a");
    if (minutes < 10)
        return phrase("%s s", phrase_amount(seconds).text);
    if (minutes < 60)
        return phrase("%.0f min %02.0f s", minutes, floor(seconds - 60 * minutes));
    return phrase("%.0f h %02.0f min", floor(minutes / 60), fmod(minutes, 60));
}

struct phrase phrase_memory(double kib)
{
    double mib = kib / 1024;

    if (mib >= 10 * 1024)
        return phrase_figure(mib / 1024, 1, " GiB");
    return phrase_figure(mib, mib < 10, " MiB");
}

struct phrase phrase_bytes(double bytes)
{
    if (bytes < 0x1p10)
        return phrase("%.0f B", bytes);
    if (bytes < 0x1p20)
        return phrase_figure(bytes / 0x1p10, bytes < 10 * 0x1p10, " KiB");
    if (bytes < 1000 * 0x1p30)
        return phrase_memory(bytes / 0x1p10);
    return phrase_figure(bytes / 0x1p40, bytes < 1000 * 0x1p40, " TiB");
}

struct phrase phrase_count(long long count, const char *noun)
{
    const char *plural = noun[strlen(noun) - 1] == 's' ? "es" : "s";

    return phrase("%lld %s%s", count, noun, count == 1 ? "" : plural);
}

static void emit(struct page *page, const char *text)
{
    int length = (int)strlen(text);

    while (length > 0 && text[length - 1] == ' ')
        length--;
    if (page->out)
        fprintf(page->out, "%.*s\n", length, text);
    page->lines++;
}

void page_line(struct page *page, const char *format, ...)
{
    struct phrase line = {""};
    va_list arguments;

    va_start(arguments, format);
    phrase_add_list(&line, format, arguments);
    va_end(arguments);
    emit(page, phrase_cut(line.text, PAGE_COLUMNS).text);
}

struct phrase phrase_shell_word(const char *text)
{
    struct phrase word = phrase("'");
    bool plain = *text;

    for (const char *at = text; *at; at++) {
        plain &= isalnum((unsigned char)*at) || strchr("+,-./:=@_", *at);
        phrase_add(&word, *at == '\'' ? "'\\''" : "%c", *at);
    }
    return plain ? phrase("%s", text) : phrase("%s'", word.text);
}

void page_wide_line(struct page *page, const char *printable)
{
    emit(page, printable);
}

void page_gap(struct page *page)
{
    emit(page, "");
}

void page_rule(struct page *page, char fill, const char *title)
{
    struct phrase middle =
        *title ? phrase(" %s ", phrase_cut(title, PAGE_COLUMNS - 8).text) : phrase("%s", "");
    int room = PAGE_COLUMNS - text_columns(middle.text);
    char fills[PAGE_COLUMNS + 1] = "";

    memset(fills, fill, PAGE_COLUMNS);
    page_line(page, "%.*s%s%.*s", room / 2, fills, middle.text, room - room / 2, fills);
}

void page_field(struct page *page, const char *label, const char *text, const char *right)
{
    struct phrase margin =
        *right ? phrase("  %s", phrase_cut(right, FIELD_MAX_RIGHT_COLUMNS).text) : phrase("%s", "");
    int room = PAGE_COLUMNS - PAGE_LABEL_COLUMNS - text_columns(margin.text);

    if (page->divert)
        page->divert(page, label, phrase("%s", text).text);
    else
        page_line(page, "%-*s%s%s", PAGE_LABEL_COLUMNS, label, phrase_cell(text, room).text,
                  margin.text);
}

void page_paragraph(struct page *page, const char *label, int indent, const char *text)
{
    struct phrase whole = phrase("%s", text);

    if (page->divert) {
        page->divert(page, label, whole.text);
        return;
    }
    for (const char *rest = whole.text + strspn(whole.text, " "); *rest;
         rest += strspn(rest, " ")) {
        int length = bytes_that_fit(rest, PAGE_COLUMNS - indent);
        const char *blank = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;

        if (blank)
            length = (int)(blank - rest);
        page_line(page, "%-*s%.*s", indent, label, length, rest);
        label = "";
        rest += length;
    }
}

void page_link(struct page *page, const char *label, const char *url)
{
    emit(page, phrase("%-*s%s", PAGE_LABEL_COLUMNS, label, url).text);
}
