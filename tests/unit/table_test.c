#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "analysis/report/table.h"

static void assert_prints(const struct column *columns, const char *rows, const char *expected)
{
    json_t *json = json_loads(rows, 0, NULL);
    char *text = NULL;
    size_t size = 0;
    struct page page = {.out = open_memstream(&text, &size)};

    assert_non_null(json);
    table_print(&(struct table){&page, columns, .is_answer = true}, json, SIZE_MAX);
    fclose(page.out);
    assert_string_equal(text, expected);
    free(text);
    json_decref(json);
}

static void texts_stand_left_and_figures_right(void **state)
{
    static const struct column columns[] = {
        {"Node", "node", CELL_TEXT, .width = 6, .indent = 2},
        {"Secret", "node", CELL_TEXT, .width = 6, .hidden = true},
        {"Mean", "self.mean", CELL_SECONDS, .width = 6},
        {"Sent", "sent", CELL_BYTES, .width = 8, .blank = true},
        {0},
    };

    (void)state;
    assert_prints(columns,
                  "[{\"node\": \"n1\", \"self\": {\"mean\": 1.5}, \"sent\": 2048},"
                  " {\"node\": \"a\\u001bb\", \"self\": \"wrong\"}]",
                  "  Node     Mean     Sent\n"
                  "  n1       1.50  2.0 KiB\n"
                  "  a?b       n/a\n");
}

static void texts_are_shortened_and_figures_never(void **state)
{
    static const struct column columns[] = {
        {"Name", "name", CELL_TEXT, .width = 6},
        {"Path", "path", CELL_PATH, .width = 12},
        {"N", "count", CELL_COUNT, .width = 2},
        {0},
    };

    (void)state;
    assert_prints(columns,
                  "[{\"name\": \"abcdefgh\", \"path\": \"/scratch/run/out\", \"count\": 12345}]",
                  "Name   Path          N\n"
                  "abc... .../run/out  12345\n");
}

static void the_last_column_has_what_room_a_long_figure_leaves(void **state)
{
    static const struct column columns[] = {
        {"N", "count", CELL_COUNT, .width = 2, .indent = 60},
        {"Function", "name", .kind = CELL_FUNCTION},
        {0},
    };
    char expected[256];

    (void)state;
    snprintf(expected, sizeof expected, "%60s N Function\n%60s12345 Multig...::run\n", "", "");
    assert_int_equal(table_room(&(struct table){.columns = columns}), 17);
    assert_prints(columns, "[{\"count\": 12345, \"name\": \"ns::MultigridSolver::run\"}]",
                  expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texts_stand_left_and_figures_right),
        cmocka_unit_test(texts_are_shortened_and_figures_never),
        cmocka_unit_test(the_last_column_has_what_room_a_long_figure_leaves),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
