/* An allocator that is linked into the program. It never gives anything back. */
#include <stddef.h>
#include <string.h>

#define ALIGNMENT 16

static _Alignas(ALIGNMENT) char arena[256 << 20];
static size_t used;

void *malloc(size_t size)
{
    void *block = arena + used;

    used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return block;
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

void *realloc(void *old, size_t size)
{
    return old ? memmove(malloc(size), old, size) : malloc(size);
}

void free(void *block)
{
    (void)block;
}
