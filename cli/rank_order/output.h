/* A plan as files for the launchers, as JSON, and as text made from that JSON. */
#ifndef SITEPROF_CLI_RANK_ORDER_OUTPUT_H
#define SITEPROF_CLI_RANK_ORDER_OUTPUT_H

#include <jansson.h>
#include <stdio.h>

#include "cli/rank_order/setting.h"

#define HOST_FILE_NAME "hostfile"
#define MPICH_FILE_NAME "MPICH_RANK_ORDER"

/* files.c. Makes the folder. With no node names there is no host file, and an old one is removed.
 */
int plan_write_files(const struct plan *plan, const struct setting *setting, const char *folder,
                     struct error *err);

/* json.c. Returns NULL for lack of memory. */
json_t *plan_to_json(const struct plan *plan, const struct setting *setting, const char *folder);

/* text.c */
void plan_print(const json_t *plan, FILE *out);

#endif
