/* The collector: one for each step and node, outside the job's processes, as the job's user.
 * This is what its parts share; rounds.h drives it. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_COLLECTOR_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_COLLECTOR_H

#include <dirent.h>

#include "common/base/clock.h"
#include "common/base/vector.h"
#include "common/inject/task_log.h"
#include "common/site/collector_link.h"
#include "common/site/rules.h"
#include "sampler/collector/symbols/symbolizer.h"

#define CALM_AFTER_NS (5 * NS_PER_S) /* with no new process */

struct collector {
    struct collector_settings settings;
    DIR *folder;
    struct rules *rules;
    struct state *state;
    struct symbolizer *symbolizer;
    struct outside *outside;
    uint64_t pid_namespace;
    uint64_t started_ns;
    uint64_t now_ns; /* when the present process's turn began */

    /* The files in the folder, oldest process first. */
    struct watch **watches;
    size_t watch_count;
    struct map watched;
    unsigned files_not_ready;
    uint64_t last_arrival_ns;

    struct discovery *discovery;
    struct attachments *attachments;

    VECTOR(struct departed) departed; /* rounds.c's */
    VECTOR(struct task_note) task_notes;
    char last_proxy[64];

    VECTOR(struct active_probe) probes;
    VECTOR(const struct active_probe *) sample_probes; /* those that see each sample */
    size_t probe_memory_bytes;                         /* what all of them keep in each watch */

    unsigned slowdown;       /* by which all sampling is slowed to keep within the budget */
    uint64_t signal_cost_ns; /* of a signal's delivery, which the handler cannot time */
    uint64_t samples;        /* read by this collector, for the budget */
    uint64_t handler_ns;
    uint64_t job_cpu_ns;
    uint64_t tracing_cpu_ns; /* ours for the trace's MPI calls and file, which no rate changes */
    bool answering;          /* a profile is taken after this round */
    bool hurried; /* a main thread blocks and wakes, or a trace's ring may fill, so look often */
};

#endif
