#include "sampler/collector/symbols/long_names.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "common/base/hash.h"
#include "common/base/text.h"

#define GAP "..."
#define HASH_BYTES sizeof "#0123456789ab"
#define KEPT_LEVELS_MAX 8
#define END_BYTES ((LIMIT_TEXT_BYTES - 2 * strlen(GAP) - HASH_BYTES) / 2)

struct shortening {
    char text[LIMIT_TEXT_BYTES + 1];
    size_t length;    /* which may be more than there is room for */
    const char *hash; /* empty once it has been written */
};

static void add(struct shortening *out, const char *text, size_t length)
{
    if (out->length + length <= LIMIT_TEXT_BYTES)
        *(char *)mempcpy(out->text + out->length, text, length) = '\0';
    out->length += length;
}

static void add_gap(struct shortening *out)
{
    add(out, GAP, strlen(GAP));
    add(out, out->hash, strlen(out->hash));
    out->hash = "";
}

/* The signs in `operator<<` and in `->` are no brackets. */
static size_t token_length(const char *at)
{
    if (*at == 'o' && text_starts_with(at, "operator"))
        return strlen("operator") + strspn(at + strlen("operator"), "<>=-");
    return *at == '-' && at[1] == '>' ? 2 : 1;
}

/* Keeps that many levels of template arguments. Returns whether the result fits. */
static bool keep_levels(struct shortening *out, const char *name, size_t levels)
{
    size_t depth = 0;

    for (const char *at = name; *at && out->length <= LIMIT_TEXT_BYTES; at += token_length(at)) {
        if (*at == '>' && depth-- == 0)
            return false;
        if (depth <= levels)
            add(out, at, token_length(at));
        if (*at == '<' && depth++ == levels)
            add_gap(out);
    }
    return depth == 0 && out->length <= LIMIT_TEXT_BYTES;
}

void long_name_fit(char fitted[LIMIT_TEXT_BYTES + 1], const char *name)
{
    size_t length = strlen(name);
    char hash[HASH_BYTES];

    if (length <= LIMIT_TEXT_BYTES) {
        memcpy(fitted, name, length + 1);
        return;
    }
    snprintf(hash, sizeof hash, "#%012" PRIx64, hash_text(0, name) >> 16);
    for (size_t levels = KEPT_LEVELS_MAX + 1; levels-- > 0;) {
        struct shortening out = {.hash = hash};

        if (keep_levels(&out, name, levels)) {
            memcpy(fitted, out.text, out.length + 1);
            return;
        }
    }
    snprintf(fitted, LIMIT_TEXT_BYTES + 1, "%.*s" GAP "%s" GAP "%.*s", (int)END_BYTES, name, hash,
             (int)END_BYTES, name + length - END_BYTES);
}
