#include "analysis/core/ending.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

/* What Slurm puts in place of the wait status of a task that the kernel killed for its memory. */
#define SLURM_OUT_OF_MEMORY 253

/* glibc has sigabbrev_np() only since 2.32. */
#define NAMED_SIGNAL(name) [name] = #name
static const char *const signal_names[] = {
    NAMED_SIGNAL(SIGHUP),  NAMED_SIGNAL(SIGINT),    NAMED_SIGNAL(SIGQUIT), NAMED_SIGNAL(SIGILL),
    NAMED_SIGNAL(SIGTRAP), NAMED_SIGNAL(SIGABRT),   NAMED_SIGNAL(SIGBUS),  NAMED_SIGNAL(SIGFPE),
    NAMED_SIGNAL(SIGKILL), NAMED_SIGNAL(SIGUSR1),   NAMED_SIGNAL(SIGSEGV), NAMED_SIGNAL(SIGUSR2),
    NAMED_SIGNAL(SIGPIPE), NAMED_SIGNAL(SIGALRM),   NAMED_SIGNAL(SIGTERM), NAMED_SIGNAL(SIGXCPU),
    NAMED_SIGNAL(SIGXFSZ), NAMED_SIGNAL(SIGVTALRM), NAMED_SIGNAL(SIGPROF), NAMED_SIGNAL(SIGIO),
    NAMED_SIGNAL(SIGPWR),  NAMED_SIGNAL(SIGSYS),
};

struct ending ending_of_wait_status(uint32_t status)
{
    if ((status & 0xff) == SLURM_OUT_OF_MEMORY)
        return (struct ending){ENDING__OUT_OF_MEMORY, 0};
    if (WIFEXITED(status))
        return (struct ending){ENDING__EXIT, WEXITSTATUS(status)};
    if (WIFSIGNALED(status))
        return (struct ending){ENDING__SIGNAL, WTERMSIG(status)};
    return (struct ending){ENDING__UNKNOWN, 0};
}

bool ending_is_failure(struct ending ending)
{
    return ending.kind == ENDING__SIGNAL || ending.kind == ENDING__OUT_OF_MEMORY
           || (ending.kind == ENDING__EXIT && ending.code != 0);
}

int ending_weight(struct ending ending)
{
    switch (ending.kind) {
    case ENDING__OUT_OF_MEMORY:
        return 7;
    case ENDING__SIGNAL:
        return ending.code == SIGTERM || ending.code == SIGKILL ? 4 : 6;
    case ENDING__EXIT:
        return ending.code ? 5 : 0;
    case ENDING__RUNNING:
        return 3;
    case ENDING__EXEC:
        return 1;
    default:
        return 2;
    }
}

const char *ending_kind_name(struct ending ending)
{
    switch (ending.kind) {
    case ENDING__OUT_OF_MEMORY:
        return "out_of_memory";
    case ENDING__SIGNAL:
        return "signal";
    case ENDING__EXIT:
        return "exit";
    case ENDING__RUNNING:
        return "running";
    case ENDING__EXEC:
        return "exec";
    default:
        return "unknown";
    }
}

void ending_describe(struct ending ending, char *text, size_t size)
{
    bool named =
        ending.code < sizeof signal_names / sizeof *signal_names && signal_names[ending.code];

    if (ending.kind == ENDING__SIGNAL && named)
        snprintf(text, size, "signal %s", signal_names[ending.code]);
    else if (ending.kind == ENDING__SIGNAL || ending.kind == ENDING__EXIT)
        snprintf(text, size, "%s %u", ending_kind_name(ending), ending.code);
    else if (ending.kind == ENDING__OUT_OF_MEMORY)
        snprintf(text, size, "out of memory");
    else if (ending.kind == ENDING__RUNNING)
        snprintf(text, size, "still running");
    else if (ending.kind == ENDING__EXEC)
        snprintf(text, size, "went on as another program");
    else
        snprintf(text, size, "exit status not seen");
}
