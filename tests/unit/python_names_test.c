/* Whose a Python file is, and the full names that only its text tells before 3.11. */
#include "common/base/python_path.h"
#include "sampler/collector/sources/python_scopes.h"
#include "tests/support/analysed.h"

static const char script[] = "class Grid:\n"
                             "    @cached\n"
                             "    def relax(self, key=lambda cell: cell):  # a comment\r\n"
                             "        return [cell for cell in self]\n"
                             "    def sort(\n"
                             "        self, key=lambda cell: cell,\n"
                             "    ) -> 'Grid':\n"
                             "        '''\n"
                             "class Quoted:\n"
                             "        '''\n"
                             "        async def inner(): pass\n"
                             "def brief(key=lambda: 1): return lambda: 2\n"
                             "last = lambda: 3";

static void assert_qualified(const char *name, uint32_t line, const char *expected)
{
    char qualified[64];
    bool found = python_qualify(script, name, line, qualified, sizeof qualified);

    assert_string_equal(found ? qualified : "cannot tell", expected);
}

static void a_function_is_named_for_the_scopes_around_it(void **unused)
{
    (void)unused;
    assert_qualified("relax", 2, "Grid.relax");
    assert_qualified("<listcomp>", 4, "Grid.relax.<locals>.<listcomp>");
    assert_qualified("inner", 11, "Grid.sort.<locals>.inner");
    assert_qualified("<lambda>", 13, "<lambda>");
    assert_qualified("renamed", 5, "cannot tell");
}

static void a_default_argument_is_outside_its_function(void **unused)
{
    (void)unused;
    assert_qualified("<lambda>", 3, "Grid.<lambda>");
    assert_qualified("<lambda>", 6, "Grid.<lambda>");
    assert_qualified("<lambda>", 12, "cannot tell");
}

static void only_a_folder_of_one_release_is_the_standard_library(void **unused)
{
    const char *within;

    (void)unused;
    assert_int_equal(python_place_of("/usr/lib64/python3.9/re.py", &within), PYTHON_STANDARD);
    assert_int_equal(python_place_of("/home/ann/lib/python3/grid.py", &within), PYTHON_OWN);
    assert_int_equal(python_place_of("/usr/lib/python3/dist-packages/six.py", &within),
                     PYTHON_PACKAGE);
    assert_string_equal(within, "six.py");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_is_named_for_the_scopes_around_it),
        cmocka_unit_test(a_default_argument_is_outside_its_function),
        cmocka_unit_test(only_a_folder_of_one_release_is_the_standard_library),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
