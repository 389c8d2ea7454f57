/* The file that -o names, or stdout where `path` is NULL. */
#ifndef SITEPROF_CLI_OUTPUT_H
#define SITEPROF_CLI_OUTPUT_H

#include <stdio.h>

#include "common/base/error.h"

FILE *output_open(const char *path, struct error *err);

/* `result` is that of the writing. Returns it, or -1 if the file has not taken all. */
int output_close(FILE *out, const char *path, int result, struct error *err);

#endif
