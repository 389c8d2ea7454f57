/* Turns a process's ledger (sampler/traffic.h) into its message, within the bounds of limits.h. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_TRAFFIC_READER_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_TRAFFIC_READER_H

#include "common/base/arena.h"
#include "profile.pb-c.h"

/* `fd` is the segment's, and `launch_ranks` shortens the lists of a very wide run. The message
 * lives in `arena`. NULL if memory runs out or the ledger cannot be read. */
ProfileTraffic *ledger_read(int fd, uint32_t launch_ranks, struct arena *arena);

/* These add what they leave out to the unlisted files and to the unplaced bytes. */
void ledger_keep_files(ProfileTraffic *ledger, size_t most);
void ledger_drop_peers(ProfileTraffic *ledger);

#endif
