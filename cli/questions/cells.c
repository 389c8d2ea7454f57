#include "cli/questions/cells.h"

#include <time.h>

#include "analysis/sections/gpus/gpus.h"
#include "common/base/limits.h"
#include "common/site/answer.h"

struct phrase user_of(const json_t *row)
{
    if (*answer_text(row, "user_name"))
        return phrase("%s", answer_text(row, "user_name"));
    return phrase("%lld", answer_count(row, "uid"));
}

struct phrase example_of(const json_t *row)
{
    const json_t *first = json_array_get(answer_value(row, "examples"), 0);

    if (answer_count(first, "array_job_id") > 0)
        return phrase("%lld_%lld", answer_count(first, "array_job_id"),
                      answer_count(first, "array_task_id"));
    return first ? phrase("%lld", answer_count(first, "id")) : phrase("-");
}

struct phrase day_of(const json_t *row)
{
    double since_s = answer_figure(row, "since");
    struct phrase day = phrase("n/a");
    struct tm utc;

    if (since_s >= 0 && since_s * 1e6 <= (double)LIMIT_TIME_US
        && gmtime_r(&(time_t){(time_t)since_s}, &utc))
        strftime(day.text, sizeof day.text, "%F", &utc);
    return day;
}

struct phrase gpu_of(const json_t *row)
{
    return phrase_gpu_uuid(answer_text(row, "gpu"));
}
