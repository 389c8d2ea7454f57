/* The daemon's quick way to write JSON, against Jansson's. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/report.h"
#include "common/base/buffer.h"
#include "ingest/json_text.h"
#include "tests/support/analysed.h"

#define FIGURES 20000
#define TEXTS 20000
#define TEXT_CHARACTERS 8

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

/* Any bits, so also negative, huge and subnormal ones, and the neighbours of short figures. */
static void numbers_of_any_bits_are_written_as_jansson_does(void **state)
{
    uint64_t seed = 2;

    (void)state;
    for (int i = 0; i < FIGURES; i++) {
        uint64_t high = draw(&seed, UINT32_MAX);
        uint64_t bits = high << 32 | draw(&seed, UINT32_MAX);
        uint64_t shorter = bits >> draw(&seed, 64);
        double figure = (double)shorter / 1e4;
        double any;

        memcpy(&any, &bits, sizeof any);
        assert_as_jansson(json_pack("[I, I, f, f, f, f, f]", (json_int_t)bits, (json_int_t)shorter,
                                    isfinite(any) ? any : 0, figure, -figure, nextafter(figure, 0),
                                    nextafter(figure, INFINITY)));
    }
}

static void append_character(uint64_t *seed, struct buffer *text)
{
    static const char *const beyond_ascii[] = {"\u00e9", "\u2028", "\uffff", "\U0001f600"};
    const char *wide = beyond_ascii[draw(seed, sizeof beyond_ascii / sizeof *beyond_ascii)];
    char ascii = (char)draw(seed, 128);

    if (draw(seed, 10) == 0)
        assert_int_equal(buffer_append(text, wide, strlen(wide)), 0);
    else
        assert_int_equal(buffer_append(text, &ascii, 1), 0);
}

/* A key ends at a NUL, and a value goes on. */
static void texts_and_keys_are_escaped_as_jansson_does(void **state)
{
    uint64_t seed = 3;

    (void)state;
    for (int i = 0; i < TEXTS; i++) {
        struct buffer text = {0};

        for (uint32_t left = 1 + draw(&seed, TEXT_CHARACTERS); left > 0; left--)
            append_character(&seed, &text);
        assert_as_jansson(json_pack("{s:[s%]}", text.data, text.data, text.size));
        buffer_release(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_value_is_written_as_jansson_does),
        cmocka_unit_test(figures_of_every_size_are_written_as_jansson_does),
        cmocka_unit_test(numbers_of_any_bits_are_written_as_jansson_does),
        cmocka_unit_test(texts_and_keys_are_escaped_as_jansson_does),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
