/* A subcommand that asks one of the server's questions: its filters, and its answer as a table, as
 * JSON or as CSV. */
#ifndef SITEPROF_CLI_QUESTIONS_QUESTION_H
#define SITEPROF_CLI_QUESTIONS_QUESTION_H

#include "cli/table.h"

#define QUESTION_MAX_OPTIONS 6

struct question_option {
    const char *name;
    const char *value;     /* for the help: "NAME", or the choices as "run|program|user"; NULL for
                              a flag, which is sent as "yes" */
    const char *help;      /* one line */
    const char *parameter; /* its name in the API; NULL for an option that is not sent */
};

struct question_command {
    const char *name; /* of the subcommand, and of the question */
    const char *about;
    const char *examples;
    const char *if_empty; /* said instead of a table without rows, when there are jobs */
    struct question_option options[QUESTION_MAX_OPTIONS];
    struct column columns[TABLE_MAX_COLUMNS + 1];

    /* If set, it gives the exit status once the answer is printed. `values` are those of `options`,
     * each NULL if not given. */
    int (*judge)(const json_t *answer, const char *const values[]);
};

/* Gets the arguments from the subcommand's name on, and returns the exit status. */
int question_run(const struct question_command *command, int argc, char **argv);

#endif
