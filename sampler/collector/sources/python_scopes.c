#include "sampler/collector/sources/python_scopes.h"

#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

#define SCOPES_MAX 32
#define BLANKS " \t\f"

/* A def or a class. */
struct python_scope {
    size_t indent;
    const char *name; /* NULL for any other statement */
    int length;
    bool is_function;
};

struct scope_scan {
    const char *at;
    uint32_t line;
    size_t depth;
    struct python_scope scopes[SCOPES_MAX];
};

static void advance(struct scope_scan *scan)
{
    scan->line += *scan->at == '\n';
    scan->at += *scan->at != '\0';
}

static void skip_string(struct scope_scan *scan)
{
    const char *quote = scan->at;
    size_t length = quote[1] == quote[0] && quote[2] == quote[0] ? 3 : 1;

    scan->at += length;
    while (*scan->at && strncmp(scan->at, quote, length) != 0) {
        if (*scan->at == '\\')
            advance(scan);
        advance(scan);
    }
    if (*scan->at)
        scan->at += length;
}

/* To the start of the next statement's line. Returns whether a block follows. */
static bool skip_statement(struct scope_scan *scan)
{
    bool ends_in_colon = false;
    int brackets = 0;

    while (*scan->at && (*scan->at != '\n' || brackets > 0)) {
        char next = *scan->at;

        if (!strchr(BLANKS "#\r", next))
            ends_in_colon = next == ':';
        if (next == '"' || next == '\'') {
            skip_string(scan);
        } else if (next == '#') {
            scan->at += strcspn(scan->at, "\n");
        } else {
            brackets += (strchr("([{", next) != NULL) - (strchr(")]}", next) != NULL);
            if (next == '\\')
                scan->at += 1 + (scan->at[1] == '\r');
            advance(scan);
        }
    }
    advance(scan);
    return ends_in_colon;
}

/* What follows a keyword and its blanks, or NULL. */
static const char *after_keyword(const char *at, const char *keyword)
{
    size_t blanks = text_starts_with(at, keyword) ? strspn(at + strlen(keyword), BLANKS) : 0;

    return blanks > 0 ? at + strlen(keyword) + blanks : NULL;
}

static struct python_scope read_statement(const char *line)
{
    struct python_scope scope = {.indent = strspn(line, BLANKS)};
    const char *start = line + scope.indent;

    scope.name = after_keyword(after_keyword(start, "async") ?: start, "def");
    scope.is_function = scope.name != NULL;
    if (!scope.name)
        scope.name = after_keyword(start, "class");
    scope.length = scope.name ? (int)strcspn(scope.name, BLANKS "(:\\\r\n") : 0;
    return scope;
}

static bool write_name(const struct scope_scan *scan, const char *name, char *qualified,
                       size_t size)
{
    size_t length = 0;

    for (size_t i = 0; i < scan->depth && length < size; i++)
        length +=
            (size_t)snprintf(qualified + length, size - length, "%.*s.%s", scan->scopes[i].length,
                             scan->scopes[i].name, scan->scopes[i].is_function ? "<locals>." : "");
    return length < size
           && (size_t)snprintf(qualified + length, size - length, "%s", name) < size - length;
}

static bool defines(const struct python_scope *scope, const char *name)
{
    return scope->name && strlen(name) == (size_t)scope->length
           && text_starts_with(scope->name, name);
}

bool python_qualify(const char *text, const char *name, uint32_t first_line, char *qualified,
                    size_t size)
{
    struct scope_scan scan = {.at = text, .line = 1};

    while (*scan.at && scan.depth < SCOPES_MAX) {
        struct python_scope scope = read_statement(scan.at);
        char first = scan.at[scope.indent];
        bool is_due = scan.line >= first_line;
        bool opens_block = skip_statement(&scan);

        if (strchr("#\r\n", first))
            continue;
        while (scan.depth > 0 && scan.scopes[scan.depth - 1].indent >= scope.indent)
            scan.depth--;
        if (is_due && name[0] != '<' && first != '@')
            return defines(&scope, name) && write_name(&scan, name, qualified, size);
        /* A lambda in the head of a def is made outside it. On a line that has the body too, it
         * may be in either. */
        if (name[0] == '<' && (scan.line > first_line || (!*scan.at && scan.line == first_line)))
            return (opens_block || !scope.name) && write_name(&scan, name, qualified, size);
        if (scope.name)
            scan.scopes[scan.depth++] = scope;
    }
    return false;
}
