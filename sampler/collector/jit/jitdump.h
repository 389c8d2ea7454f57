/* Reads jit-PID.dump, in the format of Linux's tools/perf/Documentation/jitdump-specification.txt.
 */
#ifndef SITEPROF_SAMPLER_COLLECTOR_JIT_JITDUMP_H
#define SITEPROF_SAMPLER_COLLECTOR_JIT_JITDUMP_H

#include "sampler/collector/jit/code_file.h"

#define JITDUMP_NAME_FORMAT "jit-%u.dump"

/* Start from {CODE_FILE_CLOSED}. */
struct jitdump {
    struct code_file file;

    /* From the record of lines, which comes before that of their code. */
    uint64_t source_of;
    char source[LIMIT_TEXT_BYTES];
};

/* Adds the whole records that have come since the last time. A damaged file is refused. */
void jitdump_read(struct jitdump *dump);

#endif
