/* The little of NVIDIA's CUPTI that mode gpu uses, so that the build needs none of its headers.
 * tests/e2e/kernels holds these numbers and layouts to them. */
#ifndef SITEPROF_SAMPLER_GPU_CUPTI_H
#define SITEPROF_SAMPLER_GPU_CUPTI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Records keep these first fields from CUDA 10 to 13. A later major release may not. */
#define TRACER_VERSION_LEAST 12
#define TRACER_VERSION_BEYOND 140000

enum {
    TRACER_SUCCESS = 0,
    TRACER_NOT_INITIALIZED = 15,
    TRACER_HAS_SUBSCRIBER = 39,

    TRACER_DRIVER_DOMAIN = 1,
    TRACER_CALL_ENTERED = 0,
    TRACER_FLUSH_FORCED = 1,

    TRACED_COPY = 1,
    TRACED_FILL = 2,
    TRACED_KERNEL = 10,
    TRACED_PEER_COPY = 22,
};

/* The start of the record of any of those four. */
struct traced {
    uint32_t kind;
    uint8_t direction; /* of a copy */
    uint64_t bytes;    /* of a copy or a fill */
    uint64_t start_ns; /* both are 0 if it was not timed */
    uint64_t end_ns;
    uint32_t before_correlation[3];
    uint32_t correlation; /* likewise */
    uint32_t before_peer_correlation[3];
    uint32_t peer_correlation;
};

struct traced_kernel {
    struct traced traced;
    uint32_t before_correlation[7];
    uint32_t correlation;
    uint64_t grid;
    const char *symbol;
};

/* A call of the driver, as it is entered and as it is left. */
struct traced_call {
    uint32_t site;
    const char *function;
    const void *parameters;
    const int *result;
    const char *symbol; /* only for some launches */
    void *context;
    uint32_t context_id;
    uint64_t *client_data;
    uint32_t correlation;
};

typedef void (*call_handler)(void *argument, int domain, uint32_t id,
                             const struct traced_call *call);
typedef void (*buffer_giver)(uint8_t **buffer, size_t *size, size_t *most_records);
typedef void (*buffer_taker)(void *context, uint32_t stream, uint8_t *buffer, size_t size,
                             size_t used);

#define TRACER_FUNCTIONS(X)                                                                        \
    X(GetVersion, uint32_t *)                                                                      \
    X(Subscribe, void **, call_handler, void *)                                                    \
    X(Unsubscribe, void *)                                                                         \
    X(GetCallbackName, int, uint32_t, const char **)                                               \
    X(EnableCallback, uint32_t, void *, int, uint32_t)                                             \
    X(ActivityRegisterCallbacks, buffer_giver, buffer_taker)                                       \
    X(ActivityEnable, int)                                                                         \
    X(ActivityDisable, int)                                                                        \
    X(ActivityFlushAll, uint32_t)                                                                  \
    X(ActivityGetNextRecord, uint8_t *, size_t, struct traced **)                                  \
    X(ActivityGetNumDroppedRecords, void *, uint32_t, size_t *)

struct cupti {
#define DECLARE(name, ...) int (*(name))(__VA_ARGS__);
    TRACER_FUNCTIONS(DECLARE)
#undef DECLARE
    int (*ActivityFlushPeriod)(uint32_t); /* NULL in the oldest releases */
};

/* Valid once cupti_load() has succeeded. */
extern struct cupti cupti;

bool cupti_load(void);

/* The function of that name as the code at `caller` would have found it without us; or NULL. */
void *cupti_find_for(const void *caller, const char *name);

#endif
