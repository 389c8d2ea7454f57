#include "sampler/preload/writer.h"

#include <sys/mman.h>

#include "common/base/hash.h"
#include "sampler/addon.h"
#include "sampler/preload/guard.h"
#include "sampler/preload/kernel.h"

/* A whole stack now and then lets a collector that lost track find its way back. */
#define WHOLE_STACK_EVERY 128

static struct segment_header *header;
static uint64_t owner; /* the mark of every mapping of the segment (guard.h) */
static uint64_t file_size;
LARGE_VARIABLE static _Atomic uint64_t module_fingerprints[SEGMENT_MODULES];

struct segment_header *writer_header(void)
{
    return header && guard_check(&header->info.id, owner) ? header : NULL;
}

struct segment_header *writer_header_unchecked(void)
{
    return header;
}

bool writer_reserve(void *place)
{
    return RAW_SYSCALL(SYS_getcpu, place) == 0;
}

static void *map_file(int fd)
{
    struct flock lock = {.l_type = F_RDLCK};

    file_size = process_file_size_limit();
    if (file_size > addon_area_offset(AREAS))
        file_size = addon_area_offset(AREAS);
    if (RAW_SYSCALL(SYS_ftruncate, fd, file_size) < 0
        || RAW_SYSCALL(SYS_fcntl, fd, F_OFD_SETLK, &lock) < 0)
        return NULL;
    return kernel_address(
        RAW_SYSCALL(SYS_mmap, 0, segment_size(1), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
}

bool writer_open(const struct process_info *info, const char *folder, uint64_t interval_ns)
{
    char path[PROCESS_INFO_PATH_BYTES];
    int fd = process_info_create_file(info, folder, segment_size(1), path);

    if (fd < 0)
        return false;
    header = map_file(fd);
    RAW_SYSCALL(SYS_close, fd);
    if (!header || !writer_reserve(&header->exit_status)) {
        /* The empty file stays, for the collector to count as a process lost. */
        if (header)
            RAW_SYSCALL(SYS_munmap, header, segment_size(1));
        writer_forget();
        return false;
    }
    /* A child must not hold the lock, and could not know whether the place is still ours to unmap.
     * Copies of the mapping inherit this. */
    RAW_SYSCALL(SYS_madvise, header, segment_size(1), MADV_DONTFORK);
    guard_watch(GUARDED_SEGMENT, header, segment_size(1));
    owner = info->id;
    header->info = *info;
    header->address = (uintptr_t)header;
    header->interval_ns = interval_ns;
    header->slots = 1;
    atomic_thread_fence(memory_order_release);
    header->info.magic = PROCESS_INFO_MAGIC;
    return true;
}

void writer_forget(void)
{
    for (enum guarded which = 0; which < GUARDED_SLOT; which++)
        guard_watch(which, NULL, 0);
    header = NULL;
}

static uint64_t fingerprint_of(const struct object *object)
{
    return hash_text(stamp_hash(object->stamp), object->name) | 1;
}

static void fill_module(struct module *module, const struct object *object)
{
    size_t size = 0;

    for (const uint8_t *at = object->build_id.at;
         at < object->build_id.end && size < sizeof module->build_id; at++)
        module->build_id[size++] = *at;
    module->build_id_size = (uint32_t)size;
    module->head_at = (uintptr_t)object->head;
    module->head_hash = object->head ? stamp_hash_of_head(object->head) : 0;
    for (size = 0; object->name[size] && size + 1 < sizeof module->path; size++)
        module->path[size] = object->name[size];
}

/* Two threads may list one file twice, which does no harm. */
uint32_t writer_module_index(const struct object *object)
{
    uint64_t fingerprint = fingerprint_of(object);
    uint32_t index = header->modules;

    for (uint32_t i = 0; i < index && i < SEGMENT_MODULES; i++) {
        /* After a fork the array still holds the parent's entries; its segment's do not count. */
        if (module_fingerprints[i] == (fingerprint ^ header->info.id))
            return i;
    }
    do {
        if (index >= SEGMENT_MODULES)
            return MODULE_NO_FILE;
    } while (!atomic_compare_exchange_weak(&header->modules, &index, index + 1));
    if (!writer_reserve(segment_module(header, index)))
        return MODULE_NO_FILE;
    fill_module(segment_module(header, index), object);
    module_fingerprints[index] = fingerprint ^ header->info.id;
    return index;
}

void writer_add_event(const struct event *event)
{
    uint32_t number = header->event_head;
    struct event *place;

    do {
        place = segment_event(header, number);
        if (number - header->event_tail >= SEGMENT_EVENTS || !writer_reserve(&place->scratch))
            return;
    } while (!atomic_compare_exchange_weak(&header->event_head, &number, number + 1));
    place->pid = event->pid;
    place->wait_status = event->wait_status;
    place->cpu_known = event->cpu_known;
    place->user_us = event->user_us;
    place->system_us = event->system_us;
    place->number = number + 1;
}

void ring_restart(struct ring *ring)
{
    ring->samples = 0;
    ring->previous_depth = 0;
}

static void ring_attach(struct ring *ring, struct slot *slot, uint32_t index)
{
    uintptr_t first_page_end = ((uintptr_t)slot | (SEGMENT_PAGE - 1)) + 1;

    ring->index = index;
    ring->words = segment_ring_words(index);
    ring->words_reserved = (uint32_t)((first_page_end - (uintptr_t)slot->ring) / sizeof(uint64_t));
    ring_restart(ring);
    guard_watch(GUARDED_SLOT, slot, SEGMENT_SLOT_BYTES);
    slot->owner = owner;
    ring->slot = slot;
}

void ring_open_main(struct ring *ring)
{
    ring_attach(ring, (struct slot *)((char *)header + segment_slot_offset(0)), 0);
}

/* With no descriptor, more of the file is reached by duplicating a page of the mapping at a greater
 * length. Mapping it all at the start would cost programs that lock or limit their memory. */
static struct slot *map_slot(uint32_t index)
{
    size_t from = segment_size(1) - SEGMENT_PAGE;
    size_t lead = segment_slot_offset(index) - from;
    char *copy = kernel_address(RAW_SYSCALL(SYS_mremap, (char *)header + from, 0,
                                            lead + SEGMENT_SLOT_BYTES, MREMAP_MAYMOVE));

    if (!copy)
        return NULL;
    RAW_SYSCALL(SYS_munmap, copy, lead);
    return (struct slot *)(copy + lead);
}

/* In two steps, because in a program that has locked its memory the copy would be locked too, and
 * every page up to `offset` made real. */
void *writer_map_far(size_t offset, size_t size)
{
    char *page =
        offset + size <= file_size
            ? kernel_address(RAW_SYSCALL(SYS_mremap, header, 0, SEGMENT_PAGE, MREMAP_MAYMOVE))
            : NULL;
    char *copy;

    if (!page)
        return NULL;
    RAW_SYSCALL(SYS_munlock, page, SEGMENT_PAGE);
    copy =
        kernel_address(RAW_SYSCALL(SYS_mremap, page, SEGMENT_PAGE, offset + size, MREMAP_MAYMOVE));
    RAW_SYSCALL(SYS_munmap, copy ? copy : page, copy ? offset : SEGMENT_PAGE);
    return copy ? copy + offset : NULL;
}

bool ring_open(struct ring *ring)
{
    uint32_t index = header->slots;

    while (index > 0 && index < LIMIT_THREADS && segment_size(index + 1) <= file_size) {
        struct slot *slot = map_slot(index);
        bool reserved = slot && writer_reserve(&slot->scratch);

        if (reserved && atomic_compare_exchange_strong(&header->slots, &index, index + 1)) {
            ring_attach(ring, slot, index);
            return true;
        }
        if (slot)
            RAW_SYSCALL(SYS_munmap, slot, SEGMENT_SLOT_BYTES);
        if (!reserved)
            break;
    }
    return false;
}

void ring_forget(struct ring *ring)
{
    ring->slot = NULL;
}

bool ring_is_there(const struct ring *ring)
{
    if (!ring->slot)
        return false;
    guard_watch(GUARDED_SLOT, ring->slot, SEGMENT_SLOT_BYTES);
    return guard_check(&ring->slot->owner, owner);
}

/* The main slot is on the header's page. */
bool ring_can_take_sample(const struct ring *ring)
{
    return guard_check_surely(&header->info.id, owner)
           && (ring->words == segment_ring_words(0)
               || guard_check_surely(&ring->slot->owner, owner));
}

static bool ring_make_room(struct ring *ring, uint32_t head, uint32_t words)
{
    uint32_t tail = ring->slot->tail;

    if (head >= ring->words || tail >= ring->words
        || ring_used(head, tail, ring->words) + words >= ring->words)
        return false;
    while (ring->words_reserved < ring->words && ring->words_reserved < head + words) {
        if (!writer_reserve(&ring->slot->ring[ring->words_reserved]))
            return false;
        ring->words_reserved += SEGMENT_PAGE / sizeof(uint64_t);
    }
    return true;
}

static uint32_t ring_put(struct ring *ring, uint32_t at, uint64_t word)
{
    ring->slot->ring[at] = word;
    return at + 1 == ring->words ? 0 : at + 1;
}

bool ring_write(struct ring *ring, const uint64_t *frames, uint32_t depth, uint64_t cpu_ns,
                uint64_t time_ns)
{
    uint32_t head = atomic_load_explicit(&ring->slot->head, memory_order_relaxed);
    uint32_t comparable = ring->samples % WHOLE_STACK_EVERY == 0 ? 0 : ring->previous_depth;
    uint32_t kept = 0;

    /* The innermost frame is always sent. */
    while (kept < comparable && kept + 1 < depth
           && ring->previous[kept] == frames[depth - 1 - kept])
        kept++;
    /* So is the last one in common, in which the collector reads the call that was made. */
    kept -= kept > 0;
    if (!ring_make_room(ring, head, SAMPLE_WORDS + depth - kept))
        return false;
    head = ring_put(ring, head, (uint64_t)kept << 32 | (depth - kept));
    head = ring_put(ring, head, cpu_ns);
    head = ring_put(ring, head, time_ns);
    for (uint32_t i = kept; i < depth; i++) {
        ring->previous[i] = frames[depth - 1 - i];
        head = ring_put(ring, head, ring->previous[i]);
    }
    ring->previous_depth = depth;
    ring->samples++;
    atomic_store_explicit(&ring->slot->head, head, memory_order_release);
    return true;
}
