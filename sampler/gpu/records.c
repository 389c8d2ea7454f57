#include "sampler/gpu/records.h"

#include <pthread.h>
#include <string.h>

#include "common/base/hash.h"

#define INDEX_PLACES 65536
#define PLACES_TRIED 64
#define RECORD_ALIGNMENT 8UL

/* Stacks and sites stop here, so that every kernel still gets its time. */
#define DETAIL_BYTES_MAX (KERNELS_AREA_BYTES / 2)
#define DETAILS_MAX (INDEX_PLACES / 2)

struct place {
    uint64_t key;
    uint32_t offset;
};

/* The lock is for all of these, and for the area's records. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct place places[INDEX_PLACES];
static uint32_t used = sizeof(struct kernels_area);
static uint32_t reserved = SEGMENT_PAGE;
static uint32_t details;

static uint64_t owner;

extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

/* NULL in a fork's child, which cannot use its parent's CUDA. */
static struct kernels_area *find_area(void)
{
    struct kernels_area *area = siteprof_sampler_services.area(AREA_KERNELS, KERNELS_AREA_BYTES);

    return area && (!owner || area->owner == owner) ? area : NULL;
}

bool records_open(void)
{
    struct segment_header *header =
        &siteprof_sampler_services ? siteprof_sampler_services.segment() : NULL;
    struct kernels_area *area = header ? find_area() : NULL;

    if (!area)
        return false;
    siteprof_sampler_services.add_code(
        AREA_KERNELS, (struct address_range){(uintptr_t)__ehdr_start, (uintptr_t)__etext});
    owner = area->owner;
    area->used = used;
    header->areas[AREA_KERNELS].state = AREA_OPEN;
    return true;
}

void records_set_state(enum tracing_state state, uint32_t code)
{
    struct kernels_area *area = find_area();

    if (area) {
        area->code = code;
        area->state = state;
    }
}

void records_count_launch(void)
{
    struct kernels_area *area = find_area();

    if (area)
        atomic_fetch_add_explicit(&area->launches, 1, memory_order_relaxed);
}

void records_count_kernel(void)
{
    struct kernels_area *area = find_area();

    if (area)
        atomic_fetch_add_explicit(&area->kernel_records, 1, memory_order_relaxed);
}

void records_count_dropped(uint64_t count)
{
    struct kernels_area *area = find_area();

    if (area)
        area->dropped += count;
}

static void *record_at(struct kernels_area *area, uint32_t offset)
{
    return (char *)area + offset;
}

/* The place that has the key, or an empty one for it, or NULL. */
static struct place *find_place(uint64_t key)
{
    for (size_t i = 0; i < PLACES_TRIED; i++) {
        struct place *place = &places[(key + i) % INDEX_PLACES];

        if (!place->offset || place->key == key)
            return place;
    }
    return NULL;
}

static bool make_room(struct kernels_area *area, size_t end)
{
    for (; reserved < end; reserved += SEGMENT_PAGE) {
        if (!siteprof_sampler_services.reserve(record_at(area, reserved)))
            return false;
        *(uint32_t *)record_at(area, reserved) = 0;
    }
    return true;
}

/* What a record is to begin with, and its bytes from `tail_at` on. */
struct draft {
    uint64_t key;
    const struct kernels_record *head;
    size_t tail_at;
    const void *tail;
    size_t tail_bytes;
};

/* Returns the record's offset, or 0. */
static uint32_t find_or_add(struct kernels_area *area, const struct draft *draft)
{
    size_t size = (draft->tail_at + draft->tail_bytes + RECORD_ALIGNMENT) & -RECORD_ALIGNMENT;
    bool is_detail = draft->head->type != RECORD_OPERATION;
    struct place *place = find_place(hash_number(draft->key, draft->head->type));
    struct kernels_record *record = record_at(area, used);

    if (!place || place->offset)
        return place ? place->offset : 0;
    if (used + size > (is_detail ? DETAIL_BYTES_MAX : KERNELS_AREA_BYTES)
        || (is_detail && details == DETAILS_MAX) || !make_room(area, used + size))
        return 0;
    memcpy(record, draft->head, draft->tail_at);
    memcpy((char *)record + draft->tail_at, draft->tail, draft->tail_bytes);
    record->size = (uint32_t)size;
    *place = (struct place){hash_number(draft->key, draft->head->type), used};
    details += is_detail;
    used += (uint32_t)size;
    area->used = used;
    return place->offset;
}

uint32_t records_add_stack(const uint64_t *frames, unsigned depth)
{
    struct stack_record start = {{.type = RECORD_STACK}, depth};
    struct draft draft = {0, &start.head, sizeof start, frames, depth * sizeof *frames};
    struct kernels_area *area = find_area();
    uint32_t offset;

    if (!area)
        return 0;
    for (unsigned i = 0; i < depth; i++)
        draft.key = hash_number(draft.key, frames[i]);
    pthread_mutex_lock(&lock);
    offset = find_or_add(area, &draft);
    pthread_mutex_unlock(&lock);
    return offset;
}

static void add_to_site(struct kernels_area *area, uint32_t operation, struct launch_site site,
                        uint64_t ns)
{
    struct site_record start = {{.type = RECORD_LAUNCH_SITE}, operation, site.stack, 0};
    struct draft draft = {(uint64_t)operation << 32 | site.stack, &start.head, sizeof start, "", 0};
    uint32_t offset = find_or_add(area, &draft);

    if (offset)
        ((struct site_record *)record_at(area, offset))->ns += (uint64_t)((double)ns * site.weight);
}

void records_add_operation(const struct operation *operation)
{
    struct operation_record start = {{.type = RECORD_OPERATION}, .kind = operation->kind};
    struct draft draft = {hash_text(operation->kind, operation->symbol), &start.head,
                          offsetof(struct operation_record, symbol), operation->symbol,
                          strnlen(operation->symbol, KERNEL_SYMBOL_BYTES - 1)};
    struct kernels_area *area = find_area();
    struct operation_record *record;
    uint32_t offset;

    if (!area)
        return;
    pthread_mutex_lock(&lock);
    offset = find_or_add(area, &draft);
    if (offset) {
        record = record_at(area, offset);
        record->count++;
        record->ns += operation->ns;
        record->bytes += operation->bytes;
    }
    if (offset && operation->site.stack)
        add_to_site(area, offset, operation->site, operation->ns);
    area->dropped += !offset;
    pthread_mutex_unlock(&lock);
}
