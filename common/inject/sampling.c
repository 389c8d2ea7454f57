#include "common/inject/sampling.h"

#include <string.h>
#include <sys/utsname.h>

bool sampling_timers_may_interrupt(void)
{
    struct utsname system;

    return uname(&system) == 0 && strverscmp(system.release, "5.10") < 0;
}

/* A mode with a library of its own was asked for, and cannot do without it. */
bool sampling_is_outside_alone(enum sampling_way site, struct mode mode)
{
    if (!SAMPLING_HAS_PRELOAD || site == SAMPLING_OUTSIDE || mode_has(mode, MODE_OUTSIDE))
        return true;
    return site == SAMPLING_AUTO && mode_library(mode) == mode_words[MODE_LITE].library
           && !mode_addons(mode) && sampling_timers_may_interrupt();
}
