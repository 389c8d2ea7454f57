/* Telling which of Slurm's lines is about a stored job. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <string.h>

#include "ingest/slurm/slurm_record.h"

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

/* Asks about the first attempt of job 7 of uid 1000, one of whose steps started at 5000. */
static const char *answer_from(const char *output)
{
    static const struct slurm_question question = {7, 1000, 0, 5000};
    static char description[128];
    struct slurm_record records[8];
    struct slurm_record answer;
    size_t count = 0;
    char copy[512];
    char *rest = copy;
    char *line;

    snprintf(copy, sizeof copy, "%s", output);
    while ((line = strsep(&rest, "\n")))
        count += slurm_record_parse(&records[count], line);
    if (!slurm_record_find(&question, records, count, &answer))
        return "unknown";
    snprintf(description, sizeof description, "%s %s %s", or_dash(answer.account),
             or_dash(answer.partition), or_dash(answer.final_state));
    return description;
}

static void test_only_an_ended_job_has_a_final_state(void **state)
{
    (void)state;
    assert_string_equal(answer_from("7|1000|(null)|long|RUNNING|4000|NONE|0|1|"), "- long -");
    assert_string_equal(answer_from("7|1000|ice|long|COMPLETING|4000|5001|0|1|"), "ice long -");
    assert_string_equal(answer_from("7|1000||long|CANCELLED by 0|4000|6000"), "- long CANCELLED");
}

static void test_another_job_with_the_id_is_not_taken(void **state)
{
    (void)state;
    assert_string_equal(answer_from("8|1000|ice|long|FAILED|4000|6000|0|1|"), "unknown");
    assert_string_equal(answer_from("7|1001|ice|long|FAILED|4000|6000|0|1|"), "unknown");
    assert_string_equal(answer_from("7|1000|ice|long|FAILED|9000|9100|0|1|"), "unknown");
    assert_string_equal(answer_from("7|1000|ice|long|FAILED|1000|2000"), "unknown");
    assert_string_equal(answer_from("7|1000|ice|long|PENDING|N/A|N/A|0|1|"), "unknown");
}

static void test_the_right_attempt_is_taken(void **state)
{
    (void)state;
    assert_string_equal(answer_from("7|1000|ice|short|RUNNING|5200|NONE|1|1|"), "ice - REQUEUED");
    assert_string_equal(answer_from("7|1000|ice|long|NODE_FAIL|4999|5005\n"
                                    "7|1000|ice|short|COMPLETED|5010|6000\n"),
                        "ice long NODE_FAIL");
}

static void test_other_lines_are_ignored(void **state)
{
    (void)state;
    assert_string_equal(answer_from("7|1000|a|b|long|FAILED|4000|6000"), "unknown");
    assert_string_equal(answer_from("7|1000|a|b|long|FAILED|4000|6000|0|1|"), "unknown");
    assert_string_equal(answer_from("squeue: warning\n\n7|1000|ice|long|FAILED|4000|6000|0|1|\n"),
                        "ice long FAILED");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_an_ended_job_has_a_final_state),
        cmocka_unit_test(test_another_job_with_the_id_is_not_taken),
        cmocka_unit_test(test_the_right_attempt_is_taken),
        cmocka_unit_test(test_other_lines_are_ignored),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
