/* What `siteprof report` was asked, shared by its ordinary mode and the one for a job's end. */
#ifndef SITEPROF_CLI_REPORT_H
#define SITEPROF_CLI_REPORT_H

#include "cli/api.h"

struct report_request {
    const char *subject; /* a job id or a folder */
    const char *restart; /* a count, or NULL for the latest */
    bool json;
    bool all;
    bool one_step;
    uint32_t step;

    bool at_end;
    int64_t deadline;
    bool local_uploads;
    bool offline;
    bool expects_step;
    uint32_t expected_step;
};

/* Call api_close() even if it fails. */
int report_open_api(const struct report_request *request, struct api *api, struct error *err);

/* Prints `report` as asked, and returns the exit status. `note` may be NULL. */
int report_show(const struct report_request *request, const json_t *report, const char *note);

/* report_at_end.c. Returns the exit status. */
int report_at_end(const struct report_request *request);

#endif
