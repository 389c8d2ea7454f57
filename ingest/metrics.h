/* What this daemon has done since it started, in Prometheus' text format. Thread-safe.
 * No metric names a user or a job. */
#ifndef SITEPROF_INGEST_METRICS_H
#define SITEPROF_INGEST_METRICS_H

#include <stdint.h>
#include <stdio.h>

enum metric {
    METRIC_UPLOADS_STORED,
    METRIC_UPLOADS_REPEATED,
    METRIC_UPLOAD_BYTES,
    METRIC_MERGES,
    METRIC_MERGE_FAILURES,
    METRIC_BACKGROUND_FAILURES,
    METRIC_REPLICA_MISSES,
    METRIC_CONNECTIONS,
    METRIC_CONNECTIONS_DROPPED,
    METRIC_COUNT,
};

void metrics_count(enum metric metric, int64_t amount);
void metrics_count_answer(unsigned status, int64_t took_ms);

void metrics_print(FILE *out);
void metrics_print_gauge(FILE *out, const char *name, const char *help, int64_t value);

#endif
