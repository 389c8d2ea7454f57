/* Tells builds apart by their code and data where the linker gave them no build id.
 *
 * Paths in the data are left out, since conda writes its environment's prefix into the files that
 * it installs. So are symbols and debug information. The value is stored, and must never change. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_CONTENT_ID_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_CONTENT_ID_H

#include <stdint.h>

/* Reads at most 1 MiB of each section. Returns 0 if the file has none, or cannot be read. Adds
 * to `bytes_read`. */
uint64_t content_id_of(int fd, uint64_t *bytes_read);

#endif
