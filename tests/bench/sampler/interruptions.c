/* Spins on the clock, 25 calls deep, and prints how many microseconds a second were taken away from
 * it. A profiler's whole cost to a thread, the kernel's part too, is the rise in that. */
#include <stdio.h>

#include "common/base/clock.h"
#include "tests/support/programs/spin.h"

#define DEPTH 25

/* Shorter is the loop itself. Longer is another process's turn, which is counted as its CPU time.
 */
#define GAP_NS_LEAST 500
#define GAP_NS_MAX 100000

APART static uint64_t count_lost_ns(int depth)
{
    uint64_t last_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t spun_ns = 0;
    uint64_t lost_ns = 0;

    if (depth > 0)
        return count_lost_ns(depth - 1);
    while (spun_ns < NS_PER_S / 2) {
        uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
        uint64_t gap_ns = now_ns - last_ns;

        if (gap_ns < GAP_NS_MAX) {
            spun_ns += gap_ns;
            lost_ns += gap_ns > GAP_NS_LEAST ? gap_ns : 0;
        }
        last_ns = now_ns;
    }
    return lost_ns;
}

int main(void)
{
    printf("%.1f\n", (double)count_lost_ns(DEPTH) * 2 / 1e3);
    return 0;
}
