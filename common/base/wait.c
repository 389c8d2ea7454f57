#include "common/base/wait.h"

#include "common/base/clock.h"

/* glibc 2.28 can wait only by the wall clock. So the deadline is asked again after each wait, and
 * setting the clock ahead does not cut it short. */
bool wait_for_semaphore(sem_t *semaphore, int64_t deadline)
{
    do {
        uint64_t until_ns =
            clock_ns(CLOCK_REALTIME) + (uint64_t)deadline_left_ms(deadline) * NS_PER_MS;
        struct timespec until = {(time_t)(until_ns / NS_PER_S), (long)(until_ns % NS_PER_S)};

        if (sem_timedwait(semaphore, &until) == 0)
            return true;
    } while (deadline_left_ms(deadline) > 0);
    return false;
}
