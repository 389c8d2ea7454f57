#include "sampler/preload/own_libc.h"

#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "sampler/arch/machine.h"
#include "sampler/preload/next.h"

#define ARGUMENTS 6

/* Without it the compiler would turn these loops back into calls of themselves. */
#define OPAQUE(pointer) __asm__("" : "+r"(pointer))

size_t strlen(const char *text)
{
    const char *end = text;

    for (; *end; end++)
        OPAQUE(end);
    return (size_t)(end - text);
}

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        OPAQUE(i);
        ((char *)to)[i] = ((const char *)from)[i];
    }
    return to;
}

int strncmp(const char *left, const char *right, size_t length)
{
    for (; length > 0 && *left && *left == *right; left++, right++, length--)
        OPAQUE(left);
    return length == 0 ? 0 : (unsigned char)*left - (unsigned char)*right;
}

int strcmp(const char *left, const char *right)
{
    size_t any_length = SIZE_MAX;

    OPAQUE(any_length);
    return strncmp(left, right, any_length);
}

char *strrchr(const char *text, int character)
{
    const char *last = NULL;

    do {
        OPAQUE(text);
        if (*text == (char)character)
            last = text;
    } while (*text++);
    return (char *)last;
}

/* glibc has it from 2.16 on. To link it would keep an older one from starting the program. */
unsigned long getauxval(unsigned long type)
{
    return next()->getauxval ? next()->getauxval(type) : 0;
}

/* Like libc's, it takes all six arguments however many were given. */
long __wrap_syscall(long number, ...)
{
    long values[ARGUMENTS];
    va_list arguments;
    long result;

    va_start(arguments, number);
    for (int i = 0; i < ARGUMENTS; i++)
        values[i] = va_arg(arguments, long);
    va_end(arguments);
    result =
        machine_syscall(number, values[0], values[1], values[2], values[3], values[4], values[5]);
    if (result >= 0 || result < -4095)
        return result;
    errno = (int)-result;
    return -1;
}
