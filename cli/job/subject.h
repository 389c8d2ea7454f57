/* What a command is about: a job on the server or a folder, and which part of it. */
#ifndef SITEPROF_CLI_JOB_SUBJECT_H
#define SITEPROF_CLI_JOB_SUBJECT_H

#include "cli/api.h"
#include "cli/job/job_id.h"
#include "common/command/parse.h"

struct subject {
    const char *name;        /* a job id or a folder */
    const char *restart;     /* a count, or NULL for the latest */
    struct step_choice step; /* of --step, or of the name once that is parsed */
    uint32_t run;            /* 0 for all */
    const char *run_id;      /* if it was given by that; subject_parse() finds its number */
};

/* The group of --run, --step and --restart, for a request that has a member `subject`. */
#define SUBJECT_OPTIONS(type)                                                                      \
    {                                                                                              \
        .options = subject_options, .field = offsetof(type, subject)                               \
    }
extern const struct command_option subject_options[];

/* For an option whose field is a struct step_choice. */
int subject_take_step(const struct given_option *given);

/* Like command_parse(), and takes the one operand as the name of `subject`, which is in `request`.
 */
int subject_parse(struct command_line *line, void *request, struct subject *subject);

/* Whether its name is a job id; see job_id.h. */
bool subject_is_job(const struct subject *subject);

/* Returns KEEP_GOING if it is, and otherwise refuses the line. */
int subject_require_job(const struct command_line *line, const struct subject *subject);

/* The one step that was asked for, or NULL for all. */
const uint32_t *subject_step(const struct subject *subject);

/* Whether it is a folder, a job, or neither: then it says so and returns -1. */
enum {
    SUBJECT_JOB,
    SUBJECT_FOLDER
};
int subject_kind(const struct subject *subject);

/* Its report, with only the run that was asked for. On failure it says why and returns NULL. */
json_t *subject_report(const struct subject *subject);

/* All of a command that shows part of a report: it parses the line as subject_parse() does, gets
 * the report, and returns the exit status of `show`. */
int subject_show(struct command_line *line, void *request, struct subject *subject,
                 int (*show)(const void *request, const json_t *report));

/* A job's whole report. `*status` is that of the server's answer. */
json_t *subject_fetch_report(const struct subject *subject, long *status, struct error *err);

/* Prepares a request for /api/v1/ROUTE/JOBID. Call api_close() even if it fails. */
int subject_open_route(const struct subject *subject, const char *route, struct api *api,
                       struct error *err);

#endif
