/* The collector's copies of files' unwind data: one for each module, filled page by page as walks
 * need it. So a walk reads next to nothing of a process but its stack. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_UNWIND_TABLES_H
#define SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_UNWIND_TABLES_H

#include "sampler/collector/outside/remote.h"
#include "sampler/unwind/cfi.h"

struct unwind_tables;

struct unwind_tables *unwind_tables_create(void);
void unwind_tables_destroy(struct unwind_tables *tables);

/* The rules at an address of that image. `fde` lasts as long as the tables. */
bool unwind_tables_find(struct unwind_tables *tables, struct remote *remote,
                        const struct image *image, uintptr_t pc, struct fde *fde, struct row *row);

#endif
