/* Works out which launch a process belongs to, and its rank there. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_IDENTITY_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_IDENTITY_H

#include "common/inject/process_info.h"
#include "common/site/collector_link.h"
#include "profile.pb-c.h"

struct identity {
    Launcher launcher;
    char launch[128];
    uint32_t rank;
    uint32_t ranks;
    bool task;
    char proxy[64];    /* the address that the nearest Hydra proxy above it reports to */
    uint32_t flux_job; /* the hash of the Flux job that it is in */
};

/* `parent` is NULL if the parent is not known; `last_proxy` then stands in for its proxy. */
void identity_find(struct identity *identity, const struct process_info *info,
                   const struct identity *parent, const char *last_proxy,
                   const struct collector_settings *step);

#endif
