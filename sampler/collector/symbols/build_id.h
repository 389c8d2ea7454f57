/* The linker's build id of a file. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_BUILD_ID_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_BUILD_ID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/limits.h"

struct build_id {
    size_t size; /* 0 if the file has none */
    uint8_t bytes[LIMIT_BUILD_ID_BYTES];
};

struct build_id build_id_of(int fd);

/* Whether the file's build id begins with these bytes. */
bool file_has_build_id(int fd, const uint8_t *build_id, size_t size);

#endif
