/* A command's man page, in roff. */
#ifndef SITEPROF_COMMON_COMMAND_MANUAL_H
#define SITEPROF_COMMON_COMMAND_MANUAL_H

#include "common/command/command.h"

/* Prints on stdout. */
void manual_print(const struct command_table *table, const struct command *command,
                  const char *date);

#endif
