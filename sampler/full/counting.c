#include "sampler/full/counting.h"

#include <sys/mman.h>

#include "sampler/full/files.h"
#include "sampler/preload/kernel.h"
#include "sampler/preload/wrappers.h"
#include "sampler/preload/writer.h"

#define PRIVATE_MEMORY (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

static struct ledger *_Atomic own_ledger;

void books_give_up(void)
{
    if (writer_header())
        writer_header()->ledger = LEDGER_INCOMPLETE;
}

void *books_allocate(size_t size)
{
    void *memory = kernel_address(
        RAW_SYSCALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, PRIVATE_MEMORY, -1, 0));

    if (!memory)
        books_give_up();
    return memory;
}

void books_free(void *memory, size_t size)
{
    RAW_SYSCALL(SYS_munmap, memory, size);
}

static void open_ledger(struct segment_header *header)
{
    struct ledger *mapped = writer_map_far(ledger_offset(), sizeof *mapped);
    uint32_t unused = LEDGER_UNUSED;
    struct ledger *none = NULL;

    if (!mapped || !writer_reserve(&mapped->scratch))
        books_give_up();
    else if (atomic_compare_exchange_strong(&own_ledger, &none, mapped))
        atomic_compare_exchange_strong(&header->ledger, &unused, LEDGER_OPEN);
    if (mapped && mapped != own_ledger)
        books_free(mapped, sizeof *mapped);
}

struct ledger *books_ledger(void)
{
    struct segment_header *header = process_is_sampled() ? process_segment() : NULL;

    if (!header || header->ledger == LEDGER_INCOMPLETE)
        return NULL;
    if (!own_ledger)
        open_ledger(header);
    return own_ledger;
}

bool books_claim(_Atomic uint32_t *count, uint32_t limit, uint32_t *index)
{
    *index = *count;
    while (*index < limit && !atomic_compare_exchange_weak(count, index, *index + 1))
        continue;
    return *index < limit;
}

/* The parent's ledger is replaced rather than unmapped: pointers into it are still about. */
void wrappers_reset_after_fork(void)
{
    if (own_ledger)
        RAW_SYSCALL(SYS_mmap, own_ledger, sizeof(struct ledger), PROT_READ | PROT_WRITE,
                    PRIVATE_MEMORY | MAP_FIXED, -1, 0);
    own_ledger = NULL;
    files_forget(0, UINT32_MAX);
}
