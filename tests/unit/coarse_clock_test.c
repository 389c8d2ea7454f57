/* The short cut to the kernel's coarse clock. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sampler/full/coarse_clock.h"

#define TICKS 30

static void test_it_agrees_with_the_kernel_through_many_ticks(void **state)
{
    struct coarse_clock clock = {0};
    uint64_t last_ns = 0;

    (void)state;
    coarse_clock_init(&clock);
    if (!clock.read)
        skip();
    for (int ticks = 0; ticks < TICKS;) {
        uint64_t before_ns = clock_ns(CLOCK_MONOTONIC_COARSE);
        uint64_t ours_ns = coarse_clock_ns(&clock);

        assert_in_range(ours_ns, before_ns, clock_ns(CLOCK_MONOTONIC_COARSE));
        ticks += before_ns != last_ns;
        last_ns = before_ns;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_it_agrees_with_the_kernel_through_many_ticks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
