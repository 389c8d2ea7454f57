/* A subcommand that asks one of the server's questions: its filters, and its answer as a table, as
 * JSON or as CSV. */
#ifndef SITEPROF_CLI_QUESTIONS_QUESTION_H
#define SITEPROF_CLI_QUESTIONS_QUESTION_H

#include "analysis/report/table.h"
#include "common/command/parse.h"

#define QUESTION_MAX_OPTIONS 6

/* An option that is sent as the parameter of its name, with '_' for '-'. */
#define QUESTION_PARAMETER(name, value, help)                                                      \
    {                                                                                              \
        name, value, help, .take = question_take_parameter                                         \
    }

/* An option that has it exit with 3 if the answer has rows. */
#define QUESTION_CHECK(name, help)                                                                 \
    {                                                                                              \
        name, NULL, help, .take = question_take_check                                              \
    }

struct question_command {
    const char *name; /* of the subcommand, and of the question */
    const char *summary;
    const char *about;
    const char *examples;
    const char *if_empty; /* said instead of a table without rows, when there are jobs */
    struct command_option options[QUESTION_MAX_OPTIONS + 1];
    struct column columns[TABLE_MAX_COLUMNS + 1];
};

/* A question as a row of the table of commands. */
struct question_row {
    struct command command;
    const struct question_command *question;
    char about[1024];
};

void question_row_init(struct question_row *row, const struct question_command *question);

int question_take_parameter(const struct given_option *given);
int question_take_check(const struct given_option *given);

#endif
