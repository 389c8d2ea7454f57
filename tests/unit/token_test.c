/* The secrets in links. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "ingest/auth/token.h"

static const struct buffer key = {"0123456789abcdef0123456789abcdef", 32, 0};
static const struct buffer other_key = {"0123456789abcdef0123456789abcdeX", 32, 0};

static void test_the_largest_token_comes_back_whole(void **state)
{
    struct token written = {INT64_MAX, UINT32_MAX, INT64_MAX, ""};
    struct token read;
    char text[TOKEN_MAX_BYTES];

    (void)state;
    memset(written.cluster, '.', sizeof written.cluster - 1);
    assert_int_equal(token_write(&written, &key, text), 0);
    assert_int_equal(token_read(&read, &key, text, 0, NULL), 0);
    assert_int_equal(read.only_job, written.only_job);
    assert_int_equal(read.uid, written.uid);
    assert_int_equal(read.expires_s, written.expires_s);
    assert_string_equal(read.cluster, written.cluster);
}

static void test_it_needs_its_key_and_its_time(void **state)
{
    struct token token = {7, 1000, 500, "alpha"};
    char text[TOKEN_MAX_BYTES];

    (void)state;
    assert_int_equal(token_write(&token, &key, text), 0);
    assert_int_equal(token_read(&token, &key, text, 499, NULL), 0);
    assert_int_equal(token_read(&token, &key, text, 500, NULL), -1);
    assert_int_equal(token_read(&token, &other_key, text, 499, NULL), -1);
}

static void test_every_change_of_one_byte_is_refused(void **state)
{
    struct token token = {7, 1000, 500, "alpha"};
    char text[TOKEN_MAX_BYTES] = "";

    (void)state;
    assert_int_equal(token_write(&token, &key, text), 0);
    for (size_t at = 0; at <= strlen(text); at++) {
        char right = text[at];

        for (int byte = 0; byte < 256; byte++) {
            text[at] = (char)byte;
            assert_int_equal(token_read(&token, &key, text, 0, NULL), text[at] == right ? 0 : -1);
        }
        text[at] = right;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_largest_token_comes_back_whole),
        cmocka_unit_test(test_it_needs_its_key_and_its_time),
        cmocka_unit_test(test_every_change_of_one_byte_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
