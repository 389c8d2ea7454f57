/* Reads the source files that a profile names. Whoever made the profile chose those paths, so
 * another user's profile opens only that user's own files, and those in a folder that the reader
 * names. */
#ifndef SITEPROF_CLI_JOB_SOURCES_H
#define SITEPROF_CLI_JOB_SOURCES_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#include "cli/job/subject.h"
#include "common/base/buffer.h"

#define SOURCES_NO_AUTHOR ((uid_t)-1)

struct sources {
    const char *folder; /* tried first, unless it is NULL */
    uid_t author;       /* of the profile */
};

/* Start from {0}, and release `text`. */
struct source {
    struct buffer text;
    double changed_at;
    char path[PATH_MAX]; /* where it was found */
};

/* Who made the profile, or SOURCES_NO_AUTHOR. */
uid_t sources_author(const struct subject *subject, const json_t *report);

bool sources_are_own(const struct sources *sources);

bool sources_read(const struct sources *sources, const char *file, struct source *source);

#endif
