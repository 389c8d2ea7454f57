/* Running Slurm's commands, for which the shell stands in. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "ingest/slurm/command.h"

#define PATIENT_MS 600000

static void assert_fails(const char *script, int wait_ms, int stop_fd, const char *message)
{
    const char *const argv[] = {"sh", "-c", script, NULL};
    struct buffer output = {0};
    struct error err;

    assert_int_equal(command_run(argv, "", deadline_in(wait_ms), stop_fd, &output, &err), -1);
    assert_string_equal(err.text, message);
    buffer_release(&output);
}

static void test_the_daemons_variables_do_not_change_the_answer(void **state)
{
    const char *const argv[] = {"sh", "-c", "echo $SLURM_CONF $SLURM_TIME_FORMAT $SQUEUE_USERS",
                                NULL};
    struct buffer output = {0};

    (void)state;
    setenv("SLURM_CONF", "/wrong", 1);
    setenv("SLURM_TIME_FORMAT", "relative", 1);
    setenv("SQUEUE_USERS", "ada", 1);
    assert_int_equal(command_run(argv, "/right", deadline_in(PATIENT_MS), -1, &output, NULL), 0);
    assert_string_equal(output.data, "/right %s\n");
    buffer_release(&output);
}

static void test_a_failure_gives_its_first_line(void **state)
{
    (void)state;
    assert_fails("echo one >&2; echo two; exit 1", PATIENT_MS, -1, "sh failed (one)");
}

static void test_a_hung_command_is_given_up(void **state)
{
    int stopped = eventfd(1, EFD_CLOEXEC);

    (void)state;
    assert_fails("sleep 60", 50, -1, "sh did not answer in time");
    assert_fails("exec >&- 2>&-; sleep 60", 50, -1, "sh did not answer in time");
    assert_fails("sleep 60", PATIENT_MS, stopped, "sh did not answer in time");
    close(stopped);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_daemons_variables_do_not_change_the_answer),
        cmocka_unit_test(test_a_failure_gives_its_first_line),
        cmocka_unit_test(test_a_hung_command_is_given_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
