/* What a Python runs, by its command line. */
#ifndef SITEPROF_COMMON_BASE_PYTHON_COMMAND_H
#define SITEPROF_COMMON_BASE_PYTHON_COMMAND_H

#include <stdbool.h>

#include "common/base/limits.h"

/* Takes a file's name without its folder. */
bool python_is_interpreter(const char *program);

/* The name of its script or module, which lies in `copy`; NULL if it runs neither. */
const char *python_script(const char *command, char copy[LIMIT_TEXT_BYTES + 1]);

#endif
