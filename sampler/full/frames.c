#include "sampler/full/frames.h"

#include <sys/auxv.h>

#include "sampler/preload/wrappers.h"
#include "sampler/preload/writer.h"
#include "sampler/unwind/object.h"

THREAD_LOCAL const void *volatile frames_standing_for;
THREAD_LOCAL volatile bool frames_aside;

static bool find_frame(const void *function, uint64_t *frame)
{
    struct object object;

    if (!function || !object_find((uintptr_t)function, &object))
        return false;
    *frame = frame_make(writer_module_index(&object), (uintptr_t)function - object.bias);
    return frame_module(*frame) != MODULE_NO_FILE;
}

static bool is_in_vdso(uint64_t frame)
{
    uint64_t vdso;

    return find_frame((const void *)getauxval(AT_SYSINFO_EHDR), &vdso)
           && frame_module(vdso) == frame_module(frame);
}

/* How many of the innermost frames are a wrapper's work. */
static unsigned count_own(const uint64_t *frames, unsigned depth, uint32_t own_module)
{
    /* The stopwatch reads the clock without stepping aside. */
    unsigned own = depth > 1 && frame_module(frames[1]) == own_module && is_in_vdso(frames[0]);

    while (frames_aside && own < depth && frame_module(frames[own]) != own_module)
        own++;
    while (own < depth && frame_module(frames[own]) == own_module)
        own++;
    return own < depth ? own : 0;
}

unsigned wrappers_hide(uint64_t *frames, unsigned depth)
{
    uint64_t own_frame;
    unsigned kept = 0;
    unsigned own;

    if (!find_frame(wrappers_hide, &own_frame))
        return depth;
    own = count_own(frames, depth, frame_module(own_frame));
    if (own > 0 && find_frame(frames_standing_for, &frames[0]))
        kept = 1;
    for (unsigned i = own; i < depth; i++) {
        if (frame_module(frames[i]) != frame_module(own_frame) || (kept == 0 && i + 1 == depth))
            frames[kept++] = frames[i];
    }
    return kept;
}
