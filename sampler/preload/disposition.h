/* Keeps our handler on the sample signal, while the program sees, and gets, whatever it sets. */
#ifndef SITEPROF_SAMPLER_PRELOAD_DISPOSITION_H
#define SITEPROF_SAMPLER_PRELOAD_DISPOSITION_H

#include <signal.h>
#include <stdbool.h>

typedef int action_setter(int number, const struct sigaction *action, struct sigaction *old);

/* sigaction as the program sees it. `set` is the call that it meant to make. */
int disposition_change(action_setter *set, int number, const struct sigaction *action,
                       struct sigaction *old);

bool disposition_take_over(void);

/* Wraps the handlers that were set before the sampler started (handlers.h). */
void disposition_adopt_handlers(void);

/* Once the process has both threads and a use of its own for the sample signal, moves every timer
 * to the spare one (spare.h). */
void disposition_leave_signal_if_contested(void);

/* An ignored signal stays ignored across an exec. Returns whether to take it back on failure. */
bool disposition_hand_over_for_exec(void);
void disposition_take_back(void);

#endif
