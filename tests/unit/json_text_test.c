/* The daemon's quick way to write JSON, against Jansson's. */
#include <math.h>
#include <stdlib.h>

#include "analysis/report/report.h"
#include "ingest/json_text.h"
#include "tests/support/analysed.h"

#define FIGURES 20000

/* Takes the reference. */
static void assert_as_jansson(json_t *json)
{
    char *expected = json_dumps(json, REPORT_JSON_FLAGS | JSON_COMPACT);
    char *text = json_text(json);

    assert_non_null(expected);
    assert_string_equal(text, expected);
    free(text);
    free(expected);
    json_decref(json);
}

static void every_kind_of_value_is_written_as_jansson_does(void **state)
{
    static const char odd[] =
        "{\"\": [[], {}, null, true, false, 0, -1, 9223372036854775807, -9223372036854775808],"
        " \"a\\\"b\\n\": [\"\", \"\\\\\", \"\\u007f\\u0001/\", \"\\u00e9\\ud83d\\ude00\"],"
        " \"reals\": [0.0, -0.0, 0.0001, 0.00005, 100.0, -2.5, 99999999999.9999, 1e11, 1e300]}";

    (void)state;
    assert_as_jansson(json_loads(odd, 0, NULL));
    assert_null(json_text(NULL));
}

static void figures_of_every_size_are_written_as_jansson_does(void **state)
{
    uint64_t seed = 1;

    (void)state;
    for (int i = 0; i < FIGURES; i++) {
        double figure = draw(&seed, 1000000) * pow(10, (double)draw(&seed, 20) - 10);
        double finer = figure + draw(&seed, 10000) / 1e4;

        assert_as_jansson(
            json_pack("[f, f, f]", figure, report_round(figure), report_round(finer)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_value_is_written_as_jansson_does),
        cmocka_unit_test(figures_of_every_size_are_written_as_jansson_does),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
