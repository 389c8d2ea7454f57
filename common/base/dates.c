#include "common/base/dates.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DAY_S (24 * 3600L)
#define MAX_COUNT 1000000000L
#define LAST_S 253402300799L /* of the year 9999 */

/* As in Slurm, a unit may be cut short, and a count without one is of seconds. */
static bool parse_span(const char *text, bool needs_unit, time_t *seconds)
{
    static const struct {
        const char *name;
        time_t seconds;
    } units[] = {
        {"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", DAY_S}, {"weeks", 7 * DAY_S},
    };
    char *unit;
    long count = strtol(text, &unit, 10);

    if (!isdigit((unsigned char)*text) || count > MAX_COUNT)
        return false;
    /* "6m" could as well mean months. */
    if (needs_unit && (!*unit || strcasecmp(unit, "m") == 0))
        return false;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (strncasecmp(unit, units[i].name, strlen(unit)) == 0) {
            *seconds = count * units[i].seconds;
            return true;
        }
    }
    return false;
}

static bool parse_relative(const char *text, time_t now, time_t *moment)
{
    time_t span = 0;

    if (strcasecmp(text, "yesterday") == 0) {
        span = DAY_S;
    } else if (strncasecmp(text, "now-", 4) == 0 || strncasecmp(text, "now+", 4) == 0) {
        if (!parse_span(text + 4, false, &span))
            return false;
        span = text[3] == '+' ? -span : span;
    } else if (strcasecmp(text, "now") != 0 && strcasecmp(text, "today") != 0
               && !parse_span(text, true, &span)) {
        return false;
    }
    *moment = now - span;
    return true;
}

static bool is_time_of_day(const char *text)
{
    struct tm unused;
    const char *rest = *text && strchr("T -", *text) ? strptime(text + 1, "%H:%M", &unused) : NULL;

    if (rest && *rest == ':')
        rest = strptime(rest, ":%S", &unused);
    return rest && !*rest;
}

static bool parse_absolute(const char *text, time_t *moment)
{
    static const char *const formats[] = {"%Y-%m-%d", "%m/%d/%y", "%m/%d/%Y", "%m.%d.%y"};

    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        struct tm day = {0};
        const char *rest = strptime(text, formats[i], &day);
        int day_of_month = day.tm_mday;

        if (rest && (!*rest || is_time_of_day(rest))) {
            *moment = timegm(&day);
            return day.tm_mday == day_of_month; /* timegm() turns 30 February into March */
        }
    }
    return false;
}

bool date_parse(const char *text, time_t now, struct date *date)
{
    struct tm day;
    time_t moment;

    return (parse_relative(text, now, &moment) || parse_absolute(text, &moment)) && moment >= 0
           && moment <= LAST_S && gmtime_r(&moment, &day)
           && strftime(date->text, sizeof date->text, "%Y-%m-%d", &day) > 0;
}
