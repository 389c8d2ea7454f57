/* The process's side of its traffic counts (sampler/traffic.h), and the wrappers' private memory.
 * All of it is safe in a signal handler, takes no lock, and leaves errno alone. */
#ifndef SITEPROF_SAMPLER_FULL_COUNTING_H
#define SITEPROF_SAMPLER_FULL_COUNTING_H

#include "sampler/preload/process.h"
#include "sampler/traffic.h"

/* Maps the traffic counts at their first use. NULL if the process is not sampled, or there is no
 * room. */
struct traffic_counts *counting_traffic(void);

void counting_reset_after_fork(void);

/* Says that something could not be counted, so that no figure of this process is shown. */
void counting_give_up(void);
extern _Atomic bool counting_given_up;

/* To precede each write to a place in the traffic counts. It gives up if the program has hidden
 * them. `surely` is for the kernel to be asked (guard.h). */
bool counting_can_write(const void *place, bool surely);

/* Say that MPI calls pass us by, or may. Then none of the process's are shown. */
void counting_note_bypass(void);
void counting_suspect_bypass(bool suspected);
extern _Atomic bool counting_is_bypassed; /* by the first */

/* Says that the counts of files lack something. */
void counting_note_file_bypass(enum file_bypass way);

/* False once the process has confined itself, when even reading the clock may kill it. */
static inline bool counting_is_on(void)
{
    return __builtin_expect(!process.confined, 1) && process.active;
}

/* Zeroed pages, or NULL after giving up. The program's allocator is never called. */
void *counting_allocate(size_t size);
void counting_free(void *memory, size_t size);

/* Claims the next of `limit` places. Fails if there are no more. */
bool counting_claim(_Atomic uint32_t *count, uint32_t limit, uint32_t *index);

#endif
