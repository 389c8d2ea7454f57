/* The functions that the sampler interposes, as the next library in line defines them, and those
 * that it calls but must not link, since a program's glibc may be older than ours. */
#ifndef SITEPROF_SAMPLER_PRELOAD_NEXT_H
#define SITEPROF_SAMPLER_PRELOAD_NEXT_H

#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "sampler/unwind/object.h"

#define EXPORT __attribute__((visibility("default")))

/* No call into the loader, which may allocate, to reach a thread's variable. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* glibc's second name for sigaction, which sanitizers leave alone. */
int __sigaction(int signal, const struct sigaction *action, struct sigaction *old);

/* What ppoll becomes under _FORTIFY_SOURCE. */
int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                const sigset_t *mask, size_t fds_size);

/* Headers declare it from glibc 2.35 on. */
#if !__GLIBC_PREREQ(2, 35)
object_finder _dl_find_object;
#endif

#define NEXT_FUNCTIONS(X)                                                                          \
    X(__ppoll_chk)                                                                                 \
    X(__sigaction)                                                                                 \
    X(__sysv_signal)                                                                               \
    X(_dl_find_object)                                                                             \
    X(_exit)                                                                                       \
    X(dlclose)                                                                                     \
    X(epoll_pwait)                                                                                 \
    X(execve)                                                                                      \
    X(execvpe)                                                                                     \
    X(fexecve)                                                                                     \
    X(getauxval)                                                                                   \
    X(posix_spawn)                                                                                 \
    X(posix_spawnp)                                                                                \
    X(ppoll)                                                                                       \
    X(prctl)                                                                                       \
    X(pselect)                                                                                     \
    X(pthread_create)                                                                              \
    X(pthread_key_create)                                                                          \
    X(pthread_setspecific)                                                                         \
    X(pthread_sigmask)                                                                             \
    X(sigaction)                                                                                   \
    X(sigaltstack)                                                                                 \
    X(signal)                                                                                      \
    X(sigpending)                                                                                  \
    X(sigsuspend)                                                                                  \
    X(sigtimedwait)                                                                                \
    X(thrd_create)                                                                                 \
    X(wait4)                                                                                       \
    X(waitid)

struct next_functions {
#define DECLARE(name) __typeof__(name) *(name);
    NEXT_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* The first call looks them all up. What the process's glibc lacks is NULL. */
const struct next_functions *next(void);

/* Before glibc 2.34, libpthread and libdl may be loaded after the start. This looks again for a
 * function of theirs that was missing. */
#define NEXT_EVEN_IF_LATE(name) (next()->name ?: next_look_again()->name)
const struct next_functions *next_look_again(void);

#endif
