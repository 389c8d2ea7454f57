/* What mode gpu's library has learnt from CUPTI, in an add-on's area. The rules of segment.h hold.
 *
 *     figures | records ...
 *
 * Records are only appended, and name earlier ones by their offsets. Their figures are sums. */
#ifndef SITEPROF_SAMPLER_KERNELS_AREA_H
#define SITEPROF_SAMPLER_KERNELS_AREA_H

#include "sampler/addon.h"

#define KERNELS_AREA_BYTES (8 * MIB)
#define KERNEL_SYMBOL_BYTES (16 * KIB) /* with its NUL */

/* These two have the numbers of ProfileKernels in profile.proto. */
enum tracing_state {
    TRACING_UNTOLD,
    TRACING_ON,
    TRACING_GAVE_WAY,
    TRACING_NO_CUPTI,
    TRACING_UNKNOWN_CUPTI,
    TRACING_REFUSED,
    TRACING_STATES
};

enum operation_kind {
    OPERATION_KERNEL,
    OPERATION_COPY,
    OPERATION_FILL,
    OPERATION_KINDS
};

struct kernels_area {
    uint64_t owner;
    _Atomic uint32_t used; /* bytes, with these figures */
    uint32_t state;
    uint32_t code; /* CUPTI's error, or its version if that is unknown */

    _Atomic uint64_t launches; /* of single kernels, as the host made them */
    _Atomic uint64_t kernel_records;
    _Atomic uint64_t
        dropped; /* records that CUPTI lost, that had no times, or that found no room here */
};

enum kernels_record_type {
    RECORD_OPERATION = 1,
    RECORD_STACK,
    RECORD_LAUNCH_SITE,
};

struct kernels_record {
    uint32_t type;
    uint32_t size; /* a multiple of 8, with this head */
};

/* All runs of one kernel, or all copies in one direction. */
struct operation_record {
    struct kernels_record head;
    uint64_t count;
    uint64_t ns;
    uint64_t bytes;
    uint32_t kind;
    char symbol[];
};

struct stack_record {
    struct kernels_record head;
    uint64_t depth;
    uint64_t frames[]; /* innermost first */
};

/* An estimate, from the launches whose stacks were taken, of an operation's time from one stack. */
struct site_record {
    struct kernels_record head;
    uint32_t operation;
    uint32_t stack;
    uint64_t ns;
};

#endif
