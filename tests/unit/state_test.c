/* The collector's state survives its death and keeps to its budget; blocked time adds up. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/limits.h"
#include "sampler/collector/outside/blocked_samples.h"

static int state_fd;
static const struct state_layout no_probes;

static int make_file(void **unused)
{
    (void)unused;
    state_fd = memfd_create("state", 0);
    return state_fd < 0;
}

static int remove_file(void **unused)
{
    (void)unused;
    return close(state_fd);
}

static struct stored_call call_number(uint32_t number)
{
    return (struct stored_call){.parent = number / 2, .function = number, .depth = ~number};
}

static void add_calls_until_killed(void)
{
    struct state *state = state_open(state_fd, 64 * MIB, &no_probes);

    for (;;) {
        struct stored_call row = call_number(state_count(state, TABLE_CALLS) + 1);

        state_find_or_add(state, TABLE_CALLS, &row);
        if (row.function % 20000 == 0)
            kill(getpid(), SIGKILL);
    }
}

static void test_rows_survive_sigkill(void **unused)
{
    struct state *state;

    (void)unused;
    for (int i = 0; i < 3; i++) {
        if (fork() == 0)
            add_calls_until_killed();
        wait(NULL);
    }
    state = state_open(state_fd, 64 * MIB, &no_probes);
    assert_int_equal(state->totals->restarts, 3);
    assert_int_equal(state_count(state, TABLE_CALLS), 60000);
    for (uint32_t number = 1; number <= 60000; number++) {
        struct stored_call row = call_number(number);

        assert_int_equal(state_find(state, TABLE_CALLS, &row), number);
        assert_int_equal(state->calls[number].depth, row.depth);
    }
    state_close(state);
}

static void test_the_budget_bounds_it(void **unused)
{
    struct state *state = state_open(state_fd, MIB, &no_probes);
    struct stored_call row = call_number(1);

    (void)unused;
    while (state_find_or_add(state, TABLE_CALLS, &row))
        row = call_number(row.function + 1);
    assert_in_range(state_count(state, TABLE_CALLS), 10000, MIB / sizeof row);
    assert_true(state_is_tight(state));
    row = call_number(5);
    assert_int_equal(state_find_or_add(state, TABLE_CALLS, &row), 5);
    state_close(state);
}

static uint64_t own_key(const void *row)
{
    return *(const uint64_t *)row;
}

static const struct state_layout one_probe = {
    .record_bytes = sizeof(uint64_t),
    .table_count = 1,
    .tables = {{sizeof(uint64_t), 100, own_key}},
};

static uint64_t *record_of(struct state *state, uint64_t id)
{
    uint32_t number = state_find_or_add(state, TABLE_PROCESSES, &(struct stored_process){.id = id});

    return (uint64_t *)(state_process(state, number) + 1);
}

static void test_a_probes_records_and_rows_are_taken_up(void **unused)
{
    struct state *state = state_open(state_fd, MIB, &one_probe);

    (void)unused;
    for (uint64_t id = 1; id <= 100; id++) {
        *record_of(state, id) = ~id;
        state_find_or_add(state, CORE_TABLES, &(uint64_t){7 * id});
    }
    state_close(state);
    state = state_open(state_fd, MIB, &one_probe);
    for (uint64_t id = 1; id <= 100; id++) {
        assert_int_equal(*record_of(state, id), ~id);
        assert_int_equal(state_find(state, CORE_TABLES, &(uint64_t){7 * id}), id);
    }
    assert_int_equal(state_find_or_add(state, CORE_TABLES, &(uint64_t){1}), 0);
    state_close(state);
}

static void test_a_state_of_other_probes_is_begun_afresh(void **unused)
{
    struct state *state = state_open(state_fd, MIB, &no_probes);

    (void)unused;
    for (uint64_t id = 1; id <= 3; id++)
        state_find_or_add(state, TABLE_PROCESSES, &(struct stored_process){.id = id, .pid = 9});
    state_close(state);
    state = state_open(state_fd, MIB, &one_probe);
    assert_int_equal(state_count(state, TABLE_PROCESSES), 0);
    assert_int_equal(state->totals->processes_lost, 3);
    for (uint64_t id = 1; id <= 3; id++)
        assert_int_equal(*record_of(state, id), 0);
    state_close(state);
}

static uint64_t blocked_ms(const struct state *state, uint32_t call)
{
    uint32_t time =
        state_find(state, TABLE_TIMES, &(struct stored_time){.thread = 1, .call = call});

    return time ? state->times[time].values[METRIC_BLOCKED] / NS_PER_MS : 0;
}

/* A thread waits 3 ms in call 1 and 1 ms in call 2 of every 5; looks come at random, seeded. */
static void test_alternating_waits_get_their_shares(void **unused)
{
    static const uint32_t call_at_ms[] = {1, 1, 1, 0, 2};
    struct state *state = state_open(state_fd, MIB, &no_probes);
    struct blocked_samples samples = {0};
    unsigned seed = 1;
    uint32_t before = 0;
    int64_t now_ms = 0;

    (void)unused;
    while (now_ms < 100000) {
        int64_t gap_ms = 15 + rand_r(&seed) % 10;

        now_ms += gap_ms;
        blocked_samples_add(&samples, before, call_at_ms[now_ms % 5], gap_ms * NS_PER_MS);
        before = call_at_ms[now_ms % 5];
        if (blocked_samples_are_due(&samples) || now_ms >= 100000)
            blocked_samples_settle(&samples, state, 1, now_ms * 4 / 5 * (int64_t)NS_PER_MS);
    }
    assert_in_range(blocked_ms(state, 1) + blocked_ms(state, 2), 79990, 80020);
    assert_in_range(blocked_ms(state, 2), 18500, 21500);
    state_close(state);
}

static void test_unseen_time_does_not_land_on_a_later_wait(void **unused)
{
    struct state *state = state_open(state_fd, MIB, &no_probes);
    struct blocked_samples samples = {0};

    (void)unused;
    blocked_samples_settle(&samples, state, 1, 60 * NS_PER_S);
    blocked_samples_add(&samples, 1, 1, NS_PER_S);
    blocked_samples_settle(&samples, state, 1, 61 * NS_PER_S);
    assert_in_range(blocked_ms(state, 1), 1000, 1100);
    state_close(state);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_file, remove_file)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(test_rows_survive_sigkill),
        IN_FOLDER(test_the_budget_bounds_it),
        IN_FOLDER(test_a_probes_records_and_rows_are_taken_up),
        IN_FOLDER(test_a_state_of_other_probes_is_begun_afresh),
        IN_FOLDER(test_alternating_waits_get_their_shares),
        IN_FOLDER(test_unseen_time_does_not_land_on_a_later_wait),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
