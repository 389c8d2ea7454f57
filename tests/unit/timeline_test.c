/* The collector's timeline over a simulated week. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/base/clock.h"
#include "sampler/collector/probes/timeline/timeline.h"

#define DAY_S 86400ULL
#define ROUND_S 10

static void a_week_takes_the_room_of_a_minute_and_keeps_its_phases(void **unused)
{
    struct state *state = state_open(-1, 16 * MIB);
    struct thread_watch thread = {0};
    struct watch watch = {.threads = &thread};
    ProfileTimeline timeline;
    size_t late_ticks = 0;
    size_t in_third_call = 0;

    (void)unused;
    assert_non_null(state);
    watch.row =
        &state
             ->processes[state_find_or_add(state, TABLE_PROCESSES, &(struct process_row){.id = 1})];
    /* Two days in call 1, then five with a quarter of the time in call 2 and the rest in 3. */
    for (uint64_t second = ROUND_S; second <= 7 * DAY_S; second += ROUND_S) {
        bool early = second <= 2 * DAY_S;

        timeline_add_sample(early ? 1 : 2, ROUND_S * NS_PER_S / 4);
        timeline_add_sample(early ? 1 : 3, ROUND_S * NS_PER_S / 4 * 3);
        watch.row->end_ns = second * NS_PER_S;
        watch.row->details.io.written_bytes = second * KIB;
        watch.details.rss_kib = second == DAY_S ? 9000 : 1000;
        timeline_update(state, &watch);
    }
    timeline_describe(&state->timelines[1], &timeline);
    assert_int_equal(state_count(state, TABLE_TIMELINES), 1);
    assert_in_range(timeline.n_ticks, LIMIT_TICKS / 2, LIMIT_TICKS);
    assert_int_equal(timeline.n_ticks, 7 * DAY_S * 1000000 / timeline.tick_us + 1);
    for (size_t i = 0; i < timeline.n_ticks; i++) {
        bool early = i * timeline.tick_us < 2 * DAY_S * 1000000;

        assert_int_equal(timeline.ticks[i] == 2, early);
        late_ticks += !early;
        in_third_call += timeline.ticks[i] == 6;
    }
    assert_in_range(100 * in_third_call, 70 * late_ticks, 80 * late_ticks);
    assert_int_equal(timeline.rss_kib[DAY_S * 1000000 / timeline.tick_us / TICKS_PER_MARK], 9000);
    assert_int_equal(timeline.written_kib[timeline.n_written_kib - 1], 7 * DAY_S);
    state_close(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_week_takes_the_room_of_a_minute_and_keeps_its_phases),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
