/* Spins on the clock, 25 calls deep, and prints how many microseconds were taken away from it in
 * each 10 ms. A profiler's whole cost for a sample, the kernel's part too, is the rise in that. It
 * prints "-" if the thread rarely had its core to itself. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "common/base/bounds.h"
#include "common/base/clock.h"
#include "common/base/order.h"
#include "tests/support/programs/spin.h"

#define DEPTH 25

/* A window holds a whole number of ticks of any kernel, and of samples at 100 Hz. So windows differ
 * only by noise, which their median leaves out however long a handler takes. */
#define SAMPLES_PER_WINDOW 2
#define WINDOW_NS (10 * NS_PER_MS * SAMPLES_PER_WINDOW)
#define WINDOWS 40
#define UNDISTURBED_WINDOWS_LEAST 10

/* A gap of a few readings is the loop itself. Without a vDSO one reading takes a microsecond. */
static uint64_t find_shortest_interruption_ns(void)
{
    uint64_t reading_ns = UINT64_MAX;

    for (int i = 0; i < 1000; i++) {
        uint64_t before_ns = clock_ns(CLOCK_MONOTONIC);

        reading_ns = lesser(reading_ns, clock_ns(CLOCK_MONOTONIC) - before_ns);
    }
    return 3 * reading_ns + 400;
}

// NOLINTNEXTLINE(misc-no-recursion)
APART static uint64_t count_lost_ns(int depth, uint64_t shortest_ns)
{
    uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t last_ns = start_ns;
    uint64_t lost_ns = 0;

    if (depth > 0)
        return count_lost_ns(depth - 1, shortest_ns);
    while (last_ns - start_ns < WINDOW_NS) {
        uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

        if (now_ns - last_ns >= shortest_ns)
            lost_ns += now_ns - last_ns;
        last_ns = now_ns;
    }
    return lost_ns;
}

static long count_switches(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
}

static int compare(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

int main(void)
{
    uint64_t shortest_ns = find_shortest_interruption_ns();
    uint64_t lost_ns[WINDOWS];
    size_t count = 0;
    size_t middle;

    for (int i = 0; i < WINDOWS; i++) {
        long switches = count_switches();

        lost_ns[count] = count_lost_ns(DEPTH, shortest_ns);
        count += count_switches() == switches;
    }
    qsort(lost_ns, count, sizeof *lost_ns, compare);
    middle = count / 2;
    if (count < UNDISTURBED_WINDOWS_LEAST)
        puts("-");
    else
        printf("%.2f\n", (double)lost_ns[middle] / SAMPLES_PER_WINDOW / 1e3);
    return 0;
}
