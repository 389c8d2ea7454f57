/* What tells two uses of one program apart: `gmx grompp` from `gmx mdrun`, but not `dock 17.pdb`
 * from `dock 18.pdb`. Arguments that have a digit, a dot or a slash are taken for data, and all
 * count as equal. Nothing stores a shape. */
#ifndef SITEPROF_COMMON_BASE_COMMAND_SHAPE_H
#define SITEPROF_COMMON_BASE_COMMAND_SHAPE_H

#include <stdbool.h>
#include <string.h>

#include "common/base/hash.h"

/* `command` is the program and its arguments, with spaces between them. */
static inline uint64_t command_shape(const char *command)
{
    const char *word = command + strcspn(command, " ");
    uint64_t shape = 0;

    while (*word == ' ') {
        size_t length = strcspn(++word, " ");
        bool is_data = strcspn(word, "0123456789./ ") < length;

        if (!is_data)
            shape = hash_number(hash_bytes(shape, word, length), length);
        word += length;
    }
    return shape;
}

#endif
