#include "sampler/collector/symbols/variables.h"

#include <gelf.h>
#include <string.h>

static uint64_t find_in_table(Elf *elf, Elf_Scn *table, size_t strings, const char *name)
{
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;

    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_shndx != SHN_UNDEF
            && strcmp(elf_strptr(elf, strings, symbol.st_name) ?: "", name) == 0)
            return symbol.st_value;
    }
    return 0;
}

/* The exported ones come first in a file, and are far fewer. */
uint64_t variable_find(int fd, const char *name)
{
    Elf_Scn *section = NULL;
    uint64_t address = 0;
    GElf_Shdr header;
    Elf *elf;

    elf_version(EV_CURRENT);
    elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    while (elf && !address && (section = elf_nextscn(elf, section))
           && gelf_getshdr(section, &header)) {
        if (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB)
            address = find_in_table(elf, section, header.sh_link, name);
    }
    elf_end(elf);
    return address;
}
