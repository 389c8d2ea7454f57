#include "sampler/gpu/buffers.h"

#include <stdlib.h>

#include "sampler/gpu/launches.h"
#include "sampler/gpu/rough_clock.h"

/* CUPTI returns a buffer only when it is full, and a kill loses what it holds. So each is sized to
 * fill in about a second. */
#define RECORDS_LEAST 16
#define RECORDS_MOST 8192
#define RECORD_BYTES 256
#define FILLED_TOO_SOON_NS (NS_PER_S / 2)
#define FILLED_TOO_LATE_NS (2 * NS_PER_S)

/* Beyond this CUPTI gets no buffer, and drops records. */
#define LENT_BYTES_MAX (64 * MIB)

static _Atomic size_t records_each = RECORDS_LEAST;
static _Atomic uint64_t given_ns;
static _Atomic size_t lent_bytes;

static size_t choose_records(void)
{
    uint64_t now_ns = rough_clock_ns();
    uint64_t lasted_ns = now_ns - atomic_exchange(&given_ns, now_ns);
    size_t records = records_each;

    if (lasted_ns < FILLED_TOO_SOON_NS && records < RECORDS_MOST)
        records *= 2;
    for (; lasted_ns > FILLED_TOO_LATE_NS && lasted_ns < now_ns && records > RECORDS_LEAST;
         lasted_ns /= 2)
        records /= 2;
    records_each = records;
    return records;
}

void buffers_give(uint8_t **buffer, size_t *size, size_t *most_records)
{
    size_t bytes = choose_records() * RECORD_BYTES;

    *buffer = lent_bytes + bytes <= LENT_BYTES_MAX ? calloc(1, bytes) : NULL;
    *size = *buffer ? bytes : 0;
    *most_records = 0;
    lent_bytes += *size;
}

/* By CUpti_ActivityMemcpyKind. A CUDA array is memory of the device. */
static const char *name_copy(uint8_t direction)
{
    static const char *const names[] = {
        "[copy]",
        "[copy to device]",
        "[copy to host]",
        "[copy to device]",
        "[copy to host]",
        "[copy within device]",
        "[copy within device]",
        "[copy within device]",
        "[copy within device]",
        "[copy within host]",
        "[copy between devices]",
    };

    return names[direction < sizeof names / sizeof *names ? direction : 0];
}

static bool describe(const struct traced *record, struct operation *operation)
{
    const struct traced_kernel *kernel = (const struct traced_kernel *)record;

    switch (record->kind) {
    case TRACED_KERNEL:
        records_count_kernel();
        *operation = (struct operation){OPERATION_KERNEL, kernel->symbol ?: "[unnamed kernel]",
                                        .site = launches_find_site(kernel->correlation)};
        return true;
    case TRACED_COPY:
        *operation =
            (struct operation){OPERATION_COPY, name_copy(record->direction), .bytes = record->bytes,
                               .site = launches_find_site(record->correlation)};
        return true;
    case TRACED_PEER_COPY:
        *operation =
            (struct operation){OPERATION_COPY, name_copy(record->direction), .bytes = record->bytes,
                               .site = launches_find_site(record->peer_correlation)};
        return true;
    case TRACED_FILL:
        *operation = (struct operation){OPERATION_FILL, "[memset]", .bytes = record->bytes,
                                        .site = launches_find_site(record->correlation)};
        return true;
    default:
        return false;
    }
}

static void add_record(const struct traced *record)
{
    struct operation operation;

    if (!describe(record, &operation))
        return;
    if (record->start_ns == 0 || record->end_ns < record->start_ns) {
        records_count_dropped(1);
        return;
    }
    operation.ns = record->end_ns - record->start_ns;
    records_add_operation(&operation);
}

void buffers_take(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
    struct traced *record = NULL;
    size_t dropped = 0;

    while (used > 0 && cupti.ActivityGetNextRecord(buffer, used, &record) == TRACER_SUCCESS)
        add_record(record);
    if (cupti.ActivityGetNumDroppedRecords(context, stream, &dropped) == TRACER_SUCCESS)
        records_count_dropped(dropped);
    lent_bytes -= size;
    free(buffer);
}
