/* What the shell may offer for the word that is being typed. */
#ifndef SITEPROF_COMMON_COMMAND_COMPLETION_H
#define SITEPROF_COMMON_COMMAND_COMPLETION_H

#include "common/command/command.h"

/* `words` follow the program's name, and the last is the one being typed. Prints one offer in each
 * line on stdout, and none where a file's name may follow. */
void completion_print(const struct command_table *table, char *const *words, int count);

#endif
