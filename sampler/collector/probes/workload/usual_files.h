/* The inputs that programs read from their working folder by a fixed name, such as VASP's INCAR.
 *
 * They are looked up by name and the folder is never listed. So the cost does not grow with the
 * folder, and no output or log of an earlier run is taken for an input. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_WORKLOAD_USUAL_FILES_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_WORKLOAD_USUAL_FILES_H

#include <stdint.h>

/* Of those last written before `start_ns`, or 0 if there is none. It may hang with the file system.
 */
uint64_t usual_files_hash(int folder_fd, uint64_t start_ns);

#endif
