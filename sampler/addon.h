/* How the library of an opt-in mode reaches the sampler, beside which it is loaded.
 *
 * The sampler may be missing, or start later than the add-on's first call. Whatever fails, the
 * add-on passes the program's calls on. All of this leaves errno alone, and allocates nothing. */
#ifndef SITEPROF_SAMPLER_ADDON_H
#define SITEPROF_SAMPLER_ADDON_H

#include "sampler/sources.h"

/* Of each area from AREA_FIRST_ADDON on. Its first word is the segment's id, as in a slot. */
#define ADDON_AREA_BYTES (32 * MIB)

static inline size_t addon_area_offset(enum area area)
{
    return sources_end() + (size_t)(area - AREA_FIRST_ADDON) * ADDON_AREA_BYTES;
}

/* `frames` are innermost first, begin in the add-on, and are gone when this returns. */
typedef void (*stack_user)(const uint64_t *frames, unsigned depth, void *argument);

struct sampler_services {
    /* The segment, if it can be written now. A fork's child gets its own at this call. */
    struct segment_header *(*segment)(void);

    /* The first `size` bytes of an area, mapped at the first call for each segment; or NULL, also
     * while another thread maps it. Only its first page is real, and the add-on sets its state.
     * A fork does not inherit the mapping. If the program takes it away after this call, the
     * sampler puts private memory where the add-on's own code faults. */
    void *(*area)(enum area area, size_t size);

    /* Makes a page of an area real by writing to four bytes of it. Fails on a full tmpfs. */
    bool (*reserve)(void *place);

    /* Calls `use` with the calling thread's stack, as a sample would have it. That runs on the
     * sampler's signal stack with signals blocked, is abandoned at a fault, and counts as the
     * sampler's cost. Fails if the thread is not sampled. */
    bool (*with_stack)(stack_user use, void *argument);

    /* Tells where the add-on's code is, for `area`. From then on its library stays usable if the
     * program protects it. So does the area of mode counts, which is written with no check of the
     * signal mask. */
    void (*add_code)(enum area area, struct address_range code);

    /* Starts the sampler, if need be ahead of its constructor. Unless it leaves this process alone
     * it calls `prepare`, before the first sample if it can. Fails if the process is not sampled.
     */
    bool (*start)(void (*prepare)(void));

    /* False also in a fork of which the sampler has not heard, where `segment` would fault. */
    bool (*is_sampled)(void);

    /* For code in no file: `origin_of` gives the address whose unwind data holds there, or 0.
     * `resume_at` gives where to go on for `address`, which the stub at `pc` may stand in for. */
    void (*add_stubs)(uintptr_t (*origin_of)(uintptr_t pc),
                      uintptr_t (*resume_at)(uintptr_t pc, uintptr_t address));

    /* Once set, a seccomp filter may kill the process for any system call of ours. */
    const _Atomic bool *confined;
};

/* Its address is NULL in a process without the sampler. */
extern const struct sampler_services siteprof_sampler_services
    __attribute__((weak, visibility("default")));

#endif
