/* sigaltstack as the program sees it: our signal stack is hidden, and its own seems to be set. */
#ifndef SITEPROF_SAMPLER_PRELOAD_ALTSTACK_H
#define SITEPROF_SAMPLER_PRELOAD_ALTSTACK_H

#include <signal.h>

typedef int stack_setter(const stack_t *stack, stack_t *old);

/* `set` is the call that the program meant to make. */
int altstack_change(stack_setter *set, const stack_t *stack, stack_t *old);

#endif
