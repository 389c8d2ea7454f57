/* Reads a command line by its command's row, with getopt_long(), so options may be abbreviated. */
#ifndef SITEPROF_COMMON_COMMAND_PARSE_H
#define SITEPROF_COMMON_COMMAND_PARSE_H

#include <stdint.h>

#include "common/command/command.h"

struct command_line {
    const struct command_table *table;
    const struct command *command;
    int argc;
    char **argv; /* the first is not read */

    char **operands; /* what command_parse() found besides options; ends with NULL */
    int operand_count;
};

struct given_option {
    const struct command_line *line;
    const struct command_option *option; /* valid during the call alone */
    const char *value;                   /* NULL if it has none */
    void *into;                          /* its field of the request */
};

/* In an option's row, stores it in `member` of the request. That is a bool for a flag, a
 * const char * for a text, or a uint32_t for a number from 1. */
#define OPTION_INTO(type, member)                                                                  \
    .field = offsetof(type, member), .take = _Generic(((type *)0)->member,                         \
                                         bool: option_take_flag,                                   \
                                         const char *: option_take_text,                           \
                                         uint32_t: option_take_positive)

int option_take_flag(const struct given_option *given);
int option_take_text(const struct given_option *given);
int option_take_positive(const struct given_option *given);

/* Takes the options into `request`, and answers --help. Returns KEEP_GOING or an exit status. */
int command_parse(struct command_line *line, void *request);

/* Likewise, and refuses whatever is not an option. */
int command_parse_options_alone(struct command_line *line, void *request);

/* The first word that is neither an option nor its value, or NULL. It takes no option. */
const char *command_first_operand(const struct command_line *line);

/* Prints what is wrong with the line, and leads to the help. Returns EXIT_USAGE. */
int command_refuse(const struct command_line *line, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Prints the help on stdout, and returns the exit status. */
int command_show_help(const struct command_line *line);

#endif
