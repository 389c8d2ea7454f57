#include "sampler/full/loader_calls.h"

#include <stddef.h>

#include "sampler/preload/rivals.h"

static void *give_nothing(void)
{
    return NULL;
}

void *loader_call_find(void *_Atomic *function, const char *name)
{
    *function = rival_or_libc(name);
    return *function ?: (void *)give_nothing;
}

/* These two are hidden from the program. */
void *dlsym(void *restrict handle, const char *restrict name)
{
    return LOADER_CALL(dlsym)(handle, name);
}

char *dlerror(void)
{
    return LOADER_CALL(dlerror)();
}
