#include "sampler/preload/next.h"

#include <stdatomic.h>
#include <stdbool.h>

const struct next_functions *next(void)
{
    static struct next_functions functions;
    static _Atomic bool found;

    if (!found) {
#define FIND(name) functions.name = (__typeof__(functions.name))dlsym(RTLD_NEXT, #name);
        NEXT_FUNCTIONS(FIND)
#undef FIND
        found = true;
    }
    return &functions;
}
