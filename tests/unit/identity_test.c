/* Which launch and rank a process has, by its variables. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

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
        cmocka_unit_test(test_nonsense_gives_no_impossible_rank),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
