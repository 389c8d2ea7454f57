/* GPUs in simulated jobs of an hour: their time, the verdict, and each finding beside its twins. */
#include <math.h>

#include "analysis/core/decode.h"
#include "analysis/sections/gpus/gpus.h"
#include "common/format/upload.h"
#include "tests/support/analysed.h"
#include "tests/support/simulated_gpus.h"

#define HOUR_S 3600.0
#define GPUS 4

/* A batch job on one node, whose ranks are each on the device of their number. */
struct shape {
    unsigned ranks;
    unsigned gpus;
    double busy[GPUS];
    bool all_on_first;
    bool on_none;
    const char *host; /* where the ranks are when they do not wait for their GPU */
    double host_share;
};

static struct simulated *simulate(struct analysed *test, struct shape shape)
{
    static const char *const uuids[GPUS] = {"GPU-0", "GPU-1", "GPU-2", "GPU-3"};
    struct simulated *sim = analysed_node(test, STEP_BATCH, "n1");

    sim->profile.job_nodes = 1;
    for (unsigned rank = 0; rank < shape.ranks; rank++) {
        ProfileProcess *process = simulated_rank(sim, "train", "0", rank, shape.ranks);

        if (shape.host)
            simulated_cpu(sim, process, 0, shape.host, shape.host_share * HOUR_S);
        if (shape.host_share < 1)
            simulated_cpu(sim, process, 0, "main > step > cudaStreamSynchronize@libcudart.so.12",
                          (1 - shape.host_share) * HOUR_S);
    }
    for (unsigned i = 0; i < shape.gpus; i++)
        simulated_gpu(sim, uuids[i], shape.busy[i]);
    for (unsigned rank = 0; rank < shape.ranks && !shape.on_none; rank++)
        simulated_gpu_user(
            sim, sim->profile.gpus->devices[shape.all_on_first ? 0 : rank % shape.gpus], rank);
    return sim;
}

static ProfileGpus__Device *device_of(struct simulated *sim, size_t index)
{
    return sim->profile.gpus->devices[index];
}

/* Analyses the job, of which `kind` must be the only finding about GPUs. */
static const struct finding *only_finding(struct analysed *test, enum finding_kind kind)
{
    const struct run *run = analyse(test)->runs;

    assert_true(run->finding_count > 0);
    assert_string_equal(run->findings[0].id, finding_name(kind));
    assert_true(run->finding_count == 1 || run->findings[1].saving_gpu_s == 0);
    return run->findings;
}

static void assert_no_finding(struct analysed *test, enum verdict verdict)
{
    const struct run *run = analyse(test)->runs;

    assert_int_equal(run->verdict, verdict);
    if (run->finding_count > 0 && run->findings[0].saving_gpu_s > 0)
        fail_msg("%s", run->findings[0].text);
}

static void busy_gpus_bound_their_run(void **state)
{
    struct analysed *test = *state;

    simulate(test, (struct shape){.ranks = 2, .gpus = 2, .busy = {0.95, 0.85}});
    assert_no_finding(test, VERDICT_GPU);
    assert_near(job_gpus_of(test->job)->time.held_s, 2 * HOUR_S, 1e-3);
    assert_near(job_gpus_of(test->job)->time.busy_s, 1.8 * HOUR_S, 1e-3);
    assert_near(gpu_sum_energy_j(&job_gpus_of(test->job)->sum), 600 * HOUR_S, 1);
    assert_int_equal(test->job->runs->groups[0].group, GROUP_CUDA);
    assert_text_has(test->text, "GPU-bound.");
    assert_text_has(test->text, "2 x Simulated GPU; 90% busy (1.8 of 2.0 GPU-hours)");
    assert_text_has(test->text, "on hardware.");
}

static void a_device_that_several_steps_see_counts_once(void **state)
{
    struct analysed *test = *state;
    struct simulated *script = analysed_node(test, STEP_BATCH, "n1");
    const struct job *job;

    simulated_blocked(script, simulated_process(script, "bash"), 0, "main", 2 * HOUR_S);
    simulated_gpu_figure(script, simulated_gpu(script, "GPU-0", 0), GPU_BUSY, 50, 0.9);
    for (uint32_t step = 0; step < 2; step++) {
        struct simulated *sim = analysed_node(test, step, "n1");

        sim->upload.start_us += (uint64_t)(HOUR_S * 1e6);
        simulated_cpu(sim, simulated_process(sim, step ? "second" : "first"), 0, "main", HOUR_S);
        simulated_gpu_user(sim, simulated_gpu(sim, "GPU-0", 0.9), 0);
    }
    job = analyse(test);
    assert_int_equal(job_gpus_of(job)->count, 1);
    assert_near(job_gpus_of(job)->time.held_s, 2 * HOUR_S, 1e-3);
    assert_near(job_gpus_of(job)->time.busy_s, 0.9 * HOUR_S, 1e-3);
    assert_near(job_gpus_of(job)->time.idle_s, 1.1 * HOUR_S, 1e-3);
    for (size_t i = 0; i < 2; i++) {
        assert_near(gpus_of(&job->runs[i])->time.busy_s, 0.45 * HOUR_S, 1e-3);
        assert_int_equal(job->runs[i].verdict, VERDICT_UNKNOWN);
    }
}

static void a_short_run_is_not_given_its_neighbours_work(void **state)
{
    struct simulated *sim = simulate(*state, (struct shape){.ranks = 1, .gpus = 1, .busy = {0.9}});
    ProfileProcess *brief = simulated_process(sim, "check");
    const struct run *run;

    simulated_cpu(sim, brief, 0, "main", 5);
    simulated_gpu_user(sim, device_of(sim, 0), 1);
    run = &analyse(*state)->runs[1];
    assert_true(isnan(gpu_sum_figure(&gpus_of(run)->sum, GPU_BUSY)));
    assert_int_equal(run->verdict, VERDICT_UNKNOWN);
}

static void the_time_before_a_program_opens_its_device_is_not_busy(void **state)
{
    struct simulated *sim = simulate(*state, (struct shape){.ranks = 1, .gpus = 1, .busy = {0.95}});

    device_of(sim, 0)->allocated = false;
    sim->profile.gpus->allocated = 0;
    for (size_t i = 0; i < 40; i++) {
        device_of(sim, 0)->measured_ms[i] = 0;
        for (enum gpu_figure figure = 0; figure < GPU_FIGURES; figure++) {
            if (device_of(sim, 0)->figures[figure]->n_values > 0)
                device_of(sim, 0)->figures[figure]->values[i] = 0;
        }
    }
    assert_no_finding(*state, VERDICT_UNKNOWN);
    assert_text_has(((struct analysed *)*state)->text, "95% busy in the 36 min");
}

static void an_unused_gpu_is_found(void **state)
{
    const struct finding *finding;

    simulate(*state, (struct shape){.ranks = 1, .gpus = 4, .busy = {0.9}});
    finding = only_finding(*state, FINDING_GPU_UNUSED);
    assert_near(finding->saving_gpu_s, 3 * HOUR_S, 1e-3);
    assert_text_has(finding->text, "No work ran on 3 of the job's 4 GPUs");
    assert_text_has(finding->text, "3.0 GPU-hours. Ask for 1 GPU,");
}

static void a_program_beside_an_unused_gpu_keeps_its_verdict(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = simulate(
        test, (struct shape){1, 1, .on_none = true, .host = "main > solve", .host_share = 1});

    sim->profile.processes[0]->gpu_library = "/usr/lib/libcuda.so.1";
    assert_text_has(only_finding(test, FINDING_GPU_UNUSED)->text, "told to use a GPU");
    assert_int_equal(test->job->runs->verdict, VERDICT_COMPUTE);
}

static void one_that_worked_for_half_a_minute_is_not_unused(void **state)
{
    struct simulated *sim = simulate(*state, (struct shape){.ranks = 1, .gpus = 2, .busy = {0.9}});

    simulated_gpu_figure(sim, device_of(sim, 1), GPU_BUSY, SIMULATED_GPU_SLICES - 1, 0.9);
    assert_no_finding(*state, VERDICT_GPU);
}

static void nor_is_one_that_was_seldom_read(void **state)
{
    struct simulated *sim = simulate(*state, (struct shape){.ranks = 1, .gpus = 2, .busy = {0.9}});

    for (size_t i = SIMULATED_GPU_SLICES / 2; i < SIMULATED_GPU_SLICES; i++)
        device_of(sim, 1)->measured_ms[i] = 0;
    assert_no_finding(*state, VERDICT_GPU);
}

static void ranks_that_crowd_one_gpu_are_found(void **state)
{
    const struct finding *finding;

    simulate(*state, (struct shape){.ranks = 4, .gpus = 4, .busy = {0.9}, .all_on_first = true});
    finding = only_finding(*state, FINDING_GPU_CROWDED);
    assert_near(finding->saving_gpu_s, 3 * HOUR_S, 1e-3);
    assert_text_has(finding->text, "4 ranks share GPU-0 on n1, while 3 of the allocated");
}

static void ranks_may_share_gpus_that_all_work(void **state)
{
    simulate(*state, (struct shape){.ranks = 4, .gpus = 2, .busy = {0.9, 0.9}});
    assert_no_finding(*state, VERDICT_GPU);
}

static void a_stray_context_on_the_first_gpu_is_no_crowd(void **state)
{
    struct simulated *sim =
        simulate(*state, (struct shape){.ranks = 2, .gpus = 3, .busy = {0.9, 0.9}});

    simulated_gpu_user(sim, device_of(sim, 0), 1);
    only_finding(*state, FINDING_GPU_UNUSED);
}

static void a_starved_gpu_names_the_python_function(void **state)
{
    struct analysed *test = *state;
    const struct finding *finding;

    simulate(
        test,
        (struct shape){
            1, 1, {0.2}, .host_share = 0.8, .host = "main > epoch@train.py > augment@train.py"});
    finding = only_finding(test, FINDING_GPU_STARVED);
    assert_int_equal(test->job->runs->verdict, VERDICT_HOST);
    assert_near(finding->saving_gpu_s, 0.8 * HOUR_S, 1);
    assert_text_has(finding->text, "waits for the host, most of all in augment (from epoch)");
    assert_text_has(test->text, "waits most of all for augment");
}

static void a_gpu_may_starve_for_io(void **state)
{
    simulate(*state, (struct shape){
                         1, 1, {0.3}, .host = "main > load > read@libc.so.6", .host_share = 0.7});
    assert_text_has(only_finding(*state, FINDING_GPU_STARVED)->text,
                    "waits for I/O, most of all in read (from load)");
}

static void or_for_copies_of_a_static_runtime(void **state)
{
    simulate(*state, (struct shape){1,
                                    1,
                                    {0.1},
                                    .host_share = 1,
                                    .host = "main > cudaMemcpy > __cudart601 > f@libcuda.so.1"});
    assert_text_has(only_finding(*state, FINDING_GPU_STARVED)->text, "in cudaMemcpy (from main)");
}

static void a_busy_host_beside_a_busy_gpu_starves_nothing(void **state)
{
    simulate(*state, (struct shape){1, 1, {0.9}, .host = "main > augment", .host_share = 0.8});
    assert_no_finding(*state, VERDICT_GPU);
}

static void gpus_that_take_turns_do_not_wait_for_the_host(void **state)
{
    struct simulated *sim = simulate(
        *state, (struct shape){1,
                               4,
                               {0.24, 0.24, 0.24, 0.24},
                               .host_share = 0.9,
                               .host = "main > forward > cudaLaunchKernel@libcudart.so.12"});

    for (size_t i = 1; i < GPUS; i++)
        simulated_gpu_user(sim, device_of(sim, i), 0);
    assert_no_finding(*state, VERDICT_UNKNOWN);
}

static void nor_do_those_that_wait_for_nccl(void **state)
{
    struct analysed *test = *state;

    simulate(test,
             (struct shape){
                 2, 2, {0.2, 0.2}, .host_share = 0.8, .host = "main > ncclGroupEnd@libnccl.so.2"});
    assert_no_finding(test, VERDICT_UNKNOWN);
    assert_int_equal(test->job->runs->groups[0].group, GROUP_NCCL);
}

static void uneven_gpus_are_found(void **state)
{
    const struct finding *finding;

    simulate(*state, (struct shape){.ranks = 2, .gpus = 2, .busy = {0.4, 0.9}});
    finding = only_finding(*state, FINDING_GPU_IMBALANCE);
    assert_near(finding->saving_gpu_s, 0.5 * HOUR_S, 1);
    assert_text_has(finding->text,
                    "GPU-1 on n1 is busy for 90% of the time, and GPU-0 on n1 for 40");
}

static void a_few_readings_show_no_imbalance(void **state)
{
    struct simulated *sim =
        simulate(*state, (struct shape){.ranks = 2, .gpus = 2, .busy = {0.4, 0.9}});

    device_of(sim, 0)->readings = device_of(sim, 1)->readings = 6;
    assert_no_finding(*state, VERDICT_GPU);
}

static void simulate_memory(struct analysed *test, double used_gib, double sm)
{
    struct simulated *sim = simulate(test, (struct shape){.ranks = 1, .gpus = 1, .busy = {0.9}});

    simulated_gpu_figure(sim, device_of(sim, 0), GPU_MEMORY, 0, 1 * KIB);
    simulated_gpu_figure(sim, device_of(sim, 0), GPU_MEMORY, SIMULATED_GPU_SLICES - 1,
                         used_gib * KIB);
    simulated_gpu_figure(sim, device_of(sim, 0), GPU_SM, 0, sm);
}

static void an_oversized_gpu_is_found(void **state)
{
    const struct finding *finding;

    simulate_memory(*state, 3, 0.1);
    finding = only_finding(*state, FINDING_GPU_OVERSIZED);
    assert_near(finding->saving_gpu_s, HOUR_S * 7 / 8, 1);
    assert_text_has(finding->text, "MIG with 10 GiB");
}

static void one_late_peak_needs_the_large_gpu(void **state)
{
    simulate_memory(*state, 30, 0.1);
    assert_no_finding(*state, VERDICT_GPU);
}

static void so_does_a_job_that_uses_its_compute(void **state)
{
    simulate_memory(*state, 3, 0.8);
    assert_no_finding(*state, VERDICT_GPU);
}

static void a_shared_device_gives_no_verdict_and_no_hours(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim =
        simulate(test, (struct shape){1, 2, {0.2}, .host = "main > augment", .host_share = 0.8});

    device_of(sim, 0)->shared = device_of(sim, 1)->shared = true;
    assert_no_finding(test, VERDICT_UNKNOWN);
    assert_near(job_gpus_of(test->job)->time.held_s + gpus_of(test->job->runs)->time.held_s, 0, 0);
    assert_text_has(test->text, "shared: their figures are the devices'");
}

static void an_instance_without_a_busy_time_is_unused_only_if_empty(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim =
        simulate(test, (struct shape){.ranks = 1, .gpus = 2, .busy = {NAN, NAN}});

    device_of(sim, 0)->instance = device_of(sim, 1)->instance = true;
    assert_text_has(only_finding(test, FINDING_GPU_UNUSED)->text, "1 of the job's 2 GPUs");
    assert_int_equal(test->job->runs->verdict, VERDICT_UNKNOWN);
    assert_text_has(test->text, "MIG tells no");
}

static void devices_that_were_not_found_are_held_and_not_judged(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = simulate(test, (struct shape){.ranks = 1, .gpus = 2});

    sim->profile.gpus->n_devices = 0;
    sim->profile.gpus->problem = "NVML failed";
    assert_no_finding(test, VERDICT_UNKNOWN);
    assert_near(job_gpus_of(test->job)->time.held_s, 2 * HOUR_S, 1e-3);
    assert_text_has(test->text, "Figures are missing on n1: NVML failed.");
}

static void damaged_devices_are_refused(void **state)
{
    struct analysed *test = *state;
    struct simulated *sims[4];

    for (uint32_t i = 0; i < 4; i++)
        sims[i] = simulate(test, (struct shape){.ranks = 1, .gpus = 1});
    device_of(sims[0], 0)->processes[0] = 1;
    device_of(sims[1], 0)->slice_us = 0;
    device_of(sims[2], 0)->end_us += 1000000;
    device_of(sims[3], 0)->figures[GPU_POWER]->n_values--;
    for (size_t i = 0; i < 4; i++) {
        const Upload *upload = simulated_upload(sims[i]);
        struct error err;

        assert_null(profile_decode(upload->profile.data, upload->profile.len, &err));
        assert_text_has(err.text, "section 'gpus'");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(busy_gpus_bound_their_run),
        ANALYSED_TEST(a_device_that_several_steps_see_counts_once),
        ANALYSED_TEST(a_short_run_is_not_given_its_neighbours_work),
        ANALYSED_TEST(the_time_before_a_program_opens_its_device_is_not_busy),
        ANALYSED_TEST(an_unused_gpu_is_found),
        ANALYSED_TEST(a_program_beside_an_unused_gpu_keeps_its_verdict),
        ANALYSED_TEST(one_that_worked_for_half_a_minute_is_not_unused),
        ANALYSED_TEST(nor_is_one_that_was_seldom_read),
        ANALYSED_TEST(ranks_that_crowd_one_gpu_are_found),
        ANALYSED_TEST(ranks_may_share_gpus_that_all_work),
        ANALYSED_TEST(a_stray_context_on_the_first_gpu_is_no_crowd),
        ANALYSED_TEST(a_starved_gpu_names_the_python_function),
        ANALYSED_TEST(a_gpu_may_starve_for_io),
        ANALYSED_TEST(or_for_copies_of_a_static_runtime),
        ANALYSED_TEST(a_busy_host_beside_a_busy_gpu_starves_nothing),
        ANALYSED_TEST(gpus_that_take_turns_do_not_wait_for_the_host),
        ANALYSED_TEST(nor_do_those_that_wait_for_nccl),
        ANALYSED_TEST(uneven_gpus_are_found),
        ANALYSED_TEST(a_few_readings_show_no_imbalance),
        ANALYSED_TEST(an_oversized_gpu_is_found),
        ANALYSED_TEST(one_late_peak_needs_the_large_gpu),
        ANALYSED_TEST(so_does_a_job_that_uses_its_compute),
        ANALYSED_TEST(a_shared_device_gives_no_verdict_and_no_hours),
        ANALYSED_TEST(an_instance_without_a_busy_time_is_unused_only_if_empty),
        ANALYSED_TEST(devices_that_were_not_found_are_held_and_not_judged),
        ANALYSED_TEST(damaged_devices_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
