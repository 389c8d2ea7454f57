#include "ingest/metrics.h"

#include <inttypes.h>
#include <stdatomic.h>

#define STATUS_LIMIT 600

static const struct {
    const char *name;
    const char *type;
    const char *help;
} metrics[METRIC_COUNT] = {
    [METRIC_UPLOADS_STORED] = {"uploads_stored_total", "counter", "Uploads that were committed."},
    [METRIC_UPLOADS_REPEATED] = {"uploads_repeated_total", "counter",
                                 "Uploads that were there already."},
    [METRIC_UPLOAD_BYTES] = {"upload_bytes_total", "counter", "Bytes of acknowledged uploads."},
    [METRIC_MERGES] = {"merges_total", "counter", "Merges of a job."},
    [METRIC_MERGE_FAILURES] = {"merge_failures_total", "counter", "Merges that failed."},
    [METRIC_BACKGROUND_FAILURES] = {"background_failures_total", "counter",
                                    "Turns of background work that failed."},
    [METRIC_REPLICA_MISSES] = {"replica_misses_total", "counter",
                               "Questions that the replica was away for."},
    [METRIC_CONNECTIONS] = {"connections", "gauge", "Clients that are connected."},
    [METRIC_CONNECTIONS_DROPPED] = {"connections_dropped_total", "counter",
                                    "Slow clients that had to make room."},
};

static const int64_t bucket_ms[] = {10, 50, 250, 1000, 5000};

#define BUCKET_COUNT (sizeof bucket_ms / sizeof bucket_ms[0])

static _Atomic int64_t values[METRIC_COUNT];
static _Atomic int64_t answers[STATUS_LIMIT];
static _Atomic int64_t answers_in_bucket[BUCKET_COUNT + 1];
static _Atomic int64_t answers_ms;

void metrics_count(enum metric metric, int64_t amount)
{
    values[metric] += amount;
}

void metrics_count_answer(unsigned status, int64_t took_ms)
{
    size_t bucket = 0;

    while (bucket < BUCKET_COUNT && took_ms > bucket_ms[bucket])
        bucket++;
    answers[status % STATUS_LIMIT]++;
    answers_in_bucket[bucket]++;
    answers_ms += took_ms;
}

static void print_heading(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP siteprofd_%s %s\n# TYPE siteprofd_%s %s\n", name, help, name, type);
}

void metrics_print_gauge(FILE *out, const char *name, const char *help, int64_t value)
{
    print_heading(out, name, "gauge", help);
    fprintf(out, "siteprofd_%s %" PRId64 "\n", name, value);
}

static void print_durations(FILE *out)
{
    int64_t count = 0;

    print_heading(out, "request_seconds", "histogram", "Time from a request to its answer.");
    for (size_t i = 0; i < BUCKET_COUNT; i++) {
        count += answers_in_bucket[i];
        fprintf(out, "siteprofd_request_seconds_bucket{le=\"%g\"} %" PRId64 "\n",
                (double)bucket_ms[i] / 1000, count);
    }
    count += answers_in_bucket[BUCKET_COUNT];
    fprintf(out, "siteprofd_request_seconds_bucket{le=\"+Inf\"} %" PRId64 "\n", count);
    fprintf(out, "siteprofd_request_seconds_sum %.3f\n", (double)answers_ms / 1000);
    fprintf(out, "siteprofd_request_seconds_count %" PRId64 "\n", count);
}

void metrics_print(FILE *out)
{
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        print_heading(out, metrics[i].name, metrics[i].type, metrics[i].help);
        fprintf(out, "siteprofd_%s %" PRId64 "\n", metrics[i].name, (int64_t)values[i]);
    }
    print_heading(out, "requests_total", "counter", "Answers, by HTTP status.");
    for (unsigned status = 0; status < STATUS_LIMIT; status++)
        if (answers[status] > 0)
            fprintf(out, "siteprofd_requests_total{code=\"%u\"} %" PRId64 "\n", status,
                    (int64_t)answers[status]);
    print_durations(out);
}
