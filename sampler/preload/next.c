#include "sampler/preload/next.h"

#include <stdbool.h>

#include "sampler/preload/rivals.h"

#define FUNCTIONS (sizeof(struct next_functions) / sizeof(void *))

const struct next_functions *next(void)
{
#define SPELL(name) #name,
    static const rival_name names[FUNCTIONS] = {NEXT_FUNCTIONS(SPELL)};
#undef SPELL
    static union {
        struct next_functions by_name;
        void *by_number[FUNCTIONS];
    } functions;
    static _Atomic bool found;

    if (!found) {
        rivals_or_libc(names, functions.by_number, FUNCTIONS);
        found = true;
    }
    return &functions.by_name;
}
