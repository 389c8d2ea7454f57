/* glibc's memcpy has a version that is too new for a preloaded library. And a fork copies its
 * listing at its first counted call, which may come from inside a sanitizer that wraps memcpy. */
#include <string.h>

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    void *place = to;

    __asm__ volatile("rep movsb" : "+D"(place), "+S"(from), "+c"(size) : : "memory");
    return to;
}
