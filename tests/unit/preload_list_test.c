/* The value of LD_PRELOAD, as a task or a new program gets it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "common/inject/environment.h"

#define SAMPLER "/p/libsiteprof.so"
#define HEAP "/p/libsiteprof-heap.so"
#define COUNTS "/p/libsiteprof-counts.so"
#define BOTH_ADDONS (1U << ADDON_HEAP | 1U << ADDON_COUNTS)

static void assert_rewritten(const char *preload, const char *sampler, unsigned addons,
                             const char *expected)
{
    size_t size = preload_rewritten_size(preload, sampler, addons);
    char *value = malloc(size);

    assert_true(preload_rewrite(value, size, preload, sampler, addons));
    assert_string_equal(value, expected);
    free(value);
}

static void test_the_users_libraries_stand_between_addons_and_sampler(void **unused)
{
    (void)unused;
    assert_rewritten(NULL, SAMPLER, 0, SAMPLER);
    assert_rewritten(NULL, SAMPLER, BOTH_ADDONS, HEAP ":" COUNTS ":" SAMPLER);
    assert_rewritten("a.so " HEAP ":" SAMPLER ":b.so", SAMPLER, 1U << ADDON_HEAP,
                     HEAP ":a.so:b.so:" SAMPLER);
}

static void test_all_of_ours_are_taken_out(void **unused)
{
    (void)unused;
    assert_rewritten(HEAP ":" COUNTS ":a.so:" SAMPLER, NULL, BOTH_ADDONS, "a.so");
    assert_rewritten(HEAP ":/old/libsiteprof-full.so", SAMPLER, 0, SAMPLER);
}

static void test_a_library_in_front_of_an_addon_is_noticed(void **unused)
{
    (void)unused;
    assert_int_equal(preload_addons(COUNTS ":a.so:" SAMPLER), 1U << ADDON_COUNTS);
    assert_true(preload_hides_addons("libjemalloc.so:" HEAP ":" SAMPLER));
    assert_false(preload_hides_addons(HEAP ":libjemalloc.so:" SAMPLER));
    assert_false(preload_hides_addons("libjemalloc.so:" SAMPLER));
    assert_false(preload_hides_addons(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_users_libraries_stand_between_addons_and_sampler),
        cmocka_unit_test(test_all_of_ours_are_taken_out),
        cmocka_unit_test(test_a_library_in_front_of_an_addon_is_noticed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
