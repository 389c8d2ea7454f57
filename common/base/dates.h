/* Dates as Slurm's users type them: 2026-03-01, 03/01/26, today, now-7days, 30d. */
#ifndef SITEPROF_COMMON_BASE_DATES_H
#define SITEPROF_COMMON_BASE_DATES_H

#include <stdbool.h>
#include <time.h>

#define DATE_FORMS "a date like 2026-03-01, today, now-7days or 30d"

/* As YYYY-MM-DD, so that strcmp() orders them. */
struct date {
    char text[16];
};

/* Gives the day in UTC. A time of day is checked, and left out. */
bool date_parse(const char *text, time_t now, struct date *date);

#endif
