/* The process that tends the collector for `siteprof run` and writes the profile. It is in a
 * session of its own, so even a SIGKILL of everything else leaves a profile and no samples in
 * tmpfs. */
#ifndef SITEPROF_CLI_RUN_SUPERVISOR_H
#define SITEPROF_CLI_RUN_SUPERVISOR_H

#include "common/inject/mode.h"
#include "common/inject/task_log.h"
#include "common/site/collector_link.h"

struct supervisor_plan {
    struct collector_link link;
    struct mode mode;
    const char *output;
    int output_fd;
    unsigned snapshot_interval_s;
    uint64_t start_us;
};

struct supervisor {
    pid_t pid;
    int socket;
};

int supervisor_start(struct supervisor *supervisor, struct supervisor_plan *plan,
                     struct error *err);

/* Has it write the final profile and remove the step's folder. */
int supervisor_finish(struct supervisor *supervisor, struct tasks_end end, struct error *err);

#endif
