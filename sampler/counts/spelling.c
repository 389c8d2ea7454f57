#include "sampler/counts/spelling.h"

#include <string.h>

#include "common/base/text.h"

struct piece {
    const char *start;
    size_t length;
};

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static bool is_among(char letter, const char *letters)
{
    return letter != '\0' && strchr(letters, letter);
}

/* A name that is too long stays cut, and can then be asked for only by a pattern. */
static void append(char *name, const char *text, size_t length)
{
    size_t used = strlen(name);

    if (length > SPELLING_BYTES - 1 - used)
        length = SPELLING_BYTES - 1 - used;
    memcpy(name + used, text, length);
    name[used + length] = '\0';
}

static void append_scope(char *name, const char *prefix, struct piece piece)
{
    if (name[0])
        append(name, "::", 2);
    append(name, prefix, strlen(prefix));
    append(name, piece.start, piece.length);
}

/* C++ writes an identifier after its length. */
static struct piece read_identifier(const char **at)
{
    struct piece piece = {0};

    for (; is_digit(**at); ++*at)
        piece.length = piece.length * 10 + (size_t)(**at - '0');
    piece.start = *at;
    piece.length = strnlen(piece.start, piece.length);
    *at += piece.length;
    return piece;
}

static const char *skip_past(const char *at, char last)
{
    const char *found = strchr(at, last);

    return found ? found + 1 : at + strlen(at);
}

/* From I to its E. In a literal, an array's bound and a reference, digits are no lengths. */
static const char *skip_template_arguments(const char *at)
{
    int depth = 0;

    do {
        bool abbreviated = is_among(at[0], "SD") && at[1] >= 'a' && at[1] <= 'z';

        if (is_digit(*at)) {
            read_identifier(&at);
        } else if (at[0] == 'L' && at[1] >= 'a' && at[1] <= 'z') {
            at = skip_past(at, 'E');
        } else if (at[0] == 'E' && is_digit(at[1]) && at[1 + strspn(at + 1, "0123456789")] == 'E') {
            at = skip_past(at + 1, 'E'); /* the value of a literal of a nested type */
            depth -= 2;
        } else if (abbreviated && at[1] != 'v') {
            at += 2;
        } else if (abbreviated || is_among(*at, "STA")) {
            at = skip_past(at, '_');
        } else {
            depth += is_among(*at, "IJNXFL") - (*at == 'E');
            at++;
        }
    } while (depth > 0 && *at);
    return at;
}

static bool is_rust_hash(struct piece piece)
{
    return piece.length == 17 && piece.start[0] == 'h'
           && strspn(piece.start + 1, "0123456789abcdef") == 16;
}

/* Returns what follows the component, or NULL for one that is not understood. */
static const char *read_component(const char *at, char *name, struct piece *last)
{
    if (is_digit(*at)) {
        *last = read_identifier(&at);
        if (!text_starts_with(last->start, "_GLOBAL__N") && !is_rust_hash(*last))
            append_scope(name, "", *last);
        return at;
    }
    if (*at == 'I')
        return skip_template_arguments(at);
    if (*at == 'L')
        return at + 1;
    if (*at == 'B') {
        at++;
        read_identifier(&at);
        return at;
    }
    /* D0 is left out: that destructor calls one of the others. */
    if (is_among(at[0], "CD") && is_among(at[1], "12") && last->start)
        append_scope(name, at[0] == 'D' ? "~" : "", *last);
    else if (text_starts_with(at, "St"))
        append_scope(name, "std", (struct piece){"", 0});
    else if (text_starts_with(at, "cl"))
        append_scope(name, "operator", (struct piece){"", 0});
    else
        return NULL;
    return at + 2;
}

static bool read_cxx(const char *symbol, char *name)
{
    struct piece last = {0};
    const char *at = symbol + strlen("_Z");

    if (!text_starts_with(symbol, "_Z"))
        return false;
    if (*at != 'N') {
        while (at && !last.start)
            at = read_component(at, name, &last);
        return at != NULL;
    }
    for (at += 1 + strspn(at + 1, "rVKRO"); at && *at != 'E';)
        at = read_component(at, name, &last);
    return at != NULL;
}

/* A procedure of a module, by gfortran, Intel's compilers and flang. */
static bool read_module_procedure(struct piece stem, char *name)
{
    static const char *const forms[][3] = {
        {"__", "_MOD_", ""}, {"", "_mp_", "_"}, {"_QM", "P", ""}};

    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        const char *module = stem.start + strlen(forms[i][0]);
        const char *end = stem.start + stem.length - strlen(forms[i][2]);
        const char *mark;
        const char *procedure;

        if (!text_starts_with(stem.start, forms[i][0]) || !(mark = strstr(module, forms[i][1])))
            continue;
        procedure = mark + strlen(forms[i][1]);
        if (procedure >= end || !text_starts_with(end, forms[i][2]))
            continue;
        append_scope(name, "", (struct piece){module, (size_t)(mark - module)});
        append_scope(name, "", (struct piece){procedure, (size_t)(end - procedure)});
        return true;
    }
    return false;
}

/* Patching what is no function's entry could break it, so every suffix must be known. */
static enum symbol_role role_of(const char *suffixes)
{
    static const char *const of_clones[] = {".constprop", ".isra",        ".lto_priv",  ".llvm",
                                            ".__uniq",    ".specialized", ".localalias"};
    enum symbol_role role = SYMBOL_ENTRY;

    while (*suffixes) {
        size_t length = 1 + strcspn(suffixes + 1, ".");
        bool known = is_digit(suffixes[1]);

        for (size_t i = 0; i < sizeof of_clones / sizeof *of_clones; i++)
            known |= spelling_fits(of_clones[i], suffixes, length);
        if (spelling_fits(".part", suffixes, length))
            role = SYMBOL_PART;
        else if (!known)
            return SYMBOL_INSIDE;
        suffixes += length;
    }
    return role;
}

void spelling_of(const char *symbol, struct spelling *spelling)
{
    const char *own_name = strstr(symbol, "_MOD_") ?: symbol; /* a submodule follows a dot */
    const char *suffixes = own_name + strcspn(own_name, ".@");
    struct piece stem = {symbol, (size_t)(suffixes - symbol)};

    spelling->role = stem.length > 0 && *suffixes != '@' ? role_of(suffixes) : SYMBOL_INSIDE;
    spelling->stem_length = stem.length;
    spelling->name[0] = '\0';
    if (stem.length == 0 || read_cxx(symbol, spelling->name))
        return;
    spelling->name[0] = '\0';
    if (!read_module_procedure(stem, spelling->name))
        append(spelling->name, symbol, stem.length - (suffixes[-1] == '_'));
}

bool spelling_fits(const char *pattern, const char *text, size_t length)
{
    const char *after_star = NULL;
    size_t resume = 0;

    for (size_t at = 0; at < length;) {
        if (*pattern == '*') {
            after_star = ++pattern;
            resume = at;
        } else if (*pattern == text[at]) {
            pattern++;
            at++;
        } else if (after_star) {
            pattern = after_star;
            at = ++resume;
        } else {
            return false;
        }
    }
    while (*pattern == '*')
        pattern++;
    return *pattern == '\0';
}
