/* Runs one of Slurm's commands and collects what it prints. */
#ifndef SITEPROF_INGEST_SLURM_COMMAND_H
#define SITEPROF_INGEST_SLURM_COMMAND_H

#include <stdint.h>

#include "common/base/buffer.h"
#include "common/base/error.h"

/* Finds `argv[0]` in PATH. Its times come as seconds since the epoch, and `slurm_conf`, unless "",
 * is its slurm.conf. It is killed at `deadline`, or when `stop_fd` becomes readable.
 * `output` gets stdout and stderr together. Fails unless the command exits with 0. */
int command_run(const char *const argv[], const char *slurm_conf, int64_t deadline, int stop_fd,
                struct buffer *output, struct error *err);

#endif
