/* Puts the sampler into the environment of a task that is about to start, or takes it out. */
#ifndef SITEPROF_COMMON_INJECT_INJECTION_H
#define SITEPROF_COMMON_INJECT_INJECTION_H

#include <stdbool.h>
#include <sys/types.h>

#include "common/base/error.h"
#include "common/inject/environment.h"
#include "common/inject/mode.h"

struct injection {
    const char *sampler;
    const char *step_folder;
    const char *exclude;
    unsigned rate_hz;
    pid_t tracer;
    bool outside_alone;
    struct mode mode;
    bool container_follows; /* the task's files are not yet those that the program will see */
};

/* The calling process's. */
extern const struct task_environment own_environment;

/* Whether the mode's files are there, and LD_PRELOAD can name the sampler. */
int injection_check(const char *sampler, struct mode mode, const char *collector,
                    struct error *err);

/* Removes what a task inherited from a profiled parent. */
void injection_remove(const struct task_environment *environment);

/* Call in the task's own process and as its user, just before the exec of `argv`. */
void injection_apply(const struct injection *injection, const struct task_environment *environment,
                     char *const argv[]);

#endif
