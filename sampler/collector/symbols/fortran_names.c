#include "sampler/collector/symbols/fortran_names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

/* Compilers fold the author's names to lower case, which leaves the capitals for their marks. */
#define LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"
#define SCOPES_MAX 8

/* The parts of a symbol that the author wrote, outermost first. */
struct scopes {
    size_t count;
    struct scope {
        const char *start;
        int length;
    } parts[SCOPES_MAX];
};

static bool add_scope(struct scopes *scopes, const char *start, const char *end)
{
    if (scopes->count == SCOPES_MAX || end <= start || !islower((unsigned char)*start)
        || start + strspn(start, LETTERS) < end)
        return false;
    scopes->parts[scopes->count++] = (struct scope){start, (int)(end - start)};
    return true;
}

/* A submodule follows its module after a dot. */
static bool add_module(struct scopes *scopes, const char *start, const char *end)
{
    const char *dot = memchr(start, '.', (size_t)(end - start));

    if (dot && !add_scope(scopes, start, dot))
        return false;
    return add_scope(scopes, dot ? dot + 1 : start, end);
}

/* The final underscore, or NULL. */
static const char *underscore_of(const char *symbol)
{
    const char *last = strrchr(symbol, '_');

    return last && !last[1] ? last : NULL;
}

/* __physics_MOD_sweep, and IBM's __physics_NMOD_sweep. */
static bool parse_gnu(struct scopes *scopes, const char *symbol)
{
    const char *mark = strstr(symbol, "_MOD_") ?: strstr(symbol, "_NMOD_");
    const char *procedure = mark ? strchr(mark + 1, '_') + 1 : NULL;

    if (!mark || mark <= symbol + 2 || !text_starts_with(symbol, "__")
        || !add_module(scopes, symbol + 2, mark))
        return false;
    /* The compiler's own procedures, such as __final_physics_Grid, have any letters. */
    scopes->parts[scopes->count++] = (struct scope){procedure, (int)strlen(procedure)};
    return true;
}

/* _QMphysicsFouterPinner: a module, submodules and hosts, and last the procedure. The main program
 * is a host with no name. */
static bool parse_llvm(struct scopes *scopes, const char *symbol)
{
    const char *at = symbol + strlen("_Q");
    char mark = '\0';

    if (!text_starts_with(symbol, "_Q"))
        return false;
    while (*at && mark != 'P') {
        const char *end = at + 1 + strspn(at + 1, LETTERS);
        bool is_main_program = *at == 'F' && end == at + 1;

        mark = *at;
        if (!strchr("MSFP", mark) || !(is_main_program || add_scope(scopes, at + 1, end)))
            return false;
        at = end;
    }
    return mark == 'P' && !*at;
}

/* inner$outer$physics_ */
static bool parse_cray(struct scopes *scopes, const char *symbol)
{
    const char *end = underscore_of(symbol);
    const char *mark;

    if (!end || !strchr(symbol, '$'))
        return false;
    for (; (mark = memrchr(symbol, '$', (size_t)(end - symbol))); end = mark) {
        if (!add_scope(scopes, mark + 1, end))
            return false;
    }
    return add_scope(scopes, symbol, end);
}

/* physics_mp_sweep_, and outer_IP_inner_ for an internal procedure. */
static bool parse_intel(struct scopes *scopes, const char *symbol)
{
    const char *end = underscore_of(symbol);
    const char *mark = strstr(symbol, "_mp_");
    const char *rest = mark ? mark + strlen("_mp_") : symbol;
    const char *inner = strstr(rest, "_IP_");

    if (!end || (!mark && !inner) || (mark && !add_module(scopes, symbol, mark))
        || (inner && !add_scope(scopes, rest, inner)))
        return false;
    return add_scope(scopes, inner ? inner + strlen("_IP_") : rest, end);
}

/* sweep_. NVIDIA's physics_sweep_ is one of these, since nothing tells where the module ends. */
static bool parse_external(struct scopes *scopes, const char *symbol)
{
    const char *end = underscore_of(symbol);

    return end && add_scope(scopes, symbol, end);
}

/* master.0.sweep_ is gfortran's body of a procedure that has ENTRY statements. */
static bool parse_entries(struct scopes *scopes, const char *symbol)
{
    return text_starts_with(symbol, "master.") && isdigit((unsigned char)symbol[strlen("master.")])
           && parse_external(scopes, strrchr(symbol, '.') + 1);
}

static void join(char name[LIMIT_TEXT_BYTES + 1], const struct scopes *scopes)
{
    char joined[LIMIT_TEXT_BYTES + 1 + 2 * SCOPES_MAX];
    char *end = joined;

    for (size_t i = 0; i < scopes->count; i++)
        end += sprintf(end, "%s%.*s", i > 0 ? "::" : "", scopes->parts[i].length,
                       scopes->parts[i].start);
    if (end - joined <= LIMIT_TEXT_BYTES)
        memcpy(name, joined, (size_t)(end - joined) + 1);
}

void fortran_name_tidy(char name[LIMIT_TEXT_BYTES + 1], enum fortran fortran)
{
    const struct {
        bool (*parse)(struct scopes *scopes, const char *symbol);
        bool applies;
    } manglings[] = {
        {parse_gnu, true},
        {parse_llvm, true},
        {parse_cray, true},
        {parse_entries, true},
        {parse_intel, fortran != FORTRAN_NOT_INTEL},
        {parse_external, fortran != FORTRAN_NOT_SEEN},
    };

    /* The main program is called what gfortran and Intel's compilers call it. */
    if (strcmp(name, "_QQmain") == 0 || strcmp(name, "MAIN_") == 0)
        stpcpy(name, "MAIN__");
    for (size_t i = 0; i < sizeof manglings / sizeof *manglings; i++) {
        struct scopes scopes = {0};

        if (manglings[i].applies && manglings[i].parse(&scopes, name)) {
            join(name, &scopes);
            return;
        }
    }
}
