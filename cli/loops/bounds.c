#include "cli/loops/bounds.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/loops/subscripts.h"
#include "common/base/text.h"

/* The loop's first line, or nothing. Only a statement within an expression takes more lines. */
static struct lexeme find_head(const char *parse, enum language language)
{
    bool is_c = language == LANGUAGE_C;
    const char *mark = strstr(parse, is_c ? SUBSCRIPTS_CLAUSE : SUBSCRIPTS_MARK);
    const char *head = mark ? strstr(mark, is_c ? " for (" : " DO ") : NULL;
    const char *end = head ? strchr(head, '\n') : NULL;

    return end && end[-1] != '{' ? (struct lexeme){head, (size_t)(end - head)} : (struct lexeme){0};
}

bool bounds_name(const char *parse, enum language language, struct lexeme variable)
{
    struct lexeme head = find_head(parse, language);

    if (head.length == 0)
        return true;
    for (struct lexeme name = lexeme_next(head.at); name.at < head.at + head.length;
         name = lexeme_after(name)) {
        if (lexeme_equals(name, variable))
            return true;
    }
    return false;
}

/* gcc writes an unsigned index's step of -2 as 254, 65534 and so on, by its width. */
static bool may_be_negative(unsigned long long step)
{
    return (step > 1U << 7 && step < 1U << 8) || (step > 1U << 15 && step < 1U << 16)
           || step > INT_MAX;
}

/* The head is as "for (i = 0; i < n; i = i + 2)", with the index first in its condition. */
bool bounds_may_wrap(const char *parse)
{
    struct lexeme head = find_head(parse, LANGUAGE_C);
    const char *condition = head.length > 0 ? memchr(head.at, ';', head.length) : NULL;
    const char *step = condition ? memrchr(head.at, ';', head.length) : NULL;
    struct lexeme index;
    bool goes_down = false;

    if (!step)
        return true;
    for (const char *at = step; *at != '\n'; at++)
        goes_down |= *at == '-' || (*at == '+' && may_be_negative(strtoull(at + 1, NULL, 10)));
    index = lexeme_next(condition);
    return !text_starts_with(index.at + index.length, goes_down ? " >" : " <");
}

/* For size(), gfortran fills an array descriptor of its own. */
bool bounds_write_memory(const struct gimple_loop *loop)
{
    for (size_t i = 0; i < loop->statements.count; i++) {
        const struct statement *statement = &loop->statements.items[i];

        if (statement->in_bounds && statement->writes_memory
            && !text_starts_with(statement->text, "parm."))
            return true;
    }
    return false;
}

/* Fortran's scalar arguments overlap nothing, and no store reaches an array's extents. */
static bool is_element(const struct statement *load, enum language language)
{
    if (load->callee.length > 0)
        return true;
    if (language == LANGUAGE_C)
        return strpbrk(load->value, "[*>") != NULL;
    return strchr(load->value, '[') && fnmatch("*[.>]dimD.*].[lu]boundD.*", load->value, 0) != 0;
}

bool bounds_read_elements(const struct gimple_loop *loop, enum language language)
{
    for (size_t i = 0; i < loop->statements.count; i++) {
        const struct statement *statement = &loop->statements.items[i];

        if (statement->in_bounds && statement->reads_memory && is_element(statement, language))
            return true;
    }
    return false;
}
