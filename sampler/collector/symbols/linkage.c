#include "sampler/collector/symbols/linkage.h"

#include <string.h>
#include <unistd.h>

#include "common/base/buffer.h"
#include "common/base/hash.h"
#include "common/base/order.h"
#include "common/base/vector.h"
#include "sampler/arch/machine.h"

struct imported {
    uint64_t slot; /* in the global offset table */
    size_t name;   /* offset in `names` */
};

struct linkage {
    VECTOR(GElf_Phdr) code;
    VECTOR(struct imported) imports; /* by slot */
    VECTOR(struct exported) exports; /* by hash */
    struct buffer names;
};

struct dynamic_symbols {
    Elf *elf;
    Elf_Data *data;
    size_t section;
    size_t names_section;
};

static int order_imports(const void *left, const void *right)
{
    return ORDER(((const struct imported *)left)->slot, ((const struct imported *)right)->slot);
}

static int order_exports(const void *left, const void *right)
{
    return ORDER(((const struct exported *)left)->name_hash,
                 ((const struct exported *)right)->name_hash);
}

/* Goes on from `section`, or from the start if that is NULL. */
static Elf_Scn *next_section(Elf *elf, Elf_Scn *section, uint32_t type, GElf_Shdr *header)
{
    for (section = elf_nextscn(elf, section); section; section = elf_nextscn(elf, section)) {
        if (gelf_getshdr(section, header) && header->sh_type == type)
            break;
    }
    return section;
}

static int read_exports(struct linkage *linkage, const struct dynamic_symbols *table)
{
    GElf_Sym symbol;

    for (int i = 0; gelf_getsym(table->data, i, &symbol); i++) {
        const char *name = elf_strptr(table->elf, table->names_section, symbol.st_name);
        bool is_chosen = GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC;

        if (!name || symbol.st_shndx == SHN_UNDEF
            || (GELF_ST_TYPE(symbol.st_info) != STT_FUNC && !is_chosen))
            continue;
        if (vector_push(&linkage->exports,
                        (struct exported){hash_text(0, name), symbol.st_value, is_chosen})
            < 0)
            return -1;
    }
    return 0;
}

static int read_imports(struct linkage *linkage, const struct dynamic_symbols *table,
                        Elf_Data *relocations)
{
    GElf_Rela relocation;

    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        struct imported import = {relocation.r_offset, linkage->names.size};
        const char *name;
        GElf_Sym symbol;

        if (!RELOCATION_IS_SLOT(GELF_R_TYPE(relocation.r_info))
            || !gelf_getsym(table->data, (int)GELF_R_SYM(relocation.r_info), &symbol)
            || symbol.st_shndx != SHN_UNDEF)
            continue;
        name = elf_strptr(table->elf, table->names_section, symbol.st_name);
        if (name
            && (buffer_append(&linkage->names, name, strlen(name) + 1) < 0
                || vector_push(&linkage->imports, import) < 0))
            return -1;
    }
    return 0;
}

static int read_links(struct linkage *linkage, Elf *elf)
{
    GElf_Shdr header;
    Elf_Scn *section = next_section(elf, NULL, SHT_DYNSYM, &header);
    struct dynamic_symbols table;

    if (!section)
        return 0;
    table = (struct dynamic_symbols){elf, elf_getdata(section, NULL), elf_ndxscn(section),
                                     header.sh_link};
    for (section = next_section(elf, NULL, SHT_RELA, &header); section;
         section = next_section(elf, section, SHT_RELA, &header)) {
        if (header.sh_link == table.section
            && read_imports(linkage, &table, elf_getdata(section, NULL)) < 0)
            return -1;
    }
    return read_exports(linkage, &table);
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

struct linkage *linkage_read(Elf *elf)
{
    struct linkage *linkage = calloc(1, sizeof *linkage);

    if (!linkage || read_code_segments(linkage, elf) < 0 || read_links(linkage, elf) < 0) {
        linkage_destroy(linkage);
        return NULL;
    }
    vector_sort(&linkage->imports, order_imports);
    vector_sort(&linkage->exports, order_exports);
    return linkage;
}

void linkage_destroy(struct linkage *linkage)
{
    if (!linkage)
        return;
    vector_release(&linkage->code);
    vector_release(&linkage->imports);
    vector_release(&linkage->exports);
    buffer_release(&linkage->names);
    free(linkage);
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

const char *linkage_called(const struct linkage *linkage, int fd, uint64_t return_address)
{
    struct imported key = {0};
    const struct imported *import;

    if (!linkage || linkage->imports.count == 0)
        return NULL;
    key.slot = find_slot(linkage, fd, return_address);
    import =
        bsearch(&key, linkage->imports.items, linkage->imports.count, sizeof key, order_imports);
    return import ? linkage->names.data + import->name : NULL;
}

const struct exported *linkage_export(const struct linkage *linkage, const char *symbol)
{
    struct exported key = {.name_hash = hash_text(0, symbol)};

    if (!linkage || linkage->exports.count == 0)
        return NULL;
    return bsearch(&key, linkage->exports.items, linkage->exports.count, sizeof key, order_exports);
}
