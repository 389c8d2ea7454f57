/* Which devices are a step's, and their figures on the way from readings to sums. */
#include <math.h>
#include <stdio.h>

#include "analysis/sections/gpus/sums.h"
#include "common/base/clock.h"
#include "sampler/collector/probes/gpus/allocation.h"
#include "sampler/collector/probes/gpus/history.h"
#include "tests/support/analysed.h"

#define NODE_GPUS 4

struct allocation_case {
    const char *what;
    const char *minors; /* of the node's devices, in the order of the bus; 'm' is one of MIG */
    gpu_set visible;    /* to the reader; these sets go by that order too */
    const char *places;
    const char *variable;
    gpu_set used;
    gpu_set expected;
};

static const struct allocation_case cases[] = {
    {"numbers and files agree", "0123", 0xf, "1,3", "0,1", 0, 0xa},
    {"a cgroup shows only the step's", "2301", 0x3, "2,3", "0,1", 0, 0x3},
    {"it shows the job's, and Slurm goes by the bus", "2301", 0xc, "3", "0", 0, 0x8},
    {"it shows the job's, and Slurm goes by the files", "2301", 0x3, "3", "0", 0, 0x2},
    {"without one, CUDA goes by the bus", "2301", 0xf, "1", "1", 0, 0x2},
    {"the number could mean two devices", "2301", 0xf, "1", "0", 0, 0},
    {"until a process is on one", "2301", 0xf, "1", "0", 0x8, 0x8},
    {"or on the other", "2301", 0xf, "1", "0", 0x2, 0x2},
    {"both meanings give the same set", "1023", 0xf, "0,1", "0,1", 0, 0x3},
    {"MIG is named by UUID", "0mm3", 0xf, "2", "GPU-2", 0, 0x4},
    {"and moves the others' numbers", "0mm3", 0xf, "3", "0", 0, 0},
    {"more than the node has", "0123", 0xf, "3,4", "0,1", 0, 0},
    {"no list", "0123", 0xf, "NoDevFiles", "NoDevFiles", 0, 0},
    {"a list out of bounds", "0123", 0xf, "0,64", NULL, 0, 0},
    {"an empty one", "0", 0x1, "", NULL, 0, 0},
};

static gpu_set find_in(const struct allocation_case *one)
{
    struct gpu_description devices[NODE_GPUS] = {0};
    struct allocation allocation = {0};
    unsigned places[NODE_GPUS];
    unsigned count = 0;
    gpu_set used = 0;
    gpu_set found = 0;

    for (unsigned i = 0; one->minors[i]; i++) {
        bool is_mig = one->minors[i] == 'm';

        if (!(one->visible & gpu_bit(i)))
            continue;
        snprintf(devices[count].uuid, GPU_TEXT_BYTES, "GPU-%u", i);
        devices[count].place = is_mig ? GPU_NO_NUMBER : i;
        devices[count].minor = is_mig ? GPU_NO_NUMBER : (unsigned)one->minors[i] - '0';
        used |= one->used & gpu_bit(i) ? gpu_bit(count) : 0;
        places[count++] = i;
    }
    allocation_add(&allocation, one->places, one->variable);
    for (unsigned i = 0; i < count; i++) {
        if (allocation_find(&allocation, devices, count, used) & gpu_bit(i))
            found |= gpu_bit(places[i]);
    }
    return found;
}

static void a_device_is_the_steps_only_where_that_is_certain(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (find_in(&cases[i]) != cases[i].expected)
            fail_msg("%s: found %#llx", cases[i].what, (unsigned long long)find_in(&cases[i]));
    }
}

static struct gpu_reading reading_at(uint64_t at_ns, float busy)
{
    struct gpu_reading reading = {.at_ns = at_ns};

    for (enum gpu_figure figure = 0; figure < GPU_FIGURES; figure++)
        reading.figures[figure] = NAN;
    reading.figures[GPU_BUSY] = busy;
    return reading;
}

static struct gpu_sum sum_of(const struct gpu_history *history)
{
    ProfileGpus__Device device = PROFILE_GPUS__DEVICE__INIT;
    struct gpu_window window = {0, UINT64_MAX, false};
    struct gpu_slices slices;
    struct arena arena = {0};
    struct gpu_sum sum = {0};

    assert_true(history_describe(history, 0, &device, &arena));
    assert_in_range(device.n_measured_ms, 1, LIMIT_GPU_SLICES);
    slices = (struct gpu_slices){.start_us = device.start_us,
                                 .length_us = device.end_us - device.start_us,
                                 .slice_us = device.slice_us,
                                 .measured_ms = device.measured_ms};
    for (enum gpu_figure figure = 0; figure < GPU_FIGURES; figure++)
        slices.values[figure] = device.figures[figure]->values;
    gpu_sum_add(&sum, &slices, &window);
    arena_release(&arena);
    return sum;
}

static void a_week_of_readings_keeps_its_sums(void **state)
{
    static struct gpu_history history;
    uint64_t at_ns = NS_PER_S;
    uint64_t seed = 7;
    double busy_s = 0;
    double cycles = 0;
    double energy_j = 0;
    double peak_mib = 0;
    struct gpu_sum sum;

    (void)state;
    history_add(&history, &(struct gpu_reading){.at_ns = at_ns});
    while (at_ns < 7 * 86400 * NS_PER_S) {
        uint64_t gap_ns = (150 + draw(&seed, 4000)) * NS_PER_MS;
        struct gpu_reading reading = reading_at(at_ns += gap_ns, (float)draw(&seed, 101) / 100);
        double gap_s = (double)gap_ns / NS_PER_S;

        reading.figures[GPU_POWER] = (float)draw(&seed, 700);
        reading.figures[GPU_CLOCK] = 2000 * reading.figures[GPU_BUSY];
        reading.figures[GPU_MEMORY] = (float)draw(&seed, 1000000);
        history_add(&history, &reading);
        busy_s += gap_s * reading.figures[GPU_BUSY];
        cycles += gap_s * reading.figures[GPU_BUSY] * reading.figures[GPU_CLOCK];
        energy_j += gap_s * reading.figures[GPU_POWER];
        peak_mib = fmax(peak_mib, reading.figures[GPU_MEMORY]);
    }
    sum = sum_of(&history);
    assert_near(sum.measured_s, (double)at_ns / NS_PER_S - 1, 10);
    assert_near(sum.values[GPU_BUSY] / busy_s, 1, 2e-4);
    assert_near(gpu_sum_energy_j(&sum) / energy_j, 1, 2e-4);
    assert_near(gpu_sum_figure(&sum, GPU_CLOCK), cycles / busy_s, 1);
    assert_near(gpu_sum_figure(&sum, GPU_MEMORY), peak_mib, 0);
    assert_true(isnan(gpu_sum_figure(&sum, GPU_SM)));
}

static void silence_and_nonsense_are_not_measured(void **state)
{
    static struct gpu_history history;
    static const struct {
        unsigned at_s;
        float busy;
    } readings[] = {{1, 1}, {2, 1}, {1000, 1}, {1001, NAN}, {1002, 0}, {900, 1}, {1003, 7}};
    struct gpu_sum sum;

    (void)state;
    for (size_t i = 0; i < sizeof readings / sizeof *readings; i++) {
        struct gpu_reading reading = reading_at(readings[i].at_s * NS_PER_S, readings[i].busy);

        history_add(&history, &reading);
    }
    sum = sum_of(&history);
    assert_near(sum.measured_s, 3, 0.01);
    assert_near(sum.values[GPU_BUSY], 1, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_device_is_the_steps_only_where_that_is_certain),
        cmocka_unit_test(a_week_of_readings_keeps_its_sums),
        cmocka_unit_test(silence_and_nonsense_are_not_measured),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
