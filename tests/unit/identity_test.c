/* Which launch and rank a process has, by its variables. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "sampler/collector/core/identity.h"

static const struct collector_settings batch_step = {.step_id = 0xfffffffb};
static const struct collector_settings srun_step = {.step_id = 3, .step_tasks = 8};

static struct identity identify(char *const envp[], const struct identity *parent,
                                const struct collector_settings *step)
{
    struct identity identity;
    struct process_info info;

    process_info_describe(&info, "/bin/solver", NULL, envp);
    identity_find(&identity, &info, parent, "", step);
    return identity;
}

static void test_slurm_ranks_count_only_in_srun_steps(void **unused)
{
    char *envp[] = {"SLURM_PROCID=5", "PMIX_RANK=5", "PMIX_NAMESPACE=slurm.pmix.9.3", NULL};
    struct identity identity = identify(envp, NULL, &srun_step);

    (void)unused;
    assert_string_equal(identity.launch, "step:3");
    assert_int_equal(identity.rank, 5);
    assert_int_equal(identity.ranks, 8);
    assert_int_equal(identify(envp, NULL, &batch_step).launcher, LAUNCHER__NONE);
}

static void test_open_mpi_comes_before_slurm(void **unused)
{
    char *envp[] = {"SLURM_PROCID=0", "OMPI_COMM_WORLD_RANK=17", "OMPI_COMM_WORLD_SIZE=32",
                    "PMIX_NAMESPACE=4711", NULL};
    struct identity daemon = identify((char *[]){"SLURM_PROCID=0", NULL}, NULL, &srun_step);
    struct identity rank = identify(envp, &daemon, &srun_step);

    (void)unused;
    assert_int_equal(rank.rank, 17);
    assert_int_equal(rank.ranks, 32);
    assert_string_equal(rank.launch, identify(envp, NULL, &batch_step).launch);
    assert_true(rank.task);
    assert_false(identify(envp, &rank, &srun_step).task);
}

static void test_hydra_launches_differ_by_their_port(void **unused)
{
    char *argv[] = {"hydra_pmi_proxy", "--control-port", "n1:4000", "--rmk", "slurm", NULL};
    char *envp[] = {"PMI_RANK=1", "PMI_SIZE=2", NULL};
    struct identity proxy;
    struct process_info info;

    (void)unused;
    process_info_describe(&info, "/usr/bin/hydra_pmi_proxy", argv, NULL);
    identity_find(&proxy, &info, NULL, "", &batch_step);
    assert_string_equal(identify(envp, &proxy, &batch_step).launch, "pmi:n1:4000");
    assert_string_equal(identify(envp, &proxy, &srun_step).launch, "pmi:n1:4000");
    assert_string_equal(identify(envp, NULL, &srun_step).launch, "step:3");
}

static struct identity identify_intel_rank(char *port, char *uuid)
{
    char *argv[] = {"hydra_bstrap_proxy", "--upstream-port", port, "--pgid", "0", NULL};
    struct identity proxy;
    struct process_info info;

    process_info_describe(&info, "/opt/intel/bin/hydra_bstrap_proxy", argv, NULL);
    identity_find(&proxy, &info, NULL, "", &srun_step);
    return identify((char *[]){"PMI_RANK=1", "PMI_SIZE=2", uuid, NULL}, &proxy, &srun_step);
}

static void test_the_branches_of_intels_tree_are_one_launch(void **unused)
{
    struct identity near = identify_intel_rank("39753", "I_MPI_HYDRA_UUID=59110000-cc46");
    struct identity far = identify_intel_rank("38403", "I_MPI_HYDRA_UUID=59110000-cc46");
    struct identity later = identify_intel_rank("39753", "I_MPI_HYDRA_UUID=7a110000-01d2");

    (void)unused;
    assert_string_equal(near.launch, far.launch);
    assert_string_not_equal(near.launch, later.launch);
}

static struct identity identify_worker(char *agent, char *rank, char *local_size, char *port)
{
    char *envp[] = {
        "TORCHELASTIC_RUN_ID=none", "WORLD_SIZE=4", agent, rank, local_size, port, NULL};

    return identify(envp, NULL, &srun_step);
}

static void test_torchrun_spans_its_agents(void **unused)
{
    struct identity first =
        identify_worker("SLURM_PROCID=0", "RANK=0", "LOCAL_WORLD_SIZE=2", "MASTER_PORT=29500");
    struct identity last =
        identify_worker("SLURM_PROCID=1", "RANK=3", "LOCAL_WORLD_SIZE=2", "MASTER_PORT=29500");
    struct identity other =
        identify_worker("SLURM_PROCID=1", "RANK=3", "LOCAL_WORLD_SIZE=2", "MASTER_PORT=29501");

    (void)unused;
    assert_int_equal(last.launcher, LAUNCHER__TORCHRUN);
    assert_int_equal(last.rank, 3);
    assert_int_equal(last.ranks, 4);
    assert_string_equal(first.launch, last.launch);
    assert_string_not_equal(last.launch, other.launch);
}

static void test_torchruns_of_one_node_each_stay_apart(void **unused)
{
    struct identity one =
        identify_worker("SLURM_PROCID=0", "RANK=0", "LOCAL_WORLD_SIZE=4", "MASTER_PORT=29500");
    struct identity other =
        identify_worker("SLURM_PROCID=1", "RANK=1", "LOCAL_WORLD_SIZE=4", "MASTER_PORT=29500");

    (void)unused;
    assert_string_not_equal(one.launch, other.launch);
}

static void test_a_bare_rank_is_no_evidence(void **unused)
{
    char *envp[] = {"RANK=1", "WORLD_SIZE=2", "MASTER_PORT=29500", "FLUX_TASK_RANK=1", NULL};

    (void)unused;
    assert_int_equal(identify(envp, NULL, &batch_step).launcher, LAUNCHER__NONE);
}

static void test_flux_comes_before_what_started_it(void **unused)
{
    char *envp[] = {"FLUX_JOB_ID=f2",
                    "FLUX_TASK_RANK=5",
                    "FLUX_JOB_SIZE=6",
                    "PMI_RANK=5",
                    "PMI_SIZE=6",
                    "SLURM_PROCID=0",
                    NULL};
    struct identity shell = identify((char *[]){"SLURM_PROCID=1", NULL}, NULL, &srun_step);
    struct identity rank = identify(envp, &shell, &srun_step);

    (void)unused;
    assert_int_equal(rank.launcher, LAUNCHER__FLUX);
    assert_int_equal(rank.rank, 5);
    assert_int_equal(rank.ranks, 6);
    assert_true(rank.task);
    strcpy(shell.proxy, "n1:4000");
    assert_string_equal(identify(envp, &shell, &srun_step).launch, rank.launch);
    envp[0] = "FLUX_JOB_ID=f3";
    assert_string_not_equal(identify(envp, &shell, &srun_step).launch, rank.launch);
}

static void test_hydra_inside_a_job_of_flux_has_its_own_ranks(void **unused)
{
    char *envp[] = {"FLUX_JOB_ID=f2", "FLUX_TASK_RANK=0", "PMI_RANK=3", "PMI_SIZE=4", NULL};
    struct identity proxy = identify(envp, NULL, &batch_step);

    (void)unused;
    strcpy(proxy.proxy, "n1:4000");
    assert_int_equal(identify(envp, &proxy, &batch_step).rank, 3);
}

static void test_nonsense_gives_no_impossible_rank(void **unused)
{
    (void)unused;
    assert_int_equal(identify((char *[]){"PMI_RANK=-1", NULL}, NULL, &batch_step).launcher,
                     LAUNCHER__NONE);
    assert_int_equal(
        identify((char *[]){"PMI_RANK=4", "PMI_SIZE=2", NULL}, NULL, &batch_step).ranks, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_slurm_ranks_count_only_in_srun_steps),
        cmocka_unit_test(test_open_mpi_comes_before_slurm),
        cmocka_unit_test(test_hydra_launches_differ_by_their_port),
        cmocka_unit_test(test_the_branches_of_intels_tree_are_one_launch),
        cmocka_unit_test(test_torchrun_spans_its_agents),
        cmocka_unit_test(test_torchruns_of_one_node_each_stay_apart),
        cmocka_unit_test(test_a_bare_rank_is_no_evidence),
        cmocka_unit_test(test_flux_comes_before_what_started_it),
        cmocka_unit_test(test_hydra_inside_a_job_of_flux_has_its_own_ranks),
        cmocka_unit_test(test_nonsense_gives_no_impossible_rank),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
