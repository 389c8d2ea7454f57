/* --profile is shared between Slurm and us, through the real getopt_long. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/prefix.h"
#include "spank/plugin/claim.h"
#include "spank/plugin/plugin.h"

static void test_values_are_split(void **unused)
{
    static const struct {
        const char *text;
        const char *ours;
        const char *slurms;
    } cases[] = {
        {"lite", "lite", ""},          {"task,LITE,energy", "lite", "task,energy"},
        {"Task", "", "Task"},          {"none", "none", "none"},
        {"lit,lite", "lit", ""},       {"install", "install", ""},
        {"lite, all", "lite", "all"},  {"", "", ""},
        {"lite,full", "full", ""},     {"full,task,lite", "full", "task"},
        {"full,none", "none", "none"}, {"none,lite", "lite", "none"},
        {"full,lit,x", "lit", ""},
    };

    (void)unused;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct profile_value value;

        profile_value_split(cases[i].text, &value);
        assert_string_equal(value.ours, cases[i].ours);
        assert_string_equal(value.slurms, cases[i].slurms);
    }
}

static void test_no_word_of_ours_contains_one_of_slurms(void **unused)
{
    (void)unused;
    for (enum mode_word word = 0; word < MODE_WORDS; word++) {
        for (const char *const *slurms = slurm_profile_words; *slurms; slurms++) {
            if (strcasestr(mode_words[word].name, *slurms))
                fail_msg("Slurm would take '%s' for '%s'", mode_words[word].name, *slurms);
        }
    }
}

static void test_a_mode_is_a_set_with_one_spelling(void **unused)
{
    static const char *const spellings[][2] = {
        {"lite", "lite"},           {"FULL", "full"}, {"lite,full", "full"},
        {"full,lite,full", "full"}, {"none", "none"}, {"full,none", "none"},
        {"full,none,lite", "lite"},
    };
    static const char *const refused[] = {"", "lit", "lite,", ",lite", "lite,task", "lite full"};
    char text[MODE_TEXT_BYTES];

    (void)unused;
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        assert_true(mode_parse(spellings[i][0]).valid);
        assert_string_equal(mode_text(mode_parse(spellings[i][0]), text), spellings[i][1]);
    }
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_false(mode_parse(refused[i]).valid);
    assert_string_equal(mode_library(mode_parse("lite")), PREFIX_SAMPLER);
    assert_string_equal(mode_library(mode_parse("full,lite")), PREFIX_FULL_SAMPLER);
}

static void test_every_word_implies_lite_and_is_offered(void **unused)
{
    struct mode all = {true, (1U << MODE_WORDS) - 1};
    char text[MODE_TEXT_BYTES];

    (void)unused;
    for (enum mode_word word = 0; word < MODE_WORDS; word++) {
        assert_true(mode_has(mode_parse(mode_words[word].name), MODE_LITE));
        assert_non_null(strstr(MODE_CHOICES, mode_words[word].name));
    }
    assert_int_equal(mode_parse(mode_text(all, text)).words, all.words);
}

static void test_a_reader_passes_over_words_of_a_later_release(void **unused)
{
    (void)unused;
    assert_true(mode_text_has("later,full", MODE_FULL));
    assert_false(mode_text_has("lite,fuller", MODE_FULL));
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
        cmocka_unit_test(test_no_word_of_ours_contains_one_of_slurms),
        cmocka_unit_test(test_a_mode_is_a_set_with_one_spelling),
        cmocka_unit_test(test_every_word_implies_lite_and_is_offered),
        cmocka_unit_test(test_a_reader_passes_over_words_of_a_later_release),
        cmocka_unit_test(test_a_variable_is_split),
        cmocka_unit_test(test_one_option_becomes_two),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
