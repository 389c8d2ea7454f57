/* Starts our own programs, and ends them by a deadline. It needs libc alone and is safe in a
 * process with threads, so the plugin may use it inside slurmstepd. */
#ifndef SITEPROF_COMMON_BASE_CHILD_H
#define SITEPROF_COMMON_BASE_CHILD_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/base/buffer.h"

#define CHILD_FDS 4

struct account {
    uid_t uid;
    gid_t gid;
    gid_t *groups;
    size_t group_count;
};

/* The child has every signal blocked, since a job's signals are not meant for it, and no
 * descriptor but these. */
struct child_plan {
    char *const *argv;             /* begins with the program's path */
    char *const *envp;             /* NULL for none */
    int fds[CHILD_FDS];            /* its descriptors 0 to 3; -1 for /dev/null */
    const struct account *account; /* NULL to stay who we are */
    const char *cgroup;            /* the folder of one to join if it can; NULL or empty for none */
    bool own_group;                /* else it dies with the calling thread */
    bool sibling;                  /* with own_group: it is our parent's child, not ours */
    bool expendable;               /* the first to go when memory runs out */
    int further_fd;                /* its descriptor 4; 0 for none */
};

pid_t child_start(const struct child_plan *plan);

/* Reaps the child, after killing it (and a group of its own) if it is still there at `deadline`
 * (clock.h). Returns its wait status, or -1 if it was late or somebody else reaped it. */
int child_finish(pid_t pid, int64_t deadline);

/* Runs a child to its end, gathering at most `limit` bytes of its descriptor 1 in `output` and of
 * its descriptor 2 in `complaint`. Returns as child_finish does. */
int child_run(struct child_plan plan, int64_t deadline, size_t limit, struct buffer *output,
              struct buffer *complaint);

#endif
