/* Laying text out in 80 columns. Whatever goes in, what comes out is printable. */
#ifndef SITEPROF_ANALYSIS_REPORT_PAGE_H
#define SITEPROF_ANALYSIS_REPORT_PAGE_H

#include <stddef.h>
#include <stdio.h>

#include "common/base/limits.h"

#define PAGE_COLUMNS 80
#define PAGE_LABEL_COLUMNS 10

struct page {
    FILE *out; /* NULL only counts the lines */
    size_t lines;

    /* If set, it gets each field and paragraph whole, in place of their being laid out. */
    void (*divert)(struct page *page, const char *label, const char *text);
};

/* A short text by value, so that it can be made inside an argument list. */
struct phrase {
    char text[LIMIT_TEXT_BYTES + 1];
};

struct phrase phrase(const char *format, ...) __attribute__((format(printf, 1, 2)));
void phrase_add(struct phrase *phrase, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Cut to `columns`, ending in "..." if it was longer. */
struct phrase phrase_cut(const char *text, int columns);

/* A function's name without its outer namespaces, and with its middle left out if need be. */
struct phrase phrase_function(const char *name, int columns);

/* Each gives "n/a" for NAN. */
struct phrase phrase_figure(double value, int decimals, const char *unit);
struct phrase phrase_seconds(double seconds);  /* for a column: "4.84", "86400" */
struct phrase phrase_amount(double amount);    /* for a sentence: "0.04", "5.5", "1200" */
struct phrase phrase_duration(double seconds); /* "5.5 s", "2 h 05 min" */
struct phrase phrase_memory(double kib);
struct phrase phrase_bytes(double bytes);

/* "1 rank", "2 ranks", "2 processes". */
struct phrase phrase_count(long long count, const char *noun);

/* Quoted, if a shell would not take it as it is. */
struct phrase phrase_shell_word(const char *text);

int text_columns(const char *text);

void page_line(struct page *page, const char *format, ...) __attribute__((format(printf, 2, 3)));
void page_gap(struct page *page);
void page_rule(struct page *page, char fill, const char *title);

/* A labelled line with `right` at the right margin. */
void page_field(struct page *page, const char *label, const char *text, const char *right);

/* Wraps `text` behind `label`, which is padded to `indent`. */
void page_paragraph(struct page *page, const char *label, int indent, const char *text);

/* Lines that may be wider than the page, as a link must be to stay whole. */
void page_wide_line(struct page *page, const char *printable);
void page_link(struct page *page, const char *label, const char *url);

#endif
