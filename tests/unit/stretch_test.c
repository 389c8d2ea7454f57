/* A simulated thread on a kernel that counts interrupts apart, and updates a running thread's CPU
 * time only at its ticks. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/base/clock.h"
#include "sampler/collector/core/stretch.h"

#define TICK_MS 4
#define LOOK_MS 37
#define LIFE_MS 100000

struct habits {
    unsigned interrupt_every_ms; /* each takes 1 ms; 0 for none */
    unsigned work_ms;
    unsigned sleep_ms;
};

static int64_t find_taken_ms(struct habits habits)
{
    struct running_stretch stretch = {0};
    struct stretch_look look = {0};
    uint64_t true_cpu_ns = 0;
    int64_t taken_ns = 0;

    for (unsigned ms = 0; ms < LIFE_MS; ms++) {
        unsigned phase_ms = ms % (habits.work_ms + habits.sleep_ms);
        int is_interrupted = habits.interrupt_every_ms && ms % habits.interrupt_every_ms == 0;

        look.now_ns += NS_PER_MS;
        look.turns += phase_ms == 0;
        if (phase_ms < habits.work_ms && !is_interrupted)
            true_cpu_ns += NS_PER_MS;
        if (ms % TICK_MS == 0 || phase_ms + 1 >= habits.work_ms)
            look.cpu_ns = true_cpu_ns;
        look.blocked_ns = (int64_t)(look.now_ns - look.cpu_ns);
        if (ms % LOOK_MS == 0)
            taken_ns += stretch_note(&stretch, look);
    }
    return taken_ns / (int64_t)NS_PER_MS;
}

static void the_interrupts_of_a_thread_that_only_computes_are_found(void **state)
{
    (void)state;
    assert_in_range(find_taken_ms((struct habits){10, LIFE_MS, 0}), 9980, 10000);
}

static void between_sleeps_most_are_found_and_no_sleep_is(void **state)
{
    (void)state;
    assert_in_range(find_taken_ms((struct habits){10, 1000, 1000}), 4500, 5000);
}

static void without_interrupts_next_to_nothing_is_found(void **state)
{
    static const unsigned spans_ms[] = {1, 7, 50, 230, 1000, 20000};
    const size_t count = sizeof spans_ms / sizeof *spans_ms;

    (void)state;
    for (size_t i = 0; i < count * count; i++) {
        int64_t taken_ms =
            find_taken_ms((struct habits){0, spans_ms[i / count], spans_ms[i % count]});

        assert_in_range(taken_ms < 0 ? -taken_ms : taken_ms, 0, LIFE_MS / 500);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interrupts_of_a_thread_that_only_computes_are_found),
        cmocka_unit_test(between_sleeps_most_are_found_and_no_sleep_is),
        cmocka_unit_test(without_interrupts_next_to_nothing_is_found),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
