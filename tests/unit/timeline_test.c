/* The collector's timeline of simulated processes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/base/clock.h"
#include "sampler/collector/core/probes.h"
#include "sampler/collector/probes/resources/resources.h"
#include "sampler/collector/probes/timeline/timeline.h"

#define DAY_S 86400ULL
#define ROUND_S 10

/* Gives a collector all its probes, and one process with one thread. */
static struct watch *set_up(struct collector *collector, struct thread_watch *thread)
{
    struct state_layout layout = {0};
    struct watch *watch;

    assert_int_equal(probes_create(collector, &layout), 0);
    collector->state = state_open(-1, 16 * MIB, &layout);
    watch = calloc(1, sizeof *watch + collector->probe_memory_bytes);
    assert_non_null(collector->state);
    assert_non_null(watch);
    watch->threads = thread;
    watch->number =
        state_find_or_add(collector->state, TABLE_PROCESSES, &(struct stored_process){.id = 1});
    watch->row = state_process(collector->state, watch->number);
    return watch;
}

/* Two days in call 1, then five with a quarter of the time in call 2 and the rest in 3. */
static void live_a_week(const struct active_probe *probe, struct watch *watch)
{
    const struct active_probe *resources = probe_find(probe->collector, &resources_probe);
    struct resources_record *record = probe_record(resources, watch->number);
    struct resources_memory *memory = probe_memory(resources, watch);

    for (uint64_t second = ROUND_S; second <= 7 * DAY_S; second += ROUND_S) {
        bool early = second <= 2 * DAY_S;
        struct cpu_sample quarter = {.call = early ? 1 : 2, .cpu_ns = ROUND_S * NS_PER_S / 4};
        struct cpu_sample rest = {.call = early ? 1 : 3, .cpu_ns = 3 * quarter.cpu_ns};

        timeline_probe.on_sample(probe, watch, &quarter);
        timeline_probe.on_sample(probe, watch, &rest);
        watch->row->end_ns = second * NS_PER_S;
        record->written_bytes = second * KIB;
        memory->rss_kib = second == DAY_S ? 9000 : 1000;
        timeline_probe.on_update(probe, watch);
    }
}

static void a_week_takes_the_room_of_a_minute_and_keeps_its_phases(void **unused)
{
    struct collector collector = {0};
    struct thread_watch thread = {0};
    struct watch *watch = set_up(&collector, &thread);
    const struct active_probe *probe = probe_find(&collector, &timeline_probe);
    ProfileProcess process = PROFILE_PROCESS__INIT;
    NodeProfile profile = {.n_processes = 1, .processes = (ProfileProcess *[]){&process}};
    struct arena arena = {0};
    ProfileTimeline timeline;
    size_t late_ticks = 0;
    size_t in_third_call = 0;

    (void)unused;
    live_a_week(probe, watch);
    assert_true(timeline_probe.to_snapshot(probe, &profile, &arena));
    timeline = *process.timeline;
    assert_int_equal(state_count(collector.state, probe->table), 1);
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
    arena_release(&arena);
    free(watch);
    probes_release(&collector);
    state_close(collector.state);
}

#define ROUND_MS 100
#define COMPUTING_CALL 1
#define WAITING_CALL 2

/* A round with that much time in no sample, in which a look may have found the wait. */
static void live_a_round(const struct active_probe *probe, struct watch *watch, int blocked_ms,
                         bool seen)
{
    struct thread_watch *thread = watch->threads;
    struct cpu_sample sample = {.call = COMPUTING_CALL,
                                .cpu_ns = (uint64_t)(ROUND_MS - blocked_ms) * NS_PER_MS};

    watch->row->end_ns += ROUND_MS * NS_PER_MS;
    thread->blocked_ns += blocked_ms * (int64_t)NS_PER_MS;
    thread->blocked_call = blocked_ms == ROUND_MS ? WAITING_CALL : 0;
    if (seen) {
        thread->last_wait = WAITING_CALL;
        thread->last_wait_ns = watch->row->end_ns - 1;
    }
    if (sample.cpu_ns > 0)
        timeline_probe.on_sample(probe, watch, &sample);
    timeline_probe.on_update(probe, watch);
}

static size_t count_ticks(const ProfileTimeline *timeline, size_t from_ms, size_t to_ms,
                          uint32_t tick)
{
    size_t count = 0;

    for (size_t i = from_ms * 1000 / timeline->tick_us; i < to_ms * 1000 / timeline->tick_us; i++)
        count += timeline->ticks[i] == tick;
    return count;
}

/* A wait of 1.03 s; then 2 s with time that the host steals; then 2 s of short waits, of which
 * looks find one in every fifth round. */
static void a_wait_is_not_shown_after_it_has_ended(void **unused)
{
    const uint32_t waiting = WAITING_CALL << 1 | 1;
    struct collector collector = {0};
    struct thread_watch thread = {0};
    struct watch *watch = set_up(&collector, &thread);
    const struct active_probe *probe = probe_find(&collector, &timeline_probe);
    ProfileProcess process = PROFILE_PROCESS__INIT;
    NodeProfile profile = {.n_processes = 1, .processes = (ProfileProcess *[]){&process}};
    struct arena arena = {0};

    (void)unused;
    for (int round = 0; round < 10; round++)
        live_a_round(probe, watch, ROUND_MS, true);
    for (int round = 0; round < 40; round++)
        live_a_round(probe, watch, 30, round >= 20 && round % 5 == 4);
    assert_true(timeline_probe.to_snapshot(probe, &profile, &arena));
    assert_int_equal(count_ticks(process.timeline, 0, 1030, waiting), 103);
    assert_int_equal(count_ticks(process.timeline, 1040, 3000, waiting), 0);
    assert_in_range(count_ticks(process.timeline, 1100, 3000, 1), 50, 65);
    assert_in_range(count_ticks(process.timeline, 3500, 5000, waiting), 40, 50);
    arena_release(&arena);
    free(watch);
    probes_release(&collector);
    state_close(collector.state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_week_takes_the_room_of_a_minute_and_keeps_its_phases),
        cmocka_unit_test(a_wait_is_not_shown_after_it_has_ended),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
