/* glibc's memcpy has a version that is too new for a preloaded library, and its memmove has not. */
#include <string.h>

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    return memmove(to, from, size);
}
