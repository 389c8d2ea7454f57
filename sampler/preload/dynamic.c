#include "sampler/preload/dynamic.h"

#include <string.h>

#define VERSION_HIDDEN 0x8000

struct gnu_hash {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_words;
    uint32_t filter_shift;
    uint64_t filter[]; /* then the buckets, then a hash for each symbol */
};

/* The loader adds the bias to these in place, unless the section is read-only. */
static const void *address_of(const struct link_map *map, uintptr_t value)
{
    return (const void *)(value && value < map->l_addr ? map->l_addr + value : value);
}

struct dynamic dynamic_read(const struct link_map *map)
{
    struct dynamic dynamic = {.bias = map->l_addr};
    uintptr_t values[DT_JMPREL + 1] = {0};
    size_t relative = 0;

    for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag > 0 && entry->d_tag <= DT_JMPREL)
            values[entry->d_tag] = entry->d_un.d_val;
        else if (entry->d_tag == DT_GNU_HASH)
            dynamic.gnu_hash = address_of(map, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_VERSYM)
            dynamic.versions = address_of(map, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_RELACOUNT)
            relative = entry->d_un.d_val;
    }
    dynamic.strings = address_of(map, values[DT_STRTAB]);
    dynamic.symbols = address_of(map, values[DT_SYMTAB]);
    dynamic.old_hash = address_of(map, values[DT_HASH]);
    dynamic.of_calls.first = address_of(map, values[DT_JMPREL]);
    dynamic.of_calls.count = values[DT_PLTRELSZ] / sizeof(Elf64_Rela);
    if (relative < values[DT_RELASZ] / sizeof(Elf64_Rela)) {
        dynamic.of_data.first = (const Elf64_Rela *)address_of(map, values[DT_RELA]) + relative;
        dynamic.of_data.count = values[DT_RELASZ] / sizeof(Elf64_Rela) - relative;
    }
    return dynamic;
}

static bool defines(const struct dynamic *dynamic, uint32_t index, const char *name)
{
    const Elf64_Sym *symbol = &dynamic->symbols[index];
    bool is_superseded = dynamic->versions && dynamic->versions[index] & VERSION_HIDDEN;

    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL
           && is_superseded == dynamic->wants_superseded
           && strcmp(dynamic->strings + symbol->st_name, name) == 0;
}

/* Both return the symbol's index, or 0. */
static uint32_t find_by_gnu_hash(const struct dynamic *dynamic, const char *name)
{
    const struct gnu_hash *table = (const struct gnu_hash *)dynamic->gnu_hash;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count;
    uint32_t hash = 5381;

    for (const char *at = name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;
    if (table->bucket_count == 0)
        return 0;
    for (uint32_t index = buckets[hash % table->bucket_count]; index != 0; index++) {
        uint32_t found = hashes[index - table->first_symbol];

        if ((found | 1) == (hash | 1) && defines(dynamic, index, name))
            return index;
        if (found & 1)
            break;
    }
    return 0;
}

static uint32_t find_by_old_hash(const struct dynamic *dynamic, const char *name)
{
    uint32_t bucket_count = dynamic->old_hash[0];
    const uint32_t *buckets = dynamic->old_hash + 2;
    uint32_t hash = 0;
    uint32_t index;

    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (uint8_t)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    index = bucket_count > 0 ? buckets[hash % bucket_count] : 0;
    while (index != 0 && !defines(dynamic, index, name))
        index = buckets[bucket_count + index];
    return index;
}

const Elf64_Sym *dynamic_find_symbol(const struct dynamic *dynamic, const char *name)
{
    uint32_t index = 0;

    if (dynamic->gnu_hash)
        index = find_by_gnu_hash(dynamic, name);
    else if (dynamic->old_hash)
        index = find_by_old_hash(dynamic, name);
    return index ? &dynamic->symbols[index] : NULL;
}

void *dynamic_find_function(const struct dynamic *dynamic, const char *name)
{
    const Elf64_Sym *symbol = dynamic_find_symbol(dynamic, name);
    void *address;

    if (!symbol)
        return NULL;
    address = (void *)(dynamic->bias + symbol->st_value);
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        return ((void *(*)(void))address)();
    return ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT ? NULL : address;
}
