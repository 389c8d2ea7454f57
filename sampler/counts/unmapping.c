/* Keeps memory under the counters if the program unmaps them. A counted call writes there with no
 * check of the signal mask, and the kernel kills a thread that faults with SIGSEGV blocked. */
#include <sys/mman.h>

#include "common/base/bounds.h"
#include "sampler/counts/rows.h"
#include "sampler/counts/sharing.h"
#include "sampler/counts/tally.h"
#include "sampler/preload/dynamic.h"
#include "sampler/preload/kernel.h"

#pragma weak _r_debug

typedef int unmapper(void *start, size_t size);

/* Under a version that dlsym passes over, for the reason that heap/mapping_calls.c gives. */
__attribute__((visibility("default"))) unmapper versioned_munmap;
__asm__(".symver versioned_munmap, munmap@GLIBC_2.2.5");

static unmapper *find_next(void)
{
    const struct link_map *file = _r_debug.r_map;
    unmapper *found = NULL;

    while (file->l_ld != _DYNAMIC)
        file = file->l_next;
    while (!found) {
        struct dynamic dynamic = dynamic_read(file = file->l_next);

        found = dynamic_find_function(&dynamic, "munmap");
    }
    return found;
}

static int unmap_next(uintptr_t start, size_t size)
{
    static unmapper *_Atomic next;

    if (!next) {
        bool was_aside = tally_set_aside(true);

        next = find_next();
        tally_set_aside(was_aside);
    }
    return next((void *)start, size);
}

/* Another thread may be in the middle of a count, so private memory takes the counters' place. */
static int unmap_around(struct address_range all, struct address_range ours)
{
    tally_call_locked(sharing_give_up);
    RAW_SYSCALL(SYS_mmap, ours.start, ours.end - ours.start, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    if (all.start < ours.start && unmap_next(all.start, ours.start - all.start) < 0)
        return -1;
    return all.end > ours.end ? unmap_next(ours.end, all.end - ours.end) : 0;
}

int versioned_munmap(void *start, size_t size)
{
    struct address_range all = {(uintptr_t)start, (uintptr_t)start + size};
    uintptr_t area = (uintptr_t)tally.area;
    struct address_range ours = {greater(all.start, area),
                                 lesser(all.end, area + sizeof *tally.area)};

    if (tally.owner && ours.start < ours.end && all.start % SEGMENT_PAGE == 0
        && !*siteprof_sampler_services.confined)
        return unmap_around(all, ours);
    return unmap_next(all.start, size);
}
