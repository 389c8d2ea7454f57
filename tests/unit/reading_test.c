/* Under the tests, reading a key that the report's schema lacks aborts, and nothing else does. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/report/reading.h"
#include "tests/support/analysed.h"

enum reader {
    VALUE,
    FIGURE,
    MEAN,
    COUNT,
    TEXT,
    TEXT_IS,
    FLAG,
    READER_COUNT
};

static void read_key(enum reader reader, const json_t *object, const char *key)
{
    switch (reader) {
    case VALUE:
        value_at(object, key);
        break;
    case FIGURE:
        figure_at(object, key);
        break;
    case MEAN:
        mean_at(object, key);
        break;
    case COUNT:
        count_at(object, key);
        break;
    case TEXT:
        text_at(object, key);
        break;
    case TEXT_IS:
        text_at_is(object, key, "");
        break;
    default:
        flag_at(object, key);
    }
}

static void assert_aborts(enum reader reader, const json_t *object, const char *key)
{
    char said[256] = "";
    int ends[2];
    int status;
    pid_t child;

    assert_int_equal(pipe(ends), 0);
    child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dup2(ends[1], STDERR_FILENO);
        read_key(reader, object, key);
        _exit(0);
    }
    close(ends[1]);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    assert_true(read(ends[0], said, sizeof said - 1) > 0);
    assert_text_has(said, key);
    close(ends[0]);
}

static void an_unknown_key_aborts_with_its_name(void **state)
{
    json_t *run = json_pack("{s:f}", "elapsed_sec", 1.0);

    (void)state;
    for (enum reader reader = 0; reader < READER_COUNT; reader++) {
        assert_aborts(reader, run, "elapsed_sec");
        assert_aborts(reader, NULL, "elapsed_sec");
    }
    json_decref(run);
}

static void a_missing_or_mistyped_field_is_absent(void **state)
{
    json_t *run = json_pack("{s:s, s:i, s:[]}", "ranks", "many", "program", 7, "unheard_of");

    (void)state;
    assert_null(value_at(run, "named_regions"));
    assert_true(isnan(figure_at(run, "net_elapsed_s")));
    assert_true(isnan(mean_at(run, "ranks")));
    assert_int_equal(count_at(run, "ranks"), 0);
    assert_string_equal(text_at(run, "program"), "");
    assert_false(flag_at(json_null(), "forked"));
    json_decref(run);
}

static void other_answers_may_have_any_key(void **state)
{
    json_t *row = json_pack("{s:f}", "core_hours", 2.5);

    (void)state;
    assert_near(answer_figure(row, "core_hours"), 2.5, 0);
    json_decref(row);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unknown_key_aborts_with_its_name),
        cmocka_unit_test(a_missing_or_mistyped_field_is_absent),
        cmocka_unit_test(other_answers_may_have_any_key),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
