#include "sampler/full/counting.h"

#include <sys/mman.h>

#include "sampler/preload/guard.h"
#include "sampler/preload/kernel.h"
#include "sampler/preload/opening.h"
#include "sampler/preload/wrappers.h"
#include "sampler/preload/writer.h"

#define PRIVATE_MEMORY (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

static struct traffic_counts *_Atomic own_traffic;
static _Atomic uint32_t ways_noted; /* which spares a frequent call the checks */

_Atomic bool counting_given_up;
_Atomic bool counting_is_bypassed;

void wrappers_catch_up(struct segment_header *header)
{
    if (counting_given_up || process.confined)
        header->areas[AREA_TRAFFIC].state = AREA_INCOMPLETE;
}

void counting_give_up(void)
{
    struct segment_header *header;

    if (atomic_exchange(&counting_given_up, true) || process.confined)
        return;
    header = writer_header();
    if (header)
        wrappers_catch_up(header);
}

void *counting_allocate(size_t size)
{
    void *memory = kernel_address(
        RAW_SYSCALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, PRIVATE_MEMORY, -1, 0));

    if (!memory)
        counting_give_up();
    return memory;
}

void counting_free(void *memory, size_t size)
{
    RAW_SYSCALL(SYS_munmap, memory, size);
}

static void open_traffic(struct segment_header *header)
{
    struct traffic_counts *mapped = writer_map_far(traffic_offset(), sizeof *mapped);
    uint32_t unused = AREA_UNUSED;
    struct traffic_counts *none = NULL;

    if (!mapped || !writer_reserve(&mapped->scratch)) {
        counting_give_up();
    } else {
        mapped->owner = process.info.id;
        if (atomic_compare_exchange_strong(&own_traffic, &none, mapped)) {
            guard_watch(GUARDED_FAR_AREA, mapped, sizeof *mapped);
            atomic_compare_exchange_strong(&header->areas[AREA_TRAFFIC].state, &unused, AREA_OPEN);
        }
    }
    if (mapped && mapped != own_traffic)
        counting_free(mapped, sizeof *mapped);
}

bool counting_can_write(const void *place, bool surely)
{
    const struct traffic_counts *traffic = own_traffic;

    /* A call may have begun in the parent of a fork. */
    if (!traffic || (uintptr_t)place - (uintptr_t)traffic >= sizeof *traffic || process.confined)
        return false;
    if ((surely ? guard_check_surely : guard_check)(&traffic->owner, process.info.id))
        return true;
    counting_give_up();
    return false;
}

struct traffic_counts *counting_traffic(void)
{
    struct segment_header *header;

    if (counting_given_up || !process_is_sampled())
        return NULL;
    if (!own_traffic) {
        opening_ensure();
        header = writer_header_unchecked();
        if (header && guard_check_surely(&header->info.id, process.info.id))
            open_traffic(header);
        else
            counting_give_up();
    }
    return counting_can_write(own_traffic, true) ? own_traffic : NULL;
}

void counting_note_bypass(void)
{
    struct traffic_counts *traffic = counting_traffic();

    counting_is_bypassed = true;
    if (traffic)
        traffic->mpi_bypass |= BYPASS_FOUND;
}

void counting_suspect_bypass(bool suspected)
{
    struct traffic_counts *traffic = counting_traffic();

    if (traffic && suspected)
        traffic->mpi_bypass |= BYPASS_SUSPECTED;
    else if (traffic)
        traffic->mpi_bypass &= ~BYPASS_SUSPECTED;
}

void counting_note_file_bypass(enum file_bypass way)
{
    struct traffic_counts *traffic = ways_noted & way ? NULL : counting_traffic();

    if (traffic) {
        traffic->file_bypass |= way;
        ways_noted |= way;
    }
}

bool counting_claim(_Atomic uint32_t *count, uint32_t limit, uint32_t *index)
{
    *index = *count;
    while (*index < limit && !atomic_compare_exchange_weak(count, index, *index + 1))
        continue;
    return *index < limit;
}

void counting_reset_after_fork(void)
{
    own_traffic = NULL;
    ways_noted = 0;
    counting_given_up = false;
}
