#include "sampler/full/behind.h"

#include "sampler/preload/rivals.h"

void *behind_find(void *_Atomic *function, const char *name)
{
    *function = rival_or_libc(name);
    return *function;
}
