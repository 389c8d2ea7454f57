/* A command's --help. */
#ifndef SITEPROF_COMMON_COMMAND_HELP_H
#define SITEPROF_COMMON_COMMAND_HELP_H

#include <stdio.h>

#include "common/command/command.h"

void help_print(const struct command_table *table, const struct command *command, FILE *out);

#endif
