/* What becomes of a process that ends without a row of its own. Those of one program, parent and
 * shape of command are added to one row, a sum, with their samples. Plumbing, and whatever finds no
 * room, is only counted.
 *
 * Each is added exactly once, wherever we are killed. One process is added at a time: the state
 * first notes its id and what the figures will be, every later store can be repeated, and its file
 * goes last. A collector that finds both the note and the file does it all again. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_BRIEF_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_BRIEF_H

#include "sampler/collector/core/watch.h"

/* After the round's updates and endings. Marks as `waiting` what must stay for another round. */
void brief_add_ended(struct collector *collector);

#endif
