#include "sampler/collector/symbols/sections.h"

#include <string.h>

#include "common/base/bounds.h"

Elf_Scn *section_of_type(Elf *elf, Elf_Scn *section, uint32_t type, GElf_Shdr *header)
{
    for (section = elf_nextscn(elf, section); section; section = elf_nextscn(elf, section)) {
        if (gelf_getshdr(section, header) && header->sh_type == type)
            break;
    }
    return section;
}

bool section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;

    if (elf_getshdrstrndx(elf, &names) < 0)
        return false;
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        const char *found =
            gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;

        if (found && strcmp(found, name) == 0)
            return true;
    }
    return false;
}

struct lazy_part *section_strings(Elf *elf, struct lazy_file *file, const GElf_Shdr *table)
{
    GElf_Shdr strings;

    if (!gelf_getshdr(elf_getscn(elf, table->sh_link), &strings) || strings.sh_type != SHT_STRTAB)
        return NULL;
    return lazy_file_part(file, strings.sh_offset, strings.sh_size);
}

struct code_range segments_code_range(Elf *elf)
{
    struct code_range range = {UINT64_MAX, 0};
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X) {
            range.start = lesser(range.start, segment.p_vaddr);
            range.end = greater(range.end, segment.p_vaddr + segment.p_memsz);
        }
    }
    return range;
}
