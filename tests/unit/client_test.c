/* Which URLs the client will use. No request is made. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/site/client.h"

static bool accepts(char *url, bool allow_plain_http)
{
    struct config config = {
        .path = "test.conf", .url = url, .ca_file = "", .allow_plain_http = allow_plain_http};
    struct client *client = client_create(&config, NULL);
    bool accepted = client != NULL;

    client_destroy(client);
    return accepted;
}

static void test_plain_http_is_for_loopback_unless_allowed(void **state)
{
    (void)state;
    assert_true(accepts("http://127.0.0.2:8750", false));
    assert_true(accepts("http://[::1]:8750", false));
    assert_true(accepts("http://localhost/prefix", false));
    assert_true(accepts("https://server.invalid", false));
    assert_true(accepts("http://server.invalid", true));
    assert_false(accepts("http://server.invalid", false));
    assert_false(accepts("http://127.0.0.1.invalid", false));
    assert_false(accepts("http://localhost.invalid", false));
    assert_false(accepts("", true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_plain_http_is_for_loopback_unless_allowed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
