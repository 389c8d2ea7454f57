/* Keeps a collector running for a step's folder, and gets profiles from it.
 *
 * The collector answers each byte on its stdin with a frame (buffer.h) that holds the profile so
 * far, and ends when stdin does. It runs as the job's user, so its answers are opaque bytes here.
 */
#ifndef SITEPROF_COMMON_SITE_COLLECTOR_LINK_H
#define SITEPROF_COMMON_SITE_COLLECTOR_LINK_H

#include "common/base/child.h"
#include "common/site/config.h"

#define COLLECTOR_TASK_LOG_FD 3
#define COLLECTOR_STATE_FD 4
#define COLLECTOR_MEMORY_MIB_MAX 96

struct collector_settings {
    const char *segments; /* these two are set by the link */
    int state_fd;         /* 0 if there is no file for the state */
    const char *debug_dirs;
    const char *counters;
    bool gpus;
    const char *exclude;
    bool outside_alone;
    const char *rules_file; /* may be NULL */
    unsigned rate_hz;
    unsigned budget_ppm;
    unsigned memory_mib; /* for its state */
    bool in_job;         /* the step is Slurm's, and not a `siteprof run` */
    unsigned
        kill_above_mib; /* Slurm kills the step for more than this resident; 0 if it does not */
    uint32_t step_id;
    uint32_t step_tasks; /* 0 unless srun started the step */

    /* For mode trace alone. */
    const char *trace_folder; /* NULL or empty in other modes */
    const char *trace_mib;    /* as the user wrote it; NULL or empty for the default */
    const char *node;
};

/* The site's settings, for work that is no srun step. */
struct collector_settings collector_settings_of(const struct config *config, struct mode mode);

int collector_settings_parse(struct collector_settings *settings, char *const argv[],
                             struct error *err);

struct collector_link {
    const char *folder;
    struct collector_settings settings;
    const struct account *account;
    const char *cgroup; /* as in a child_plan */

    /* Start these as 0. */
    pid_t pid;
    int socket;
    int state_fd; /* it stays open for the next collector */
};

/* Only for a process whose children are to take turns with the link. */
void collector_link_open_state(struct collector_link *link);

/* Starts the collector, and again whenever it dies. Returns true at `until` (clock.h), and false as
 * soon as `stop_fd` can be read or is closed. */
bool collector_link_tend(struct collector_link *link, int stop_fd, int64_t until);

/* If the collector is dead or does not answer, a fresh one takes up its state. */
int collector_link_fetch(struct collector_link *link, int64_t deadline, struct buffer *profile,
                         struct error *err);

void collector_link_close(struct collector_link *link);

#endif
