#include "sampler/collector/outside/channel.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sampler/collector/core/procfs.h"

struct channel_sign {
    const char *pattern;
    const char *name;
};

/* What a descriptor's link reads. */
static const struct channel_sign links[] = {
    {"pipe:*", "(pipe)"},
    {"socket:*", "(socket)"},
    {"/dev/@(pts/*|ptmx|tty*|console)", "(terminal)"},
    {"anon_inode:*@(eventfd|timerfd|signalfd|inotify)*", "(event)"},
    {NULL, NULL},
};

/* The kernel's function in which the thread sleeps. */
static const struct channel_sign sleeps[] = {
    {"@(*pipe_*|wait_for_partner*|fifo_open*)", "(pipe)"},
    {"@(sk_stream_wait_*|sk_wait_data*|sock_alloc_send_*|unix_stream_*)", "(socket)"},
    {NULL, NULL},
};

static const char *match(const struct channel_sign *signs, const char *text)
{
    while (signs->pattern && fnmatch(signs->pattern, text, FNM_EXTMATCH) != 0)
        signs++;
    return signs->name;
}

static const char *by_descriptor(int process_fd, pid_t tid, unsigned fd)
{
    char name[64];
    char link[64] = "";

    snprintf(name, sizeof name, "task/%d/fd/%u", tid, fd);
    return readlinkat(process_fd, name, link, sizeof link - 1) > 0 ? match(links, link) : NULL;
}

/* A named pipe's link is a path like any other, and a call with two descriptors may wait for
 * either.
 */
static const char *by_sleep(int process_fd, pid_t tid)
{
    char name[64];
    char function[128];

    snprintf(name, sizeof name, "task/%d/wchan", tid);
    procfs_read(process_fd, name, function, sizeof function);
    return match(sleeps, function);
}

const char *channel_of_thread(int process_fd, pid_t tid, const char *system_call)
{
    char *arguments;

    switch (strtol(system_call, &arguments, 10)) {
    case SYS_read:
    case SYS_readv:
    case SYS_preadv2:
    case SYS_write:
    case SYS_writev:
    case SYS_pwritev2:
        return by_descriptor(process_fd, tid, (unsigned)strtoull(arguments, NULL, 16))
                   ?: by_sleep(process_fd, tid);
    case SYS_openat:
    case SYS_sendfile:
    case SYS_splice:
        return by_sleep(process_fd, tid);
    default:
        return NULL;
    }
}
