/* Some calls are interposed by way of another: wait by wait4, execl by execve. That is right only
 * if the loader would have bound libc's. A rival is a definition in a library between ours and
 * libc: another tool's wrapper, or a program's own function of that name, of any type.
 *
 * These libraries are loaded at the start and stay, so all of this is safe at any time. */
#ifndef SITEPROF_SAMPLER_PRELOAD_RIVALS_H
#define SITEPROF_SAMPLER_PRELOAD_RIVALS_H

#include "sampler/arch/machine.h"

#define RIVALLED_NAMES(X)                                                                          \
    X(_Exit)                                                                                       \
    X(bsd_signal)                                                                                  \
    X(execl)                                                                                       \
    X(execle)                                                                                      \
    X(execlp)                                                                                      \
    X(execv)                                                                                       \
    X(execvp)                                                                                      \
    X(getline)                                                                                     \
    X(sigignore)                                                                                   \
    X(sigprocmask)                                                                                 \
    X(sigset)                                                                                      \
    X(sigwait)                                                                                     \
    X(sigwaitinfo)                                                                                 \
    X(ssignal)                                                                                     \
    X(sysv_signal)                                                                                 \
    X(wait)                                                                                        \
    X(wait3)                                                                                       \
    X(waitpid)

enum rivalled {
#define NUMBER(name) RIVAL_##name,
    RIVALLED_NAMES(NUMBER)
#undef NUMBER
    RIVALS
};

/* Looks them all up, which spares each fork's child the pages that it would touch to do so. */
void rivals_prepare(void);

/* NULL if there is none. */
void *rival_of(enum rivalled name);

/* The next definition, which may be libc's. It is what dlsym would find with RTLD_NEXT, but may be
 * asked for in a signal handler, or by an allocator that is starting. */
void *rival_or_libc(const char *name);

/* The older version of `name` in the file that defines `present`, or NULL if it has none. */
void *rival_or_libc_superseded(const char *name, const void *present);

/* Like rival_or_libc, for several at once. It fills the places that are empty. */
typedef char rival_name[20];
void rivals_or_libc(const rival_name *names, void **functions, size_t count);

/* Exports `name` as its rival if it has one, and else as `own`. */
#define EXPORT_UNLESS_RIVALLED(name, own)                                                          \
    __attribute__((used)) static const void *choose_##name(void)                                   \
    {                                                                                              \
        return rival_of(RIVAL_##name) ?: (const void *)(own);                                      \
    }                                                                                              \
    MACHINE_DEFINE_DISPATCHER(name, choose_##name)

#endif
