/* Keeps the segment's area in step with the process's listing. The first three are to be called
 * through tally_call_locked(). */
#ifndef SITEPROF_SAMPLER_COUNTS_SHARING_H
#define SITEPROF_SAMPLER_COUNTS_SHARING_H

/* If it is not yet open. A fork does that at its first counted call. */
void sharing_open(void);

/* Must come before a new function's first call can be counted. */
void sharing_update(void);

/* Tells the collector that the counts are not whole. */
void sharing_give_up(void);

/* What can be updated with no system call. */
void sharing_update_doubts(void);

/* From the next update on, rows have room for matrix sizes. */
void sharing_want_shapes(void);

#endif
