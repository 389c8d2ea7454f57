/* Follows a process from its file's arrival to its end.
 *
 * A process gets a row in the state only once it has proved not to be brief. Until then its samples
 * wait in its rings, so a script's million small commands cost the state next to nothing. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_PROCESSES_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_PROCESSES_H

#include "sampler/collector/core/watch.h"

enum watch_outcome {
    WATCH_OPENED,
    WATCH_NOT_READY,
    WATCH_USELESS,
};

enum watch_outcome watch_open(struct collector *collector, const char *name, struct watch **opened);
void watch_close(const struct collector *collector, struct watch *watch);

/* Whether `watch` is of the same program as `later`, from before its sampler had started. If so it
 * goes on with the segment of `later`, which is closed. */
bool watch_was_start_of(const struct watch *watch, const struct watch *later);
void watch_take_segment(struct collector *collector, struct watch *watch, struct watch *later);

/* For after the folder was read. Whether the process has ended while its sampler was awaited, so
 * that its segment may have come since. If not, it does not end in this round. */
bool watch_ended_while_starting(struct collector *collector, struct watch *watch);

bool watch_deserves_row(const struct collector *collector, const struct watch *watch);
void watch_update(struct collector *collector, struct watch *watch);

/* One program has one name, by whichever link it was started. */
void watch_resolve_executable(struct watch *watch);

#endif
