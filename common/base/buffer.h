/* A growing run of bytes. */
#ifndef SITEPROF_COMMON_BASE_BUFFER_H
#define SITEPROF_COMMON_BASE_BUFFER_H

#include <stddef.h>

/* Start from {0}. Once anything was appended, a NUL follows the data. */
struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

int buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_release(struct buffer *buffer);

#endif
