/* A subcommand that asks one of the server's questions: its filters, and its answer as a table, as
 * JSON or as CSV. */
#ifndef SITEPROF_CLI_QUESTIONS_QUESTION_H
#define SITEPROF_CLI_QUESTIONS_QUESTION_H

#include "analysis/report/table.h"
#include "common/command/parse.h"
#include "common/site/questions.h"

struct question_command {
    const char *name; /* of the question in common/site/questions.c, which gives its options */
    const char *summary;
    const char *about;
    const char *examples;
    const char *if_empty; /* said instead of a table without rows, when there are jobs */
    bool has_check;       /* it takes --check, and then exits with 3 if the answer has rows */
    struct column columns[TABLE_MAX_COLUMNS + 1];
};

/* A question as a row of the table of commands. */
struct question_row {
    struct command command;
    const struct question_command *question;
    char about[1024];
    struct command_option options[1 + QUESTION_MAX_PARAMETERS + 1]; /* its own */
    struct phrase option_names[QUESTION_MAX_PARAMETERS];
};

void question_row_init(struct question_row *row, const struct question_command *question);

#endif
