/* What an interpreter or a virtual machine runs, by its command line. */
#ifndef SITEPROF_COMMON_BASE_SCRIPT_COMMAND_H
#define SITEPROF_COMMON_BASE_SCRIPT_COMMAND_H

#include "common/base/limits.h"

/* The name of the script, module, class or jar of a Python, R, Julia, Node or Java, which lies in
 * `copy`. NULL for any other program, and where the command does not tell. `program` has no folder.
 */
const char *script_of_command(const char *program, const char *command,
                              char copy[LIMIT_TEXT_BYTES + 1]);

#endif
