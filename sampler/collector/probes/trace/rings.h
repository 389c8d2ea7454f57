/* Takes a process's MPI calls out of its rings (sampler/trace_rings.h), and trusts none of them. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_TRACE_RINGS_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_TRACE_RINGS_H

#include "sampler/collector/core/watch.h"
#include "sampler/collector/probes/trace/file.h"
#include "sampler/trace_rings.h"

/* Taken at once, unless one call is longer. With the call that straddles its end left for the next
 * piece, any two pieces in a row are longer than that. */
#define TRACE_PIECE_BYTES (64 * KIB)
#define TRACE_PIECES_IN_RING (2 * TRACE_FIRST_RING_BYTES / TRACE_PIECE_BYTES + 1)

/* Start from {0}. */
struct call_rings {
    struct trace_area *area;
    uint64_t broken; /* a bit for each ring that made no sense */
};

/* How many rings the process has. The others here need that to be above 0. */
uint32_t call_rings_open(struct call_rings *rings, const struct watch *watch);
void call_rings_close(struct call_rings *rings);

/* All the calls that the process has made, be they in a ring or not. This one needs no ring. */
uint64_t call_rings_count_calls(const struct call_rings *rings, const struct watch *watch);

/* Moves some of the ring's calls into `*parcel` (drafts.h). Returns whether more are due. */
bool call_rings_take(struct call_rings *rings, const struct watch *watch, uint32_t index,
                     struct trace_parcel **parcel);

#endif
