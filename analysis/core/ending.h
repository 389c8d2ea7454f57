/* How a process, a run or a job ended. */
#ifndef SITEPROF_ANALYSIS_CORE_ENDING_H
#define SITEPROF_ANALYSIS_CORE_ENDING_H

#include "analysis/core/job.h"

struct ending ending_of_wait_status(uint32_t status);
bool ending_is_failure(struct ending ending);

/* When one rank fails the others are killed, so the ending that tells the cause weighs most. */
int ending_weight(struct ending ending);

/* "exit", "signal", "out_of_memory", "exec", "running" or "unknown". */
const char *ending_kind_name(struct ending ending);

/* Writes "exit 0", "signal SIGSEGV", "out of memory", ... */
void ending_describe(struct ending ending, char *text, size_t size);

#endif
