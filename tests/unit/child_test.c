/* Starting a program as another process's child. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "common/base/child.h"

static void test_a_sibling_outlives_its_starter_as_the_parents_child(void **unused)
{
    char *argv[] = {"/bin/sh", "-c", "exit 7", NULL};
    struct child_plan plan = {argv, .fds = {-1, -1, -1, -1}, .own_group = true, .sibling = true};
    pid_t starter = fork();
    int status = 0;

    (void)unused;
    if (starter == 0)
        _exit(child_start(&plan) < 0);
    assert_int_equal(waitpid(starter, &status, 0), starter);
    assert_int_equal(status, 0);
    assert_true(wait(&status) > 0);
    assert_int_equal(WEXITSTATUS(status), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_sibling_outlives_its_starter_as_the_parents_child),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
