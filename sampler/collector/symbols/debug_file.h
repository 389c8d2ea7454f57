/* Finds the separate debug file of a stripped program or library, on this node's own file systems.
 */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_DEBUG_FILE_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_DEBUG_FILE_H

#include <elfutils/libdwfl.h>

/* For a session of libdw. They last until the next call. `debug_dirs` is colon-separated. */
const Dwfl_Callbacks *debug_file_callbacks(const char *debug_dirs);

#endif
