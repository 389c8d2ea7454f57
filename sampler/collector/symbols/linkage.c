#include "sampler/collector/symbols/linkage.h"

#include <string.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/vector.h"
#include "sampler/arch/machine.h"
#include "sampler/collector/core/map.h"
#include "sampler/collector/symbols/sections.h"

#define RELOCATIONS_AT_ONCE 2048

struct linkage {
    VECTOR(GElf_Phdr) code;
    struct lazy_part *symbols; /* the dynamic ones */
    struct lazy_part *names;
    struct lazy_part *gnu_hash;
    VECTOR(struct lazy_part *) relocations;

    bool imports_are_read;
    struct map imports; /* from a slot of the global offset table to its symbol */
};

struct gnu_hash_header {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_words;
    uint32_t filter_shift;
};

/* Those that name no symbol come first, and are most. */
static uint64_t relative_bytes_of(Elf *elf, const GElf_Shdr *relocations)
{
    GElf_Shdr header;
    Elf_Scn *section = section_of_type(elf, NULL, SHT_DYNAMIC, &header);
    bool is_first_table = false;
    uint64_t count = 0;
    GElf_Dyn item;

    for (int i = 0; section && gelf_getdyn(elf_getdata(section, NULL), i, &item); i++) {
        is_first_table |= item.d_tag == DT_RELA && item.d_un.d_ptr == relocations->sh_addr;
        if (item.d_tag == DT_RELACOUNT)
            count = lesser(item.d_un.d_val, relocations->sh_size / sizeof(Elf64_Rela));
    }
    return is_first_table ? count * sizeof(Elf64_Rela) : 0;
}

static int locate_relocations(struct linkage *linkage, Elf *elf, struct lazy_file *file,
                              size_t symbols_section)
{
    GElf_Shdr header;

    for (Elf_Scn *section = section_of_type(elf, NULL, SHT_RELA, &header); section;
         section = section_of_type(elf, section, SHT_RELA, &header)) {
        uint64_t skipped = relative_bytes_of(elf, &header);

        if (header.sh_link == symbols_section
            && vector_push(&linkage->relocations, lazy_file_part(file, header.sh_offset + skipped,
                                                                 header.sh_size - skipped))
                   < 0)
            return -1;
    }
    return 0;
}

static int locate_links(struct linkage *linkage, Elf *elf, struct lazy_file *file)
{
    GElf_Shdr header;
    Elf_Scn *section = section_of_type(elf, NULL, SHT_DYNSYM, &header);

    if (!section || gelf_getclass(elf) != ELFCLASS64)
        return -1;
    linkage->symbols = lazy_file_part(file, header.sh_offset, header.sh_size);
    linkage->names = section_strings(elf, file, &header);
    if (section_of_type(elf, NULL, SHT_GNU_HASH, &header))
        linkage->gnu_hash = lazy_file_part(file, header.sh_offset, header.sh_size);
    return locate_relocations(linkage, elf, file, elf_ndxscn(section));
}

static int read_code_segments(struct linkage *linkage, Elf *elf)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X
            && vector_push(&linkage->code, segment) < 0)
            return -1;
    }
    return 0;
}

struct linkage *linkage_read(Elf *elf, struct lazy_file *file)
{
    struct linkage *linkage = calloc(1, sizeof *linkage);

    if (linkage && read_code_segments(linkage, elf) == 0 && locate_links(linkage, elf, file) == 0)
        return linkage;
    linkage_destroy(linkage);
    return NULL;
}

void linkage_destroy(struct linkage *linkage)
{
    if (!linkage)
        return;
    vector_release(&linkage->code);
    vector_release(&linkage->relocations);
    map_release(&linkage->imports);
    free(linkage);
}

static void read_imports(struct linkage *linkage, const struct lazy_part *relocations)
{
    size_t count = lazy_part_size(relocations) / sizeof(Elf64_Rela);
    Elf64_Rela batch[RELOCATIONS_AT_ONCE];

    for (size_t done = 0; done < count; done += RELOCATIONS_AT_ONCE) {
        size_t taken = lesser(count - done, RELOCATIONS_AT_ONCE);

        if (!lazy_part_copy(relocations, done * sizeof *batch, batch, taken * sizeof *batch))
            return;
        for (size_t i = 0; i < taken; i++) {
            uint32_t symbol = (uint32_t)ELF64_R_SYM(batch[i].r_info);

            if (symbol && RELOCATION_IS_SLOT(ELF64_R_TYPE(batch[i].r_info)))
                map_put(&linkage->imports, batch[i].r_offset, symbol);
        }
    }
}

static const Elf64_Sym *symbol_at(const struct linkage *linkage, uint64_t index)
{
    return lazy_part_bytes(linkage->symbols, index * sizeof(Elf64_Sym), sizeof(Elf64_Sym));
}

static bool read_code(const struct linkage *linkage, int fd, uint64_t address, uint8_t *code,
                      size_t size)
{
    for (size_t i = 0; i < linkage->code.count; i++) {
        const GElf_Phdr *segment = &linkage->code.items[i];
        uint64_t offset = address - segment->p_vaddr;

        if (offset < segment->p_filesz)
            return pread(fd, code, size, (off_t)(segment->p_offset + offset)) == (ssize_t)size;
    }
    return false;
}

/* 0 if the call goes through none. */
static uint64_t find_slot(const struct linkage *linkage, int fd, uint64_t return_address)
{
    uint8_t call[CALL_BYTES_MAX];
    uint8_t stub[STUB_BYTES_MAX];
    uint64_t target;

    if (!read_code(linkage, fd, return_address - sizeof call, call, sizeof call))
        return 0;
    target = machine_direct_call(call, return_address);
    if (!target)
        return machine_call_slot(call, return_address);
    return read_code(linkage, fd, target, stub, sizeof stub) ? machine_stub_slot(stub, target) : 0;
}

const char *linkage_called(struct linkage *linkage, int fd, uint64_t return_address)
{
    uint64_t slot = linkage ? find_slot(linkage, fd, return_address) : 0;
    const Elf64_Sym *symbol;
    uint32_t index;

    if (!slot)
        return NULL;
    for (size_t i = 0; !linkage->imports_are_read && i < linkage->relocations.count; i++)
        read_imports(linkage, linkage->relocations.items[i]);
    linkage->imports_are_read = true;
    index = map_get(&linkage->imports, slot);
    symbol = index ? symbol_at(linkage, index) : NULL;
    if (!symbol || symbol->st_shndx != SHN_UNDEF)
        return NULL;
    return lazy_part_text(linkage->names, symbol->st_name);
}

static bool exports_at(const struct linkage *linkage, uint64_t index, const char *name,
                       struct exported *exported)
{
    const Elf64_Sym *symbol = symbol_at(linkage, index);
    unsigned type = symbol ? ELF64_ST_TYPE(symbol->st_info) : STT_NOTYPE;
    const char *found;

    if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol->st_shndx == SHN_UNDEF)
        return false;
    found = lazy_part_text(linkage->names, symbol->st_name);
    *exported = (struct exported){symbol->st_value, type == STT_GNU_IFUNC};
    return found && strcmp(found, name) == 0;
}

/* The table has a filter, then the buckets, then a hash for each symbol. */
static bool export_by_hash(const struct linkage *linkage, const char *name,
                           struct exported *exported)
{
    const struct gnu_hash_header *header = lazy_part_bytes(linkage->gnu_hash, 0, sizeof *header);
    uint32_t hash = 5381;
    const uint32_t *word;
    uint64_t buckets_at;

    if (!header || header->bucket_count == 0)
        return false;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;
    buckets_at = sizeof *header + header->filter_words * sizeof(uint64_t);
    word = lazy_part_bytes(linkage->gnu_hash,
                           buckets_at + hash % header->bucket_count * sizeof *word, sizeof *word);
    for (uint64_t index = word ? *word : 0; index > 0 && index >= header->first_symbol; index++) {
        uint64_t place = header->bucket_count + index - header->first_symbol;

        word = lazy_part_bytes(linkage->gnu_hash, buckets_at + place * sizeof *word, sizeof *word);
        if (word && (*word | 1) == (hash | 1) && exports_at(linkage, index, name, exported))
            return true;
        if (!word || *word & 1)
            break;
    }
    return false;
}

bool linkage_export(const struct linkage *linkage, const char *symbol, struct exported *exported)
{
    if (!linkage)
        return false;
    if (linkage->gnu_hash)
        return export_by_hash(linkage, symbol, exported);
    for (size_t i = 1; i < lazy_part_size(linkage->symbols) / sizeof(Elf64_Sym); i++) {
        if (exports_at(linkage, i, symbol, exported))
            return true;
    }
    return false;
}
