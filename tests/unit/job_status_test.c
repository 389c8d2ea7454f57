/* The controller's answer, on its way from a step's agent to the process that writes the report. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>

#include "spank/node/job_status.h"

static struct job_status hand_over(const struct job_status *sent)
{
    char text[128] = "";
    int ends[2];

    assert_int_equal(pipe(ends), 0);
    job_status_write(sent, ends[1]);
    close(ends[1]);
    assert_true(read(ends[0], text, sizeof text - 1) >= 0);
    close(ends[0]);
    return job_status_parse(text);
}

static void test_a_report_learns_all_that_it_needs(void **unused)
{
    static const struct {
        struct job_status sent;
        bool cut_short;
    } cases[] = {
        {{.answered = true, .state = "CANCELLED"}, true},
        {{.answered = true, .state = "TIMEOUT", .has_dying_step = true, .dying_step = 7}, true},
        {{.answered = true, .state = "FAILED"}, false},
        {{.answered = true, .state = "COMPLETED"}, false},
        {{.answered = true, .limit_at = 4000000000}, false},
        {{.answered = false}, false},
    };

    (void)unused;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct job_status *sent = &cases[i].sent;
        struct job_status received = hand_over(sent);

        assert_int_equal(job_status_is_cut_short(&received), cases[i].cut_short);
        assert_int_equal(received.answered, sent->answered);
        assert_string_equal(received.state, sent->state);
        assert_int_equal(received.limit_at, sent->limit_at);
        assert_int_equal(received.has_dying_step, sent->has_dying_step);
        assert_int_equal(received.dying_step, sent->dying_step);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_report_learns_all_that_it_needs)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
