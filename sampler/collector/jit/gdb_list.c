#include "sampler/collector/jit/gdb_list.h"

#include <gelf.h>

#include "common/base/vector.h"

#define ENTRIES_MAX 100000
#define OBJECT_BYTES_MAX (16 * MIB)

struct gdb_descriptor {
    uint32_t version;
    uint32_t action;
    uint64_t relevant;
    uint64_t first;
};

typedef VECTOR(struct gdb_entry) entry_list;

/* The compiler has written into each section's header where it put that section. */
static void add_symbol(struct code_map *map, Elf *elf, const GElf_Sym *symbol, const char *text)
{
    struct code_name name;
    GElf_Shdr section;
    GElf_Ehdr header;
    uint64_t start;

    if (!text || !text[0] || GELF_ST_TYPE(symbol->st_info) != STT_FUNC
        || !gelf_getehdr(elf, &header) || !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section)
        || section.sh_addr == 0)
        return;
    start = symbol->st_value + (header.e_type == ET_REL ? section.sh_addr : 0);
    code_name_of_symbol(&name, text, "");
    code_map_add(map, (struct address_range){start, start + symbol->st_size}, &name);
}

static void add_symbols(struct code_map *map, Elf *elf)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    GElf_Sym symbol;

    while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
        Elf_Data *data = header.sh_type == SHT_SYMTAB ? elf_getdata(section, NULL) : NULL;

        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
            add_symbol(map, elf, &symbol, elf_strptr(elf, header.sh_link, symbol.st_name));
    }
}

static void add_object(struct code_map *map, struct remote *remote, const struct gdb_entry *entry)
{
    char *bytes = entry->object_bytes <= OBJECT_BYTES_MAX ? malloc(entry->object_bytes + 1) : NULL;
    Elf *elf = NULL;

    elf_version(EV_CURRENT);
    if (bytes && remote_read(remote, entry->object, bytes, entry->object_bytes))
        elf = elf_memory(bytes, entry->object_bytes);
    if (elf)
        add_symbols(map, elf);
    elf_end(elf);
    free(bytes);
}

static bool is_newest_known(const struct gdb_list *list, uint64_t at, const struct gdb_entry *entry)
{
    return at == list->newest_at && entry->object == list->newest.object
           && entry->object_bytes == list->newest.object_bytes;
}

/* New entries are put in front. Returns whether the list led to those that are known. */
static bool list_new_entries(const struct gdb_list *list, struct remote *remote, uint64_t at,
                             entry_list *entries)
{
    struct gdb_entry entry;

    for (; at && entries->count < ENTRIES_MAX; at = entry.next) {
        if (!remote_read(remote, at, &entry, sizeof entry))
            return false;
        if (is_newest_known(list, at, &entry))
            return true;
        if (vector_push(entries, entry) < 0)
            return false;
    }
    return !at && !list->newest_at;
}

void gdb_list_read(struct gdb_list *list, struct remote *remote)
{
    struct gdb_descriptor descriptor;
    entry_list entries = {0};

    if (!list->descriptor || !remote_read(remote, list->descriptor, &descriptor, sizeof descriptor)
        || descriptor.version != 1)
        return;
    if (!list_new_entries(list, remote, descriptor.first, &entries)) {
        code_map_clear(&list->code);
        list->newest_at = 0;
    }
    for (size_t i = entries.count; i-- > 0;)
        add_object(&list->code, remote, &entries.items[i]);
    if (entries.count > 0) {
        list->newest_at = descriptor.first;
        list->newest = entries.items[0];
    }
    vector_release(&entries);
}
