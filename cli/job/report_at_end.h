/* `siteprof report --at-end`: the job waits for this, so it prints by the deadline whatever it has.
 */
#ifndef SITEPROF_CLI_JOB_REPORT_AT_END_H
#define SITEPROF_CLI_JOB_REPORT_AT_END_H

#include "analysis/report/report.h"
#include "cli/job/subject.h"

struct report_request {
    struct subject subject;
    struct report_options text;
    bool json;
    bool html;

    bool at_end;
    int64_t deadline;
    struct step_choice expected;
    const char *known_state; /* Slurm's, or NULL */
    bool local_uploads;
    bool offline;
};

/* Returns the exit status. */
int report_at_end(const struct report_request *request);

#endif
