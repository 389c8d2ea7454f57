/* The text of an array's report, from the server's JSON (docs/api.md). */
#ifndef SITEPROF_CLI_JOB_ARRAY_TEXT_H
#define SITEPROF_CLI_JOB_ARRAY_TEXT_H

#include <jansson.h>
#include <stdio.h>

void array_print(const json_t *array, FILE *out);

#endif
