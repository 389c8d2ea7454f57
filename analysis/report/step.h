/* Slurm's step numbers as people write them: "0", "batch", "interactive", "extern". */
#ifndef SITEPROF_ANALYSIS_REPORT_STEP_H
#define SITEPROF_ANALYSIS_REPORT_STEP_H

#include <stdbool.h>
#include <stdint.h>

#define STEP_NAME_SIZE 16

/* Returns `name`. */
char *step_format(uint32_t step_id, char name[STEP_NAME_SIZE]);

/* Takes a name or a number. */
bool step_parse(const char *text, uint32_t *step_id);

#endif
