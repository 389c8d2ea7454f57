/* Stands before those handlers of the program's that concern us, unseen by it:
 * - one that asks for a signal stack would get ours, and is moved (delivery.h);
 * - one for SIGSEGV or SIGBUS must not be given our faults (guard.h);
 * - while one runs that blocks them, our faults cannot be caught.
 *
 * The kernel is given a stub that stands for the handler with its mask and flags, for good. So one
 * system call changes an action whole, and an action that is saved and restored without libc works.
 * All of it is safe in a signal handler and after vfork. */
#ifndef SITEPROF_SAMPLER_PRELOAD_HANDLERS_H
#define SITEPROF_SAMPLER_PRELOAD_HANDLERS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

static inline bool action_is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Turns the program's action into the kernel's. Returns whether that has a stub. */
bool handlers_wrap(int number, struct sigaction *action);

/* The reverse. */
void handlers_unwrap(struct sigaction *action);

/* Wraps the action that the kernel has already. */
void handlers_adopt(int number);

/* For an add-on that runs the program's instructions elsewhere; see `add_stubs` in addon.h. From
 * then on the handler of a fault there sees it at the instruction's own place. */
void handlers_note_displaced_code(uintptr_t (*origin_of)(uintptr_t pc),
                                  uintptr_t (*resume_at)(uintptr_t pc, uintptr_t address));

/* Whether every handler of that signal is to be wrapped. */
bool handlers_watch_signal(int number);

#endif
