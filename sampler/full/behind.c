#include "sampler/full/behind.h"

#include "sampler/full/frames.h"

extern struct behind __start_siteprof_behind[] __attribute__((visibility("hidden")));
extern struct behind __stop_siteprof_behind[] __attribute__((visibility("hidden")));

void *behind_find(struct behind *behind)
{
    struct aside aside = frames_step_aside();

    behind->function = dlsym(RTLD_NEXT, behind->name);
    frames_step_back(aside);
    return behind->function;
}

__attribute__((constructor)) static void find_all(void)
{
    struct behind *behind = __start_siteprof_behind;

    for (; (uintptr_t)behind < (uintptr_t)__stop_siteprof_behind; behind++)
        behind_find(behind);
}
