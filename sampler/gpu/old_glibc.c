/* glibc's memcpy has a version from 2.14, and the library must load wherever the sampler does. */
#include <string.h>

__asm__(".hidden memcpy");

void *memcpy(void *to, const void *from, size_t size)
{
    return memmove(to, from, size);
}
