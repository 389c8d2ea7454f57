/* What can be told of a stored run's input from its fingerprint and its command. */
#include <inttypes.h>
#include <stdio.h>

#include "analysis/compare/evidence.h"
#include "common/base/argument_hash.h"
#include "common/base/hash.h"
#include "tests/support/analysed.h"

/* `kinds` has a letter for each argument: word, input or output. */
static bool had_input(const char *command, const char *kinds)
{
    uint64_t hash = argument_hash_begin();
    char words[128];
    char *rest = words;
    char workload[20];

    snprintf(words, sizeof words, "%s", command);
    for (strsep(&rest, " "); *kinds; kinds++) {
        enum argument_kind kind = *kinds == 'o' ? ARGUMENT_OUTPUT : ARGUMENT_WORD;

        hash = argument_hash_add(hash, strsep(&rest, " "), *kinds == 'i' ? ARGUMENT_INPUT : kind, 7,
                                 "4711");
    }
    snprintf(workload, sizeof workload, "%016" PRIx64, hash_number(hash, 0));
    return evidence_of_same_work(workload, command, 4711);
}

static void words_outputs_and_scripts_are_no_input(void **state)
{
    (void)state;
    assert_false(had_input("icoFoam", ""));
    assert_false(had_input("icoFoam -parallel -case /home/a/cavity", "www"));
    assert_false(had_input("solve 100 --log=run.4711.log result.h5 tag.4711", "woow"));
    assert_false(had_input("python3 -u train.py --epochs 3", "wiww"));
    assert_true(had_input("solve mesh result.h5", "io"));
    assert_true(had_input("python3 train.py --data=set.csv", "ii"));
    assert_true(had_input("gmx grompp -c conf.gro", "wwi"));
}

/* The first two are of runs that release 0.2.0 profiled. */
static void stored_fingerprints_are_read_right(void **state)
{
    (void)state;
    assert_true(evidence_of_same_work("397ab7104e83c4d9", "model in", 13));
    assert_false(evidence_of_same_work("88c953a5f8c84511", "serial compute 0.4", 22));
    assert_false(evidence_of_same_work("01", "python3 -B -s -c from multiprocessing.spawn", 1));
    assert_false(evidence_of_same_work("01", "/usr/bin/python3.12 -u -c import a; a.run()", 1));
    assert_false(evidence_of_same_work("folder:397ab7104e83c4d9", "model in", 13));
    assert_true(evidence_of_same_work("tag:nightly", "icoFoam", 13));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_outputs_and_scripts_are_no_input),
        cmocka_unit_test(stored_fingerprints_are_read_right),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
