/* Preloaded into a collector, it lets the real PAPI count on a machine with no PMU: each hardware
 * event becomes the kernel's count of the thread's nanoseconds on a CPU. With $SIMULATED_PMU_ERRNO
 * it fails with that instead. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) long syscall(long number, ...)
{
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    const char *failure = getenv("SIMULATED_PMU_ERRNO");
    struct perf_event_attr event;
    long values[6];
    va_list list;

    va_start(list, number);
    for (int i = 0; i < 6; i++)
        values[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_perf_event_open && failure) {
        errno = (int)strtol(failure, NULL, 10);
        return -1;
    }
    if (number == SYS_perf_event_open) {
        event = *(struct perf_event_attr *)values[0];
        event.type = PERF_TYPE_SOFTWARE;
        event.config = PERF_COUNT_SW_TASK_CLOCK;
        values[0] = (long)&event;
    }
    return real(number, values[0], values[1], values[2], values[3], values[4], values[5]);
}
