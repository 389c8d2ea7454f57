/* Tells the collector which processes are a step's tasks, and how they ended. It is a file that
 * only grows, so that a collector started late, or again, misses nothing. */
#ifndef SITEPROF_COMMON_INJECT_TASK_LOG_H
#define SITEPROF_COMMON_INJECT_TASK_LOG_H

#include <stdint.h>

/* A step's folder holds these two. */
#define STEP_TASK_LOG "tasks"
#define STEP_SEGMENTS "segments" /* belongs to the job's user */

#define TASK_STARTED (-1)

struct task_note {
    uint32_t pid;
    int32_t wait_status; /* or TASK_STARTED */
};

/* What their parent knows once all of a step's tasks on a node have ended. */
struct tasks_end {
    int32_t wait_status; /* the first failure, else 0 */
    uint64_t cpu_us;     /* with all that they waited for; 0 if not known */
};

void task_log_append(const char *step_folder, struct task_note note);

#endif
