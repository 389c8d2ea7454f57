/* A library that allocates as early as can be: while it is relocated, and in its constructor. */
#include <assert.h>
#include <stdlib.h>

static void *volatile block;

static void nothing(void)
{
}

__attribute__((used)) static void (*choose(void))(void)
{
    block = malloc(100);
    assert(block);
    free(block);
    return nothing;
}

static void chosen(void) __attribute__((ifunc("choose")));

__attribute__((constructor)) static void start(void)
{
    chosen();
    block = malloc(12 << 20);
}
