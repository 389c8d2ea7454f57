/* A job's id as Slurm prints it: 123, 123_4 for a task of an array, 123_[4-9] for its pending
 * tasks, or 123+1 for a component of a heterogeneous job. A step may follow: .0, .batch or .0+1. */
#ifndef SITEPROF_CLI_JOB_JOB_ID_H
#define SITEPROF_CLI_JOB_JOB_ID_H

#include <stdbool.h>
#include <stdint.h>

struct step_choice {
    bool given;
    uint32_t id;
};

struct job_id {
    char text[24]; /* as the server takes it: "123" or "123_4" */
    struct step_choice step;
};

bool job_id_parse(const char *text, struct job_id *id);

#endif
