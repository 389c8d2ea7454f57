/* How a program describes itself to the build and to the shell:
 *
 *     PROGRAM --man-page DATE [COMMAND]
 *     PROGRAM --complete WORD...
 */
#ifndef SITEPROF_COMMON_COMMAND_DESCRIBE_H
#define SITEPROF_COMMON_COMMAND_DESCRIBE_H

#include "common/command/command.h"

/* Returns KEEP_GOING if the arguments ask for neither, and otherwise the exit status. */
int describe_if_asked(const struct command_table *table, int argc, char **argv);

#endif
