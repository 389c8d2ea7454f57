/* Makes an ELF file of what a process has loaded of one: its dynamic symbols and its unwind data.
 * Only root may open a file that nothing but a mapping holds. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_LOADED_COPY_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_LOADED_COPY_H

#include <stdint.h>

/* Of the file whose first page is at `head_at` in the process. Returns a descriptor, or -1. */
int loaded_copy_make(int process_fd, uint64_t head_at);

#endif
