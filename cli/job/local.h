/* Reports that are made here, from uploads at hand, with no server. */
#ifndef SITEPROF_CLI_JOB_LOCAL_H
#define SITEPROF_CLI_JOB_LOCAL_H

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/site/rules.h"

/* The site's, or the defaults where there is no site. */
struct rules *local_load_rules(struct error *err);

/* The one upload in a `siteprof run` folder. Returns `path`. */
char *local_folder_file(char path[PATH_MAX], const char *folder);
bool local_is_run_folder(const char *folder);

/* `step` is the one step to report on, or NULL for all. */
json_t *local_report_of_folder(const char *folder, const uint32_t *step, struct error *err);

/* Reads to the end of `in`: each upload is a 4-byte little-endian length, then an encoded Upload.
 */
json_t *local_report_of_stream(FILE *in, const uint32_t *step, struct error *err);

#endif
