#include "sampler/collector/symbols/build_id.h"

#include <elfutils/libdwelf.h>
#include <string.h>

#include "common/base/bounds.h"

struct build_id build_id_of(int fd)
{
    struct build_id id = {0};
    const void *found = NULL;
    ssize_t size;
    Elf *elf;

    elf_version(EV_CURRENT);
    elf = elf_begin(fd, ELF_C_READ, NULL);
    size = elf ? dwelf_elf_gnu_build_id(elf, &found) : 0;
    if (size > 0) {
        id.size = lesser((size_t)size, sizeof id.bytes);
        memcpy(id.bytes, found, id.size);
    }
    elf_end(elf);
    return id;
}

bool file_has_build_id(int fd, const uint8_t *build_id, size_t size)
{
    struct build_id id = build_id_of(fd);

    return id.size > 0 && id.size >= size && memcmp(id.bytes, build_id, size) == 0;
}
