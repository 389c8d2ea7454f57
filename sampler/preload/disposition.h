/* Keeps our handler on the sample signal, while the program sees, and gets, whatever it sets. */
#ifndef SITEPROF_SAMPLER_PRELOAD_DISPOSITION_H
#define SITEPROF_SAMPLER_PRELOAD_DISPOSITION_H

#include <stdbool.h>

bool disposition_take_over(void);

/* Whether the program has a handler of its own for the sample signal. */
bool disposition_program_handles(void);

/* An ignored signal stays ignored across an exec. Returns whether to take it back on failure. */
bool disposition_hand_over_for_exec(void);
void disposition_take_back(void);

#endif
