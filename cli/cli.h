/* What the commands of `siteprof` share. */
#ifndef SITEPROF_CLI_CLI_H
#define SITEPROF_CLI_CLI_H

#include <stdio.h>

#include "common/base/error.h"
#include "common/command/parse.h"
#include "common/command/program.h"

#define CLI_NAME "siteprof"
#define CLI_HELP_WORDS "--help|-h|help"

#define cli_fail(...) program_fail(CLI_NAME, __VA_ARGS__)
#define cli_finish_output() program_finish_output(CLI_NAME)

#endif
