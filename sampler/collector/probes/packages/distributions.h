/* Finds the name and version under which a package of Python's is installed, from the *.dist-info
 * and
 * *.egg-info entries beside it. A folder is listed once. Files in those entries are read only for
 * a package that is installed under another name, as sklearn is, and then once too. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_PACKAGES_DISTRIBUTIONS_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_PACKAGES_DISTRIBUTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/vector.h"

#define DISTRIBUTION_TEXT_BYTES 128

struct distribution {
    char name[DISTRIBUTION_TEXT_BYTES];    /* as the package index spells it: "scikit-learn" */
    char version[DISTRIBUTION_TEXT_BYTES]; /* empty if not known */
};

/* Start from {0}. */
struct distributions {
    VECTOR(struct site_folder) folders;
};

/* `folder` is as the process with that /proc folder sees it; -1 stands for ours. Where no one
 * distribution has `top`, that is the name. What was installed after `started_ns`, a time of the
 * calendar, may not be what was loaded, and has no version. */
struct distribution distributions_find(struct distributions *distributions, int process_fd,
                                       const char *folder, const char *top, uint64_t started_ns);

void distributions_release(struct distributions *distributions);

#endif
