#include "sampler/full/counting.h"

#include <sys/mman.h>

#include "sampler/preload/kernel.h"
#include "sampler/preload/writer.h"

#define PRIVATE_MEMORY (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

static struct traffic_counts *_Atomic own_traffic;

void counting_give_up(void)
{
    if (writer_header())
        writer_header()->areas[AREA_TRAFFIC].state = AREA_INCOMPLETE;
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

    if (!mapped || !writer_reserve(&mapped->scratch))
        counting_give_up();
    else if (atomic_compare_exchange_strong(&own_traffic, &none, mapped))
        atomic_compare_exchange_strong(&header->areas[AREA_TRAFFIC].state, &unused, AREA_OPEN);
    if (mapped && mapped != own_traffic)
        counting_free(mapped, sizeof *mapped);
}

struct traffic_counts *counting_traffic(void)
{
    struct segment_header *header = process_is_sampled() ? process_segment() : NULL;

    if (!header || header->areas[AREA_TRAFFIC].state == AREA_INCOMPLETE)
        return NULL;
    if (!own_traffic)
        open_traffic(header);
    return own_traffic;
}

bool counting_claim(_Atomic uint32_t *count, uint32_t limit, uint32_t *index)
{
    *index = *count;
    while (*index < limit && !atomic_compare_exchange_weak(count, index, *index + 1))
        continue;
    return *index < limit;
}

/* The parent's traffic counts are replaced rather than unmapped: pointers into them are still
 * about. */
void counting_reset_after_fork(void)
{
    if (own_traffic)
        RAW_SYSCALL(SYS_mmap, own_traffic, sizeof(struct traffic_counts), PROT_READ | PROT_WRITE,
                    PRIVATE_MEMORY | MAP_FIXED, -1, 0);
    own_traffic = NULL;
}
