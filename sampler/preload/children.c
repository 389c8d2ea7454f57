/* Notes how children ended. A process that a signal kills cannot say so itself, and one that is not
 * sampled has only its parent to tell its CPU time. */
#include <sys/resource.h>

#include "common/base/clock.h"
#include "sampler/preload/next.h"
#include "sampler/preload/opening.h"
#include "sampler/preload/process.h"
#include "sampler/preload/rivals.h"
#include "sampler/preload/writer.h"

/* A script's thousands of brief commands would crowd out the endings that matter. */
#define CPU_WORTH_NOTING_US 5000

static void note_child(pid_t pid, int status, const struct rusage *usage)
{
    struct event event = {.pid = (uint32_t)pid, .wait_status = (uint16_t)status};

    if (usage) {
        event.cpu_known = true;
        event.user_us = timeval_us(usage->ru_utime);
        event.system_us = timeval_us(usage->ru_stime);
    }
    if (!WIFSIGNALED(status)
        && (!WIFEXITED(status) || (usage && event.user_us + event.system_us < CPU_WORTH_NOTING_US)))
        return;
    if (process_is_sampled() && opening_segment())
        writer_add_event(&event);
}

EXPORT pid_t wait4(pid_t wanted, int *status, int options, struct rusage *usage)
{
    struct rusage own_usage;
    int own_status;
    pid_t pid;

    status = status ? status : &own_status;
    usage = usage ? usage : &own_usage;
    pid = next()->wait4(wanted, status, options, usage);
    if (pid > 0)
        note_child(pid, *status, usage);
    return pid;
}

static pid_t wait_with_usage(int *status, int options, struct rusage *usage)
{
    return wait4(-1, status, options, usage);
}

static pid_t wait_for_child(pid_t wanted, int *status, int options)
{
    return wait4(wanted, status, options, NULL);
}

static pid_t wait_for_any(int *status)
{
    return wait4(-1, status, 0, NULL);
}

EXPORT_UNLESS_RIVALLED(wait3, wait_with_usage);
EXPORT_UNLESS_RIVALLED(waitpid, wait_for_child);
EXPORT_UNLESS_RIVALLED(wait, wait_for_any);

EXPORT int waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
    int result = next()->waitid(type, id, info, options);

    if (result < 0 || !info || info->si_pid == 0)
        return result;
    if (info->si_code == CLD_EXITED)
        note_child(info->si_pid, W_EXITCODE(info->si_status, 0), NULL);
    if (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)
        note_child(info->si_pid, W_EXITCODE(0, info->si_status), NULL);
    return result;
}
