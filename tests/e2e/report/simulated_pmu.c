/* Preloaded into a collector, it lets the real PAPI count on a machine with no PMU: each hardware
 * event becomes the kernel's count of the thread's nanoseconds on a CPU. With $SIMULATED_PMU_ERRNO
 * it fails with that instead. A group of more than $SIMULATED_PMU_COUNTERS events reads as empty
 * while it is enabled, as a pinned one does that the kernel could not schedule. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DESCRIPTORS 1024

/* By the descriptor of its leader. */
static struct {
    long events;
    bool enabled;
} groups[DESCRIPTORS];

static void note_event(long fd, int leader)
{
    long group = leader >= 0 ? leader : fd;

    if (fd < 0 || fd >= DESCRIPTORS || group >= DESCRIPTORS)
        return;
    groups[fd].events = 0;
    groups[fd].enabled = false;
    groups[group].events++;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int ioctl(int fd, unsigned long request, ...)
{
    void *argument;
    va_list list;

    va_start(list, request);
    argument = va_arg(list, void *);
    va_end(list);
    if (fd >= 0 && fd < DESCRIPTORS
        && (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE))
        groups[fd].enabled = request == PERF_EVENT_IOC_ENABLE;
    return (int)syscall(SYS_ioctl, fd, request, argument);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int close(int fd)
{
    if (fd >= 0 && fd < DESCRIPTORS)
        groups[fd].events = 0;
    return (int)syscall(SYS_close, fd);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) ssize_t read(int fd, void *to, size_t size)
{
    const char *counters = getenv("SIMULATED_PMU_COUNTERS");

    if (counters && fd >= 0 && fd < DESCRIPTORS && groups[fd].events > strtol(counters, NULL, 10)
        && groups[fd].enabled)
        return 0;
    return syscall(SYS_read, fd, to, size);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) long syscall(long number, ...)
{
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    const char *failure = getenv("SIMULATED_PMU_ERRNO");
    struct perf_event_attr event;
    long values[6];
    long result;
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
    result = real(number, values[0], values[1], values[2], values[3], values[4], values[5]);
    if (number == SYS_perf_event_open)
        note_event(result, (int)values[3]);
    return result;
}
