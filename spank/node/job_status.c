#include "spank/node/job_status.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/base/text.h"

bool job_status_is_cut_short(const struct job_status *job_status)
{
    return job_status->state[0] && !text_is_one_of(job_status->state, "COMPLETED|FAILED");
}

void job_status_write(const struct job_status *job_status, int fd)
{
    if (job_status->answered)
        dprintf(fd, "%lld,%d,%u,%s", (long long)job_status->limit_at, job_status->has_dying_step,
                job_status->dying_step, job_status->state);
}

struct job_status job_status_parse(const char *text)
{
    struct job_status job_status = {.answered = *text != '\0'};
    char *rest;

    job_status.limit_at = (time_t)strtoll(text, &rest, 10);
    job_status.has_dying_step = strtoul(rest + (*rest == ','), &rest, 10) != 0;
    job_status.dying_step = (uint32_t)strtoul(rest + (*rest == ','), &rest, 10);
    snprintf(job_status.state, sizeof job_status.state, "%s", rest + (*rest == ','));
    return job_status;
}
