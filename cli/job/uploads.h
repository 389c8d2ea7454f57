/* A job's or a folder's uploads, for the commands that need more than the report. */
#ifndef SITEPROF_CLI_JOB_UPLOADS_H
#define SITEPROF_CLI_JOB_UPLOADS_H

#include "analysis/export/export.h"
#include "cli/job/subject.h"

/* Start from {0}. */
struct uploads {
    struct buffer bytes;
    struct rules *rules;
    struct exporter *exporter;
};

/* `kind` is subject_kind()'s. Call uploads_close() even if it fails. */
int uploads_open(struct uploads *uploads, const struct subject *subject, int kind,
                 struct error *err);
void uploads_close(struct uploads *uploads);

#endif
