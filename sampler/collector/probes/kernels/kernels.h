/* What the state keeps of a process's kernels_area.h. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_KERNELS_KERNELS_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_KERNELS_KERNELS_H

#include "sampler/collector/core/probe.h"

struct kernels_figures {
    uint32_t state;
    uint32_t code;
    uint64_t dropped;
    uint64_t unreported;
};

/* One record of the area, of any type. */
struct stored_gpu_record {
    uint32_t process;
    uint32_t offset;
    uint32_t type;
    uint32_t call;      /* of a stack or a site */
    uint32_t operation; /* of a site: an offset */
    uint32_t kind;      /* these four are an operation's */
    uint32_t name;
    uint64_t count;
    uint64_t bytes;
    uint64_t ns;
};

bool kernels_describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena);

#endif
