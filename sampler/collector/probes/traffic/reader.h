/* Turns a process's traffic counts (sampler/traffic.h) into its message, within the bounds of
 * limits.h. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_TRAFFIC_READER_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_TRAFFIC_READER_H

#include "common/base/arena.h"
#include "profile.pb-c.h"

/* `fd` is the segment's, and `launch_ranks` shortens the lists of a very wide run. The message
 * lives in `arena`. NULL if memory runs out or the traffic counts cannot be read. */
ProfileTraffic *traffic_read(int fd, uint32_t launch_ranks, struct arena *arena);

/* These add what they leave out to the unlisted files and to the unplaced bytes. */
void traffic_keep_files(ProfileTraffic *traffic, size_t most);
void traffic_drop_peers(ProfileTraffic *traffic);

#endif
