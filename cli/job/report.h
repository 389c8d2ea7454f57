/* What `siteprof report` was asked, shared with the other commands that are about one job. */
#ifndef SITEPROF_CLI_JOB_REPORT_H
#define SITEPROF_CLI_JOB_REPORT_H

#include <getopt.h>

#include "cli/api.h"

/* What every such command takes. */
// clang-format off
#define REPORT_SUBJECT_OPTIONS \
    {"run", required_argument, NULL, 'n'}, {"step", required_argument, NULL, 's'}, \
    {"restart", required_argument, NULL, 'r'}, {"help", no_argument, NULL, 'h'}
// clang-format on
#define REPORT_SUBJECT_HELP                                                                        \
    "  --run N          only this run, as the report numbers them; the largest is 1\n"             \
    "  --step STEP      only this step: a number, batch or interactive\n"                          \
    "  --restart N      an earlier attempt of a requeued job; the first is 0\n"

/* With a bit of enum report_table, the value of that table's option. */
#define REPORT_TABLE_OPTION 0x1000

struct report_request {
    const char *command; /* these two are the caller's to set */
    const char *help;

    const char *subject; /* a job id or a folder */
    const char *restart; /* a count, or NULL for the latest */
    bool json;
    bool html;
    bool all;
    bool one_step;
    uint32_t step;
    uint32_t run;         /* 0 for all */
    unsigned tables;      /* of enum report_table */
    const char *function; /* these six may be NULL */
    const char *source;
    const char *format;
    const char *output;
    const char *node_list;
    const char *ranks_per_node;

    bool at_end;
    int64_t deadline;
    bool local_uploads;
    bool offline;
    bool expects_step;
    uint32_t expected_step;
};

/* report_arguments.c. Returns KEEP_GOING or an exit status. */
int report_parse_arguments(int argc, char **argv, const struct option *options,
                           struct report_request *request);

/* report_subject.c has this and the next three. A job id is "123" or "123_4". */
bool report_is_job_id(const char *text);

/* Whether the subject is a folder, a job, or neither: then it says so and returns -1. */
enum {
    REPORT_OF_JOB,
    REPORT_OF_FOLDER
};
int report_kind_of_subject(const struct report_request *request);

/* The report, with only the run that was asked for. On failure it says why and returns NULL. */
json_t *report_find(const struct report_request *request);

/* Prepares a request for /api/v1/ROUTE/JOBID. Call api_close() even if it fails. */
int report_open_route(const struct report_request *request, const char *route, struct api *api,
                      struct error *err);

/* Prints {"runs": [...]} with the fields that `keys` names, up to its NULL. Returns the exit
 * status. */
int report_print_fields(const json_t *runs, const char *const keys[]);

/* Prints `report` as asked, and returns the exit status. `note` may be NULL. */
int report_show(const struct report_request *request, const json_t *report, const char *note);

/* report_html.c. Takes the link out of `report`, and returns the exit status. */
int report_print_html(const struct report_request *request, json_t *report);

/* report_at_end.c. Returns the exit status. */
int report_at_end(const struct report_request *request);

#endif
