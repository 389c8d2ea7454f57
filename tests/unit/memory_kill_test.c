/* Whether the collector takes the death of simulated ranks for Slurm's OverMemoryKill. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sampler/collector/core/probes.h"
#include "sampler/collector/probes/resources/resources.h"

#define RANKS 2

/* At the last reading each rank held 195 MiB, of the 400 that both may have. */
static Ending ending_after_rise(uint64_t rise_mib)
{
    struct collector collector = {.settings.kill_above_mib = 400};
    ProfileProcess ranks[RANKS] = {PROFILE_PROCESS__INIT, PROFILE_PROCESS__INIT};
    NodeProfile profile = {.n_processes = RANKS,
                           .processes = (ProfileProcess *[]){ranks, ranks + 1}};
    struct state_layout layout = {0};
    const struct active_probe *probe;

    assert_int_equal(probes_create(&collector, &layout), 0);
    collector.state = state_open(-1, 16 * MIB, &layout);
    assert_non_null(collector.state);
    probe = probe_find(&collector, &resources_probe);
    for (int i = 0; i < RANKS; i++) {
        struct stored_process row = {.id = i + 1};
        struct resources_record *record =
            probe_record(probe, state_find_or_add(collector.state, TABLE_PROCESSES, &row));

        record->reading_ns = 1;
        record->reading_peak_kib = 195 * KIB;
        record->reading_node_kib = RANKS * record->reading_peak_kib;
        ranks[i].peak_rss_kib = record->reading_peak_kib + rise_mib * KIB;
        ranks[i].ending = ENDING__SIGNAL;
        ranks[i].ending_code = SIGKILL;
    }
    assert_true(resources_probe.to_snapshot(probe, &profile, NULL));
    probes_release(&collector);
    state_close(collector.state);
    return ranks[0].ending;
}

static void growth_past_the_limit_since_the_last_reading_counts(void **unused)
{
    (void)unused;
    assert_int_equal(ending_after_rise(6), ENDING__OUT_OF_MEMORY);
    assert_int_equal(ending_after_rise(4), ENDING__SIGNAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(growth_past_the_limit_since_the_last_reading_counts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
