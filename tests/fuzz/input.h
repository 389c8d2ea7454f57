/* What the fuzz targets share. They take their input apart with the walker's bounded reader. */
#ifndef SITEPROF_TESTS_FUZZ_INPUT_H
#define SITEPROF_TESTS_FUZZ_INPUT_H

#include <stdio.h>
#include <stdlib.h>

#include "sampler/unwind/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool condition, const char *failure)
{
    if (!condition) {
        fprintf(stderr, "%s\n", failure);
        abort();
    }
}

/* One of `count` choices. */
static inline unsigned choose(struct reader *input, unsigned count)
{
    return (unsigned)read_unsigned(input, 1) % count;
}

#endif
