/* Adds shares up by stack, in the area that the collector reads. Changes need the tracker's lock.
 */
#ifndef SITEPROF_SAMPLER_HEAP_ROWS_H
#define SITEPROF_SAMPLER_HEAP_ROWS_H

#include "sampler/heap/share.h"
#include "sampler/heap/stacks.h"

uint64_t rows_live_bytes(void);

/* Until then shares go to HEAP_ROW_EARLY. */
void rows_open(struct heap_area *area, uint64_t now_ns);
bool rows_are_open(void);
bool rows_are_in(const struct heap_area *area);

/* For the changes that follow. */
void rows_set_time(uint64_t now_ns);

void rows_note_interval(uint64_t bytes);

/* The stack's row, which is made if need be. Its share must be added before the next call. */
uint32_t rows_find(const struct heap_stack *stack);

void rows_add(const struct share *share);
void rows_release(const struct share *share);

/* For a fork's child. */
void rows_forget(void);

#endif
