#include "sampler/collector/core/stretch.h"

#include "common/base/clock.h"

/* In a shorter one, the staleness at its two ends would outweigh what is to be found. */
#define STRETCH_NS_LEAST (200 * NS_PER_MS)

int64_t stretch_note(struct running_stretch *stretch, struct stretch_look look)
{
    struct stretch_look last = stretch->last;
    int64_t taken_ns;

    stretch->last = look;
    if (look.turns != last.turns) {
        stretch->start_ns = look.now_ns;
        stretch->settled_ns = look.blocked_ns;
        return 0;
    }
    /* It may have left its core by now. But if it has run since the last look, it had not then. */
    if (look.cpu_ns == last.cpu_ns || last.now_ns - stretch->start_ns < STRETCH_NS_LEAST)
        return 0;
    taken_ns = last.blocked_ns - stretch->settled_ns;
    stretch->settled_ns = last.blocked_ns;
    return taken_ns;
}
