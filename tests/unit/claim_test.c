/* --profile is shared between Slurm and us, through the real getopt_long. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <getopt.h>
#include <stdlib.h>

#include "spank/plugin/claim.h"
#include "spank/plugin/plugin.h"

static void test_values_are_split(void **unused)
{
    static const struct {
        const char *text;
        const char *ours;
        const char *slurms;
    } cases[] = {
        {"lite", "lite", ""},         {"task,LITE,energy", "LITE", "task,energy"},
        {"Task", "", "Task"},         {"none", "none", "none"},
        {"lit,lite", "lit", ""},      {"install", "install", ""},
        {"lite, all", "lite", "all"}, {"", "", ""},
    };

    (void)unused;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct profile_value value;

        profile_value_split(cases[i].text, &value);
        assert_string_equal(value.ours, cases[i].ours);
        assert_string_equal(value.slurms, cases[i].slurms);
    }
}

static void test_a_variable_is_split(void **unused)
{
    (void)unused;
    setenv("SBATCH_PROFILE", "lite,task", 1);
    claim_profile_variable("SBATCH_PROFILE");
    assert_string_equal(getenv("SBATCH_PROFILE"), "task");
    assert_string_equal(getenv(JOB_OPTION_VARIABLE), "lite");
    setenv("SLURM_PROFILE", "None", 1);
    claim_profile_variable("SLURM_PROFILE");
    assert_string_equal(getenv(JOB_OPTION_VARIABLE), "lite");
}

/* This program is linked with full RELRO, as hardened builds of Slurm are. */
static void test_one_option_becomes_two(void **unused)
{
    static const struct option options[] = {{"profile", required_argument, NULL, 'p'},
                                            {OPTION_NAME, required_argument, NULL, 's'},
                                            {NULL, 0, NULL, 0}};
    char *argv[] = {"sbatch", "--prof", "lite,task", "-v", "--profile=energy", NULL};
    int index = -1;

    (void)unused;
    claim_profile_option();
    assert_int_equal(getopt_long(5, argv, "v", options, &index), 's');
    assert_string_equal(optarg, "lite");
    assert_int_equal(index, 1);
    assert_int_equal(getopt_long(5, argv, "v", options, NULL), 'p');
    assert_string_equal(optarg, "task");
    assert_int_equal(getopt_long(5, argv, "v", options, NULL), 'v');
    assert_int_equal(getopt_long(5, argv, "v", options, NULL), 'p');
    assert_string_equal(optarg, "energy");
    assert_int_equal(getopt_long(5, argv, "v", options, NULL), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_values_are_split),
        cmocka_unit_test(test_a_variable_is_split),
        cmocka_unit_test(test_one_option_becomes_two),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
