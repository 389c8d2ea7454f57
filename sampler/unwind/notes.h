/* Finds the build id among an ELF file's notes. */
#ifndef SITEPROF_SAMPLER_UNWIND_NOTES_H
#define SITEPROF_SAMPLER_UNWIND_NOTES_H

#include <elf.h>

#include "sampler/unwind/reader.h"

/* Returns a reader of NULLs if there is none. */
static inline struct reader notes_find_build_id(struct reader notes)
{
    const uint64_t gnu = 'G' | 'N' << 8 | 'U' << 16;

    while (notes.at < notes.end && !notes.failed) {
        uint64_t name_size = read_unsigned(&notes, 4);
        uint64_t size = read_unsigned(&notes, 4);
        uint64_t type = read_unsigned(&notes, 4);
        struct reader name = reader_split(&notes, (name_size + 3) & ~3ULL);
        struct reader content = reader_split(&notes, size);

        if (type == NT_GNU_BUILD_ID && read_unsigned(&name, 4) == gnu && !content.failed)
            return content;
        reader_skip(&notes, -size & 3);
    }
    return (struct reader){NULL, NULL, false};
}

#endif
