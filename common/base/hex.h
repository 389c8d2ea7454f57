/* Bytes as lower-case hexadecimal digits. */
#ifndef SITEPROF_COMMON_BASE_HEX_H
#define SITEPROF_COMMON_BASE_HEX_H

#include <stdint.h>
#include <stdio.h>

/* `text` has room for two digits a byte, and a NUL. */
static inline void hex_write(char *text, const uint8_t *bytes, size_t size)
{
    text[0] = '\0';
    for (size_t i = 0; i < size; i++)
        snprintf(text + 2 * i, 3, "%02x", bytes[i]);
}

#endif
