/* Keeps a mapping that has gone, or is protected, from killing the program through our accesses.
 *
 * A checkpointer hides shared mappings while it writes, a program may unmap ours and use the place,
 * and code is moved to huge pages under the walker's feet. So:
 * - Each of our shared mappings holds a mark, which is checked before anything there is written.
 * - A fault of ours is caught, since every handler of SIGSEGV and SIGBUS asks `guard_catch` first.
 *   Where it might not be, the check asks the kernel instead of trying.
 *
 * All of it is safe in a signal handler, and leaves errno alone. */
#ifndef SITEPROF_SAMPLER_PRELOAD_GUARD_H
#define SITEPROF_SAMPLER_PRELOAD_GUARD_H

#include <stdbool.h>

#include "sampler/preload/kernel.h"
#include "sampler/segment.h"

#define FAULT_SIGNAL_BITS (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS))

/* Under which a sample is taken. */
#define GUARD_SAMPLE_MASK (~FAULT_SIGNAL_BITS)

/* Reads a word, or gives 0 where that faults and the fault is caught. */
static inline uint64_t guard_load(const uint64_t *address)
{
    return machine_marked_load(address);
}

/* Whether `mark` is still there and has that value, which is never 0. The first is quick as long as
 * a fault would be caught. The second takes a system call, and does not rely on that. */
bool guard_check(const uint64_t *mark, uint64_t value);
bool guard_check_surely(const uint64_t *mark, uint64_t value);

enum guarded {
    GUARDED_SEGMENT,
    GUARDED_FAR_AREA,
    GUARDED_SOURCES,
    GUARDED_FIRST_ADDON,
    /* The one that the calling thread is about to use. */
    GUARDED_SLOT = GUARDED_FIRST_ADDON + (AREAS - AREA_FIRST_ADDON),
};

/* Names a mapping that may go between a check and the accesses that follow. If one of those faults,
 * its page is made writable again. */
void guard_watch(enum guarded which, const void *start, size_t size);
bool guard_watches(uintptr_t address);

/* The code of the add-on that writes to that mapping, whose faults there are ours too. */
void guard_add_code(enum guarded which, struct address_range code);

/* For a sample: fails if `work` was abandoned at a fault. */
bool guard_run(void (*work)(void *argument), void *argument);

/* For the handlers of SIGSEGV and SIGBUS. If it returns true they must return at once. */
bool guard_catch(int number, siginfo_t *info, ucontext_t *context);

/* Tells whether the present handler of a signal asks `guard_catch`. */
void guard_note_handler(int number, bool catches);
bool guard_has_handler(void);

/* Tells that the calling thread may have blocked SIGSEGV. */
void guard_doubt_mask(void);

#endif
