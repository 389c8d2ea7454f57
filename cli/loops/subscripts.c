#include "cli/loops/subscripts.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "cli/loops/scalars.h"
#include "common/base/text.h"

#define RANK_MAX 15
#define MARK_BYTES 128 /* a name has up to 63 */
#define SEPARATOR " , "

/* A variable is written "procedure:name", and an element "procedure:name(first , second)". */
struct parsed_loop {
    const char *dump;
    char *text; /* from its DO to before the directive's end */
    struct lexeme index;
};

/* The name after the next colon. */
static struct lexeme next_variable(const char *at)
{
    at = strchr(at, ':');
    return at ? lexeme_next(at) : (struct lexeme){0};
}

/* Returns how many there are, or 0 if it is no plain element or section. */
static size_t read_subscripts(struct lexeme array, struct lexeme subscripts[RANK_MAX])
{
    const char *at = array.at + array.length;
    const char *start = at + 1;
    size_t count = 0;
    int depth = 0;

    for (bool is_open = *at == '('; is_open && *at && *at != '\n' && count < RANK_MAX; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth == 0 || (depth == 1 && text_starts_with(at, SEPARATOR))) {
            subscripts[count++] = (struct lexeme){start, (size_t)(at - start)};
            start = at + strlen(SEPARATOR);
        }
        if (depth == 0)
            return text_starts_with(at + 1, " %") ? 0 : count;
    }
    return 0;
}

/* Where its procedure's name begins. */
static const char *start_of(struct lexeme variable)
{
    const char *start = variable.at - strlen(":");

    while (isalnum((unsigned char)start[-1]) || start[-1] == '_')
        start--;
    return start;
}

/* The index itself, or that plus or minus a number, as "(- solve:i 1)". */
static bool follows_index(const struct parsed_loop *loop, struct lexeme subscript)
{
    struct lexeme variable = next_variable(subscript.at);
    const char *after = variable.at + variable.length;
    const char *end = subscript.at + subscript.length;

    if (!variable.at || !lexeme_equals(variable, loop->index) || after > end)
        return false;
    if (start_of(variable) == subscript.at)
        return after == end;
    return (text_starts_with(subscript.at, "(+ ") || text_starts_with(subscript.at, "(- "))
           && start_of(variable) == subscript.at + strlen("(+ ") && *after == ' '
           && after + 1 + strspn(after + 1, "0123456789_") == end - strlen(")");
}

/* size(), lbound() and ubound() touch no element. */
static bool is_only_measured(const struct parsed_loop *loop, struct lexeme use)
{
    static const char *const calls[] = {" size[((", " lbound[((", " ubound[((", "=lbound[(("};
    size_t before = (size_t)(start_of(use) - loop->text);

    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (before >= strlen(calls[i])
            && text_starts_with(loop->text + before - strlen(calls[i]), calls[i]))
            return true;
    }
    return false;
}

static bool is_always_used_with(const struct parsed_loop *loop, struct lexeme array, size_t place,
                                struct lexeme subscript)
{
    for (struct lexeme use = next_variable(loop->text); use.length > 0;
         use = next_variable(use.at)) {
        struct lexeme subscripts[RANK_MAX];

        if (lexeme_equals(use, array) && !is_only_measured(loop, use)
            && (read_subscripts(use, subscripts) <= place
                || !lexeme_equals(subscripts[place], subscript)))
            return false;
    }
    return true;
}

/* The declarations of the next procedure of that name, which come before its code. */
static struct lexeme next_declarations(const char *at, struct lexeme procedure)
{
    char mark[MARK_BYTES];
    const char *end;

    snprintf(mark, sizeof mark, "procedure name = %.*s\n", (int)procedure.length, procedure.at);
    at = strstr(at, mark);
    end = at ? strstr(at, "  code:") : NULL;
    return end ? (struct lexeme){at, (size_t)(end - at)} : (struct lexeme){0};
}

static const char *find_in(struct lexeme text, const char *part)
{
    return memmem(text.at, text.length, part, strlen(part));
}

static bool has_own_memory(struct lexeme declarations, struct lexeme array)
{
    static const char *const signs[] = {"POINTER",  "TARGET",      "COMMON",
                                        "VOLATILE", "CODIMENSION", "BIND"};
    struct lexeme entry;
    const char *end;
    char mark[MARK_BYTES];

    snprintf(mark, sizeof mark, "symbol: '%.*s'", (int)array.length, array.at);
    entry.at = find_in(declarations, mark);
    if (!entry.at)
        return false;
    entry.length = (size_t)(declarations.at + declarations.length - entry.at);
    end = find_in(entry, "symtree:");
    entry.length = end ? (size_t)(end - entry.at) : entry.length;
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        if (find_in(entry, signs[i]))
            return false;
    }
    return find_in(entry, "attributes:") != NULL;
}

/* Fortran lets no other name reach an array that is written, unless it is declared so. */
static bool may_have_other_name(const struct parsed_loop *loop, struct lexeme array)
{
    struct lexeme procedure = lexeme_next(start_of(array));
    struct lexeme declarations;
    bool is_declared = false;

    for (const char *at = loop->dump; (declarations = next_declarations(at, procedure)).length > 0;
         at = declarations.at + declarations.length) {
        if (!has_own_memory(declarations, array))
            return true;
        is_declared = true;
    }
    return !is_declared;
}

static bool keeps_to_own_elements(const struct parsed_loop *loop, struct lexeme array)
{
    struct lexeme subscripts[RANK_MAX];
    size_t count = read_subscripts(array, subscripts);

    for (size_t place = 0; place < count; place++) {
        if (follows_index(loop, subscripts[place])
            && is_always_used_with(loop, array, place, subscripts[place]))
            return !may_have_other_name(loop, array);
    }
    return false;
}

/* A statement may begin with a label. */
static bool is_harmless(const struct parsed_loop *parsed, const struct gimple_loop *loop,
                        const char *line)
{
    static const char *const without_effect[] = {"IF",    "ELSE",     "ENDIF", "END",
                                                 "CYCLE", "CONTINUE", "NOP"};
    struct lexeme word = lexeme_next(line + strspn(line, " 0123456789"));
    struct lexeme target = next_variable(line);

    for (size_t i = 0; i < sizeof without_effect / sizeof *without_effect; i++) {
        if (lexeme_is(word, without_effect[i]))
            return true;
    }
    if (target.length == 0 || (!lexeme_is(word, "ASSIGN") && !lexeme_is(word, "DO")))
        return false;
    if (lexeme_is(word, "DO") && target.at[target.length] != '=')
        return false;
    if (target.at[target.length] == '(')
        return keeps_to_own_elements(parsed, target);
    return scalar_use_of(loop, target).assignments > 0;
}

static bool has_only_harmless_lines(const struct parsed_loop *parsed,
                                    const struct gimple_loop *loop)
{
    for (const char *line = parsed->text; *line; line += strspn(line, "\n")) {
        if (line[strspn(line, " ")] > '\n' && !is_harmless(parsed, loop, line))
            return false;
        line += strcspn(line, "\n");
    }
    return true;
}

/* These reach an array by another name, of which its own declaration does not tell. */
static bool hides_uses(const char *dump)
{
    static const char *const signs[] = {"ASSOCIATE ",   "SELECT TYPE",    "SELECT RANK",
                                        "Equivalence:", "STATEMENT-PROC", "CRAY-POINTE"};

    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        if (strstr(dump, signs[i]))
            return true;
    }
    return false;
}

bool subscripts_prove_independence(const char *dump, const struct gimple_loop *loop)
{
    const char *mark = strstr(dump, SUBSCRIPTS_MARK);
    const char *start = mark ? strchr(mark, '\n') : NULL;
    const char *end = start ? strstr(start, "!$OMP END PARALLEL DO") : NULL;
    struct parsed_loop parsed = {.dump = dump};
    bool proved;

    if (!end || strstr(mark + 1, SUBSCRIPTS_MARK) || hides_uses(dump))
        return false;
    parsed.text = strndup(start, (size_t)(end - start));
    if (!parsed.text)
        return false;
    parsed.index = next_variable(parsed.text);
    proved = parsed.index.length > 0 && has_only_harmless_lines(&parsed, loop);
    free(parsed.text);
    return proved;
}
