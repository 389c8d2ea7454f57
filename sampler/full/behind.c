#include "sampler/full/behind.h"

#include <errno.h>

#include "sampler/preload/rivals.h"

/* A program that asks by dlsym whether its glibc has a call finds our wrapper, whatever the answer
 * is. It is then told what an old kernel would tell it. */
static long fail_as_not_implemented(void)
{
    errno = ENOSYS;
    return -1;
}

void *behind_find(void *_Atomic *function, const char *name)
{
    *function = rival_or_libc(name) ?: (void *)fail_as_not_implemented;
    return *function;
}
