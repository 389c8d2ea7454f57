#include "sampler/full/stopwatch.h"

#include <dlfcn.h>

/* libc's clock_gettime may be that of a library which fakes the time. */
void stopwatch_init(struct stopwatch *stopwatch)
{
    void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);

    stopwatch->read_clock = vdso ? dlsym(vdso, "__vdso_clock_gettime") : NULL;
    dlerror();
}

void stopwatch_plan(struct stopwatch *stopwatch)
{
    bool rushing = stopwatch->rush_ends_ns > 0;
    uint64_t now_ns;

    stopwatch->calls += rushing ? EXACT_EVERY : 1;
    if (!stopwatch->read_clock || (!rushing && stopwatch->calls < RUSH_CALLS))
        return;
    now_ns = stopwatch_rough_ns(stopwatch);
    if (stopwatch->calls >= RUSH_CALLS) {
        stopwatch->rush_ends_ns = now_ns - stopwatch->counting_ns <= RUSH_NS ? now_ns + RUSH_NS : 0;
        stopwatch->counting_ns = now_ns;
        stopwatch->calls = 0;
    }
    if (now_ns >= stopwatch->rush_ends_ns)
        stopwatch->rush_ends_ns = 0;
    stopwatch->rough_left = stopwatch->rush_ends_ns > 0 ? EXACT_EVERY - 1 : 0;
}
