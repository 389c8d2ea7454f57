#include "cli/loops/bounds.h"

#include <fnmatch.h>
#include <string.h>

#include "cli/loops/subscripts.h"
#include "common/base/text.h"

bool bounds_name(const char *parse, enum language language, struct lexeme variable)
{
    bool is_c = language == LANGUAGE_C;
    const char *mark = strstr(parse, is_c ? SUBSCRIPTS_CLAUSE : SUBSCRIPTS_MARK);
    const char *head = mark ? strstr(mark, is_c ? " for (" : " DO ") : NULL;
    const char *end = head ? strchr(head, '\n') : NULL;

    /* Only a statement within an expression takes more lines. */
    if (!end || end[-1] == '{')
        return true;
    for (struct lexeme name = lexeme_next(head); name.at < end; name = lexeme_after(name)) {
        if (lexeme_equals(name, variable))
            return true;
    }
    return false;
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
