/* Finds the caller of a blocked function that keeps its return address in a register, as on Arm.
 * Linux tells no register but SP and PC.
 *
 * The caller has saved its own return address in its frame, and the call before that address names
 * the caller. It is believed if its code does call the blocked function, and its unwind rules there
 * put that address just where it was found. A caller that was called through a pointer is not
 * found. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_LINK_REGISTER_H
#define SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_LINK_REGISTER_H

#include "sampler/collector/outside/unwind_tables.h"
#include "sampler/unwind/cursor.h"

/* `cursor` is in the function that starts at `function`, where `rules` hold. It gets the link
 * register, and the frame pointer if the caller's rules need that. */
bool link_register_recover(struct unwind_tables *tables, struct remote *remote,
                           struct cursor *cursor, uintptr_t function, const struct rules *rules);

/* Gives `cursor` the frame pointer of that function, by the link register that it has saved. */
bool link_register_find_frame(struct remote *remote, struct cursor *cursor, uintptr_t function);

#endif
