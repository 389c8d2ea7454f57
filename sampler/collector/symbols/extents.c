#include "sampler/collector/symbols/extents.h"

#include "common/base/bounds.h"
#include "sampler/collector/symbols/sections.h"
#include "sampler/unwind/eh_frame.h"

static bool find_segment(Elf *elf, uint32_t type, const GElf_Phdr *around, GElf_Phdr *found)
{
    for (int i = 0; gelf_getphdr(elf, i, found); i++) {
        if (found->p_type == type
            && (!around || around->p_vaddr - found->p_vaddr < found->p_filesz))
            return true;
    }
    return false;
}

struct extents extents_locate(Elf *elf, struct lazy_file *file)
{
    GElf_Shdr entries;
    GElf_Phdr index;
    GElf_Phdr load;
    uint64_t start;
    uint64_t end;

    if (!find_segment(elf, PT_GNU_EH_FRAME, NULL, &index)
        || !find_segment(elf, PT_LOAD, &index, &load))
        return (struct extents){0};
    start = load.p_vaddr;
    end = load.p_vaddr + load.p_filesz;
    if (section_named(elf, ".eh_frame", &entries)) {
        start = greater(start, lesser(entries.sh_addr, index.p_vaddr));
        end =
            lesser(end, greater(entries.sh_addr + entries.sh_size, index.p_vaddr + index.p_filesz));
    }
    return (struct extents){
        .part = lazy_file_part(file, load.p_offset + (start - load.p_vaddr), end - start),
        .address = start,
        .index_offset = index.p_vaddr - start,
        .index_size = index.p_filesz,
    };
}

/* The search asks before it reads, but passes no context. */
static struct lazy_part *searched;

static bool read_for_search(const void *at, size_t size)
{
    const char *bytes = lazy_part_bytes(searched, 0, 0);

    return lazy_part_bytes(searched, (uint64_t)((const char *)at - bytes), size) != NULL;
}

bool extents_find(const struct extents *extents, uint64_t address, uint64_t *start)
{
    const uint8_t *bytes = lazy_part_bytes(extents->part, 0, 0);
    uintptr_t bias = (uintptr_t)bytes - extents->address;
    struct eh_frame eh_frame = {.is_resident = read_for_search};
    struct reader rest;
    struct fde fde;

    if (!bytes)
        return false;
    searched = extents->part;
    eh_frame.entries = (struct reader){bytes, bytes + lazy_part_size(extents->part), false};
    rest = eh_frame.entries;
    reader_skip(&rest, extents->index_offset);
    eh_frame.index = reader_split(&rest, extents->index_size);
    if (!eh_frame_find(&eh_frame, address + bias, &fde))
        return false;
    *start = fde.start - bias;
    return *start <= address;
}
