/* Has gcc compile copies of one source file in a folder of its own, for what it says of them.
 * Nothing that it makes is run or kept. */
#ifndef SITEPROF_CLI_LOOPS_COMPILER_H
#define SITEPROF_CLI_LOOPS_COMPILER_H

#include <limits.h>
#include <stdbool.h>

#include "common/base/buffer.h"
#include "common/base/error.h"

enum language {
    LANGUAGE_OTHER,
    LANGUAGE_C,
    LANGUAGE_FORTRAN,
    LANGUAGE_FIXED_FORTRAN,
};

struct compiler_choice {
    const char *program; /* NULL for gcc */
    const char *flags;   /* separated by blanks, or NULL */
};

/* Set the first three, and zero the rest. */
struct compilation {
    struct compiler_choice choice;
    const char *path; /* of the original, beside which its headers and modules may be */
    const char *source;

    char folder[PATH_MAX];
    char copy_name[32];

    /* From compilation_analyse(): the dumps before and after optimization, and gcc's messages. */
    struct buffer early;
    struct buffer late;
    struct buffer messages;
};

/* What became of a directive. */
struct trial {
    bool compiled;
    bool has_thread_locals;
    struct buffer messages;
    struct buffer parse; /* the front end's, with macros expanded */
};

enum language language_of(const char *path);

/* Runs the search for loops that can be made parallel. Release the compilation either way. */
int compilation_analyse(struct compilation *compilation, struct error *err);

/* Compiles with OpenMP, and with `directive` before that line. Release the trial either way. */
int compilation_try(const struct compilation *compilation, long line, const char *directive,
                    struct trial *trial, struct error *err);

void trial_release(struct trial *trial);
void compilation_release(struct compilation *compilation);

/* The start of that line, counted from 1; NULL if there are fewer. */
const char *source_line(const char *source, long line);

/* The first error among gcc's messages, without its place. It ends with its line. */
const char *compiler_error(const char *messages);

#endif
