/* Tells a thread that is blocked on a pipe, a socket or a terminal, and so waits for another
 * program or a person, from one that waits for a file system. It asks only /proc, and never the
 * file's own file system, which may hang. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_CHANNEL_H
#define SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_CHANNEL_H

#include <sys/types.h>

/* `system_call` is the text of the thread's file "syscall". Returns the name for a frame of kind
 * CHANNEL, or NULL. */
const char *channel_of_thread(int process_fd, pid_t tid, const char *system_call);

#endif
