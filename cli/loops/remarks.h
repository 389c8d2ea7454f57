/* What compilers said of vectorizing: the text of gcc's -fopt-info-vec and of clang's -Rpass, which
 * may stand among a build's other output, and the YAML of clang's -fsave-optimization-record. */
#ifndef SITEPROF_CLI_LOOPS_REMARKS_H
#define SITEPROF_CLI_LOOPS_REMARKS_H

#include <jansson.h>

#include "common/base/error.h"

/* Adds to each of a report's `loops` the array `remarks`, with those on its lines. `path` is a
 * file, or a folder that is searched for *.opt.yaml and *.optinfo. Fails if it has no remark at
 * all. */
int remarks_join(json_t *loops, const char *path, struct error *err);

#endif
