/* The process that tends the collector for `siteprof run` and writes the profile. It is in a
 * session of its own, so even a SIGKILL of everything else leaves a profile and no samples in
 * tmpfs. */
#ifndef SITEPROF_CLI_RUN_SUPERVISOR_H
#define SITEPROF_CLI_RUN_SUPERVISOR_H

#include "common/inject/mode.h"
#include "common/site/collector_link.h"

struct keeper_plan {
    struct collector_link link;
    enum mode mode;
    const char *output;
    int output_fd;
    unsigned snapshot_interval_s;
    uint64_t start_us;
};

struct keeper {
    pid_t pid;
    int socket;
};

int keeper_start(struct keeper *keeper, struct keeper_plan *plan, struct error *err);

/* Has it write the final profile and remove the step's folder. */
int keeper_finish(struct keeper *keeper, int wait_status, struct error *err);

#endif
