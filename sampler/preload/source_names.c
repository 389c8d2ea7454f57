#include "sampler/preload/source_names.h"

#include <sys/mman.h>

#include "sampler/preload/guard.h"
#include "sampler/preload/process.h"
#include "sampler/preload/writer.h"

#define PLACES_TRIED 32
#define RECORD_ALIGNMENT 8UL
#define FIRST_RECORD ((sizeof(struct sources_area) + RECORD_ALIGNMENT - 1) & -RECORD_ALIGNMENT)

static struct sources_area *area;

/* Each is the id of a segment. A fork inherits them, but not the mapping. */
static _Atomic uint64_t tried_for;
static _Atomic uint64_t opened_for;

static bool reserve_index(struct sources_area *mapped)
{
    for (size_t offset = 0; offset < sizeof *mapped; offset += SEGMENT_PAGE) {
        uint32_t *place = (uint32_t *)((char *)mapped + offset);

        if (!writer_reserve(place))
            return false;
        *place = 0;
    }
    return true;
}

static void open_area(uint64_t id)
{
    struct sources_area *mapped = writer_map_far(sources_offset(), SOURCES_BYTES);

    if (!mapped)
        return;
    if (!reserve_index(mapped)) {
        RAW_SYSCALL(SYS_munmap, mapped, SOURCES_BYTES);
        return;
    }
    guard_watch(GUARDED_SOURCES, mapped, SOURCES_BYTES);
    mapped->owner = id;
    mapped->used = FIRST_RECORD;
    area = mapped;
    opened_for = id;
    writer_header_unchecked()->areas[AREA_SOURCES].state = AREA_OPEN;
}

bool source_names_prepare(void)
{
    uint64_t id = process.info.id;

    if (tried_for != id && atomic_exchange(&tried_for, id) != id)
        open_area(id);
    return opened_for == id && guard_check_surely(&area->owner, id);
}

static struct source_record *record_at(uint32_t offset)
{
    return (struct source_record *)((char *)area + offset);
}

/* A record lies on two pages at most. Its last word is spare, so that it can be reserved too. */
static uint32_t add_record(const struct source_function *function, uint64_t key)
{
    size_t texts = strlen(function->name) + strlen(function->file) + 2;
    size_t size = (sizeof(struct source_record) + texts + sizeof(uint32_t) + RECORD_ALIGNMENT - 1)
                  & -RECORD_ALIGNMENT;
    uint32_t offset = area->used;
    struct source_record *record;

    do {
        if (offset < FIRST_RECORD || offset + size > SOURCES_BYTES)
            return 0;
    } while (!atomic_compare_exchange_weak(&area->used, &offset, offset + (uint32_t)size));
    record = record_at(offset);
    if (!writer_reserve(&record->scratch)
        || !writer_reserve((char *)record + size - sizeof(uint32_t)))
        return 0;
    record->key = key;
    record->first_line = function->first_line;
    stpcpy(stpcpy(record->texts, function->name) + 1, function->file);
    return offset;
}

/* Two threads may write one function twice, which does no harm. */
uint32_t source_names_offset(const struct source_function *function)
{
    uint64_t key = source_key(function);

    for (size_t i = 0; i < PLACES_TRIED; i++) {
        _Atomic uint32_t *place = &area->index[(key + i) % SOURCES_INDEX_PLACES];
        uint32_t offset = *place;

        if (offset == 0) {
            offset = add_record(function, key);
            *place = offset;
            return offset;
        }
        if (offset <= SOURCES_BYTES - sizeof(struct source_record) && record_at(offset)->key == key)
            return offset;
    }
    return 0;
}
