#include "common/base/buffer.h"

#include <stdlib.h>
#include <string.h>

int buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    size_t needed = buffer->size + size + 1;

    if (!buffer->data || needed > buffer->capacity) {
        size_t capacity = needed + needed / 2;
        char *grown = realloc(buffer->data, capacity);

        if (!grown)
            return -1;
        buffer->data = grown;
        buffer->capacity = capacity;
    }
    if (size > 0)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return 0;
}

void buffer_release(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
