#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/base/dates.h"

#define NOW 1772355600 /* 2026-03-01 09:00 UTC */
#define DAY_S 86400

static void slurms_forms_give_their_day(void **state)
{
    static const char *const cases[][2] = {
        {"2026-03-01", "2026-03-01"},
        {"2024-02-29T23:59:59", "2024-02-29"},
        {"2026-3-1T08:00", "2026-03-01"},
        {"03/01/26", "2026-03-01"},
        {"03/01/2026", "2026-03-01"},
        {"03/01/26-10:30", "2026-03-01"},
        {"now", "2026-03-01"},
        {"Today", "2026-03-01"},
        {"yesterday", "2026-02-28"},
        {"now-7days", "2026-02-22"},
        {"now-1week", "2026-02-22"},
        {"now-9hours", "2026-03-01"},
        {"now-541minutes", "2026-02-28"},
        {"now-86400", "2026-02-28"},
        {"now+1day", "2026-03-02"},
        {"30d", "2026-01-30"},
        {"2w", "2026-02-15"},
        {"12h", "2026-02-28"},
    };
    struct date date;

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (!date_parse(cases[i][0], NOW, &date))
            fail_msg("%s was refused", cases[i][0]);
        assert_string_equal(date.text, cases[i][1]);
    }
}

static void what_is_no_date_or_ambiguous_is_refused(void **state)
{
    static const char *const cases[] = {
        "",
        "30",
        "6m",
        "-3d",
        "now-",
        "now--1d",
        "now-1fortnight",
        "2026-02-30",
        "2026-13-01",
        "2026-03-01T25:00",
        "2026-03-01x",
        "1969-12-31",
        "99999999999999999999d",
        "999999999w",
        "now+999999999w",
    };
    struct date date;

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (date_parse(cases[i], NOW, &date))
            fail_msg("'%s' was taken for %s", cases[i], date.text);
}

static void every_day_is_read_back_as_it_is_given(void **state)
{
    struct date given;
    struct date read;

    (void)state;
    for (time_t now = NOW; now < NOW + 1500L * DAY_S; now += DAY_S) {
        assert_true(date_parse("today", now, &given));
        assert_true(date_parse(given.text, NOW, &read));
        assert_string_equal(read.text, given.text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slurms_forms_give_their_day),
        cmocka_unit_test(what_is_no_date_or_ambiguous_is_refused),
        cmocka_unit_test(every_day_is_read_back_as_it_is_given),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
