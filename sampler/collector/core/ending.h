/* How processes ended. The word of whoever reaped one counts most, then its own, then ours. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_ENDING_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_ENDING_H

#include "sampler/collector/core/watch.h"

/* For a process that has gone. */
void ending_settle(const struct state *state, struct watch *watch);

/* What to report. A kill of a whole cgroup leaves no parent to tell of it. */
Ending ending_of(const struct stored_process *row);

/* The row of the program, if any, that the process on `info` ran before. */
struct stored_process *ending_find_before_exec(struct state *state,
                                               const struct process_info *info);

/* Marks that program. */
void ending_note_exec(struct state *state, const struct process_info *info);

/* Applies what a process noted of its children, up to the start of this round. */
void ending_read_events(const struct collector *collector, struct watch *watch);

void ending_note_task(struct state *state, uint64_t pid_namespace, uint32_t pid, int wait_status);

/* For a process with no sampler whose main thread has just ended. Linux tells its status only until
 * its parent has reaped it, so this is a race that may be lost. */
void ending_catch(const struct state *state, struct watch *watch);

/* Takes the process's totals, which include the programs before an exec. */
void ending_note_cpu(struct stored_process *row, uint64_t user_us, uint64_t system_us);

/* A kill for lack of memory is a SIGKILL while the cgroup's count of such kills rose. */
void ending_watch_memory(struct state *state, struct watch *watch);
void ending_note_memory_kills(const struct state *state, struct watch *watch);

#endif
