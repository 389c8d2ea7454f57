#include "sampler/preload/next.h"

#include <stdbool.h>

#include "sampler/preload/rivals.h"

#define FUNCTIONS (sizeof(struct next_functions) / sizeof(void *))

static union {
    struct next_functions by_name;
    void *by_number[FUNCTIONS];
} functions;

const struct next_functions *next_look_again(void)
{
#define SPELL(name) #name,
    static const rival_name names[FUNCTIONS] = {NEXT_FUNCTIONS(SPELL)};
#undef SPELL

    rivals_or_libc(names, functions.by_number, FUNCTIONS);
    return &functions.by_name;
}

const struct next_functions *next(void)
{
    static _Atomic bool found;

    if (!found) {
        next_look_again();
        found = true;
    }
    return &functions.by_name;
}
