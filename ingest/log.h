/* The daemon's log: printable lines on stderr, to which the service manager adds the time. */
#ifndef SITEPROF_INGEST_LOG_H
#define SITEPROF_INGEST_LOG_H

#include <stdint.h>

#include "common/base/error.h"

void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For work that is tried again and again. Start from {0}; it belongs to one thread. */
struct log_memory {
    struct error last;
    int64_t quiet_until;
};

/* Logs the same failure only once in ten minutes. */
void log_unless_repeated(struct log_memory *memory, const struct error *err);

#endif
