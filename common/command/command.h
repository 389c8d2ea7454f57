/* A program's commands as a table. The same rows are parsed (parse.h), and printed as --help
 * (help.h), as man pages (manual.h) and as the shell's completions (completion.h). */
#ifndef SITEPROF_COMMON_COMMAND_COMMAND_H
#define SITEPROF_COMMON_COMMAND_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

#define KEEP_GOING (-1) /* in place of an exit status */
#define COMMAND_MAX_GROUPS 4

struct command_line;
struct given_option;

/* A word that may be typed, with its meaning. A list of them ends with one that has no name. */
struct command_word {
    const char *name;
    const char *help;
};

struct command_option {
    const char *name;
    const char *value; /* "NAME", or the choices as "run|program|user"; NULL for a flag */
    const char *help;  /* NULL to leave it out of the help */

    /* Checks and stores it, and returns KEEP_GOING or an exit status. See OPTION_INTO(). */
    int (*take)(const struct given_option *given);
    size_t field; /* the offset in the command's request at which `take` stores it */

    char letter;
    bool value_is_optional;
    struct command_word (*choice_at)(size_t index); /* values that each get a row of the help */
};

/* Its options come from `options` or from `option_at`, and end with one that has no name. */
struct option_group {
    const struct command_option *options;
    struct command_option (*option_at)(size_t index);
    const char *heading;
    size_t field; /* is added to theirs, so that commands with other requests can share them */
};

/* Its texts are broken into lines by hand, and have no final newline. */
struct command {
    const char *name; /* "" for the program as a whole */
    const char *summary;
    const char *usage; /* a form in each line, after the name; an indented line goes on with one */
    const char *about;
    const char *examples;
    struct option_group groups[COMMAND_MAX_GROUPS];

    /* Words that it takes. With no heading they are commands of its own, of which it takes one. */
    struct command_word (*word_at)(size_t index);
    const char *words_heading;

    bool ends_in_command; /* options end at the first other word, since the rest are not its own */
    int (*run)(struct command_line *line); /* returns the exit status */
};

struct command_table {
    const char *program;
    const char *tagline;
    int manual_section;
    const struct command *overview;
    const struct command *(*command_at)(size_t index); /* NULL after the last */
    bool refuses_with_help; /* a wrong command line gets the whole help, not a pointer to it */
};

/* Returns NULL if there is none of that name. */
const struct command *command_find(const struct command_table *table, const char *name);

/* Both return one without a name after the last. The words of the overview are the commands. */
struct command_word command_word_at(const struct command_table *table,
                                    const struct command *command, size_t index);
struct command_option option_group_at(const struct option_group *group, size_t index);

/* The options of all its groups as one list, each with its whole offset in `field`. */
struct command_option command_option_at(const struct command *command, size_t index);
size_t command_count_options(const struct command *command);

#endif
