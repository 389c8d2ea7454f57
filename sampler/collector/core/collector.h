/* The collector: one for each step and node, outside the job's processes, as the job's user. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_COLLECTOR_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_COLLECTOR_H

#include <dirent.h>

#include "common/base/buffer.h"
#include "common/site/collector_link.h"
#include "sampler/collector/probes/resources/node.h"
#include "sampler/collector/symbols/symbolizer.h"

struct collector {
    struct collector_settings settings;
    DIR *folder;
    struct state *state;
    struct catalog *catalog;
    uint64_t pid_namespace;
    uint64_t now_ns; /* when the present process's turn began */

    /* The files in the folder, oldest process first. */
    struct watch **watches;
    size_t watch_count;
    struct map watched;
    unsigned files_not_ready;
    uint64_t last_arrival_ns;

    struct buffer task_notes;
    char last_proxy[64];
    struct workload *workloads; /* being fingerprinted; never freed, as a thread may hang in one */

    struct energy energy;
    uint64_t node_polled_ns;

    unsigned slowdown;       /* by which all sampling is slowed to keep within the budget */
    uint64_t signal_cost_ns; /* of a signal's delivery, which the handler cannot time */
    uint64_t samples;        /* read by this collector, for the budget */
    uint64_t handler_ns;
    uint64_t job_cpu_ns;
    bool answering; /* a profile is taken after this round */
    bool hurried;   /* a main thread blocks and wakes, so look often */
};

/* Takes up whatever an earlier collector left in the folder. */
struct collector *collector_create(const struct collector_settings *settings, struct error *err);
void collector_destroy(struct collector *collector);

/* Finds new processes, reads what all have written, and lets go of those that ended. */
void collector_round(struct collector *collector, int task_log_fd);

/* Only looks at the threads that are due for it. */
void collector_glance(struct collector *collector);

#endif
