/* Reads one loop out of a dump of gcc's, made with -fdump-tree-PASS-lineno-uid-blocks-vops.
 *
 * There a variable that lives in a register has a new name for each assignment, as sum_12, and a
 * PHI statement joins those that meet. Any other is memory, and is named with its number, as
 * sumD.345. */
#ifndef SITEPROF_CLI_LOOPS_GIMPLE_H
#define SITEPROF_CLI_LOOPS_GIMPLE_H

#include <stdbool.h>
#include <stddef.h>

#include "common/base/vector.h"

/* A part of a text. It is empty for none. */
struct lexeme {
    const char *at;
    size_t length;
};

struct statement {
    const char *text;     /* without its places in the source */
    const char *value;    /* what follows the first " = ", or else all of it */
    struct lexeme result; /* the register's name that it assigns */
    struct lexeme callee;
    struct lexeme origin; /* the place in the source, if it writes memory */
    size_t block;
    bool is_phi;
    bool reads_memory;
    bool writes_memory;
    bool in_loop;
    bool in_head;   /* the loop's first block */
    bool in_bounds; /* before the loop, but from its line on */
};

/* Start from {0}. */
struct gimple_loop {
    char *function;                      /* the dump's text of the function, cut into lines */
    char *declarations;                  /* a whole copy */
    VECTOR(struct statement) statements; /* of the whole function */
    bool innermost;
    bool has_other_exit;    /* than its condition, as by exit() or longjmp() */
    bool has_unplaced_loop; /* the function has a loop whose line gcc does not know */
};

/* Fails unless exactly one loop has its condition on that line. Release it either way. */
int gimple_read_loop(struct gimple_loop *loop, const char *dump, const char *file_name, long line);
void gimple_release(struct gimple_loop *loop);

/* Statements in the loop that assign to memory, other than by a call. */
bool statement_is_store(const struct statement *statement);
size_t gimple_count_stores(const struct gimple_loop *loop);

/* Whether they have as many stores from each place in the source. A count alone would miss that
 * gcc has split one, as that of a complex number, and moved another out of the loop. */
bool gimple_has_same_stores(const struct gimple_loop *a, const struct gimple_loop *b);

/* Whether each call that may write is still one. gcc inlines some whatever its flags, as memcpy()
 * and intrinsics, and may then keep what they wrote in a register. */
bool gimple_keeps_calls(const struct gimple_loop *late, const struct gimple_loop *early);

/* NULL for a parameter. */
const struct statement *gimple_definition(const struct gimple_loop *loop, struct lexeme name);

/* Whether two things in the function have that name in the source. */
bool gimple_is_ambiguous(const struct gimple_loop *loop, struct lexeme variable);

/* The first name or number from `at` on. */
struct lexeme lexeme_next(const char *at);

static inline struct lexeme lexeme_after(struct lexeme lexeme)
{
    return lexeme_next(lexeme.at + lexeme.length);
}

#define for_each_lexeme(lexeme, text)                                                              \
    for (struct lexeme lexeme = lexeme_next(text); (lexeme).length > 0;                            \
         (lexeme) = lexeme_after(lexeme))

bool lexeme_equals(struct lexeme a, struct lexeme b);
bool lexeme_is(struct lexeme lexeme, const char *text);
bool lexeme_is_register(struct lexeme lexeme);

/* Its name in the source; empty for one that the compiler made up. */
struct lexeme lexeme_variable(struct lexeme lexeme);

#endif
