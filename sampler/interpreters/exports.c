#include "sampler/interpreters/exports.h"

#include <elf.h>

#define DYNAMIC_ENTRIES_MAX 512
#define CHAIN_LENGTH_MAX 256

/* A filter follows it, then the buckets, then a hash for each symbol. */
struct hash_table_header {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_words;
    uint32_t filter_shift;
};

struct exports exports_open(struct target *target, uintptr_t bias, uintptr_t dynamic)
{
    struct exports exports = {.bias = bias};

    for (size_t i = 0; i < DYNAMIC_ENTRIES_MAX; i++) {
        Elf64_Dyn entry;
        uintptr_t address;

        if (!target->read(target, dynamic + i * sizeof entry, &entry, sizeof entry)
            || entry.d_tag == DT_NULL)
            break;
        /* The loader adds the bias in place, unless the section is read-only. */
        address = entry.d_un.d_ptr < bias ? bias + entry.d_un.d_ptr : entry.d_un.d_ptr;
        if (entry.d_tag == DT_STRTAB)
            exports.strings = address;
        else if (entry.d_tag == DT_SYMTAB)
            exports.symbols = address;
        else if (entry.d_tag == DT_GNU_HASH)
            exports.hash_table = address;
    }
    return exports;
}

static uint32_t read_entry(struct target *target, uintptr_t array, uint32_t index)
{
    uint32_t entry;

    return target->read(target, array + index * sizeof entry, &entry, sizeof entry) ? entry : 0;
}

static uint32_t hash_name(const char *name)
{
    uint32_t hash = 5381;

    for (; *name; name++)
        hash = hash * 33 + (uint8_t)*name;
    return hash;
}

static bool read_if_defined(struct target *target, const struct exports *exports, uint32_t index,
                            const char *name, Elf64_Sym *symbol)
{
    return target->read(target, exports->symbols + index * sizeof *symbol, symbol, sizeof *symbol)
           && symbol->st_shndx != SHN_UNDEF
           && target_has_text(target, exports->strings + symbol->st_name, name);
}

struct address_range exports_find(struct target *target, const struct exports *exports,
                                  const char *name)
{
    const struct address_range none = {0, 0};
    uint32_t hash = hash_name(name);
    struct hash_table_header table;
    uintptr_t buckets;
    uintptr_t hashes;
    uint32_t first;

    if (!exports->hash_table || !target->read(target, exports->hash_table, &table, sizeof table)
        || table.bucket_count == 0)
        return none;
    buckets = exports->hash_table + sizeof table + table.filter_words * sizeof(uint64_t);
    hashes = buckets + table.bucket_count * sizeof(uint32_t);
    first = read_entry(target, buckets, hash % table.bucket_count);
    for (uint32_t index = first; first != 0 && index - first < CHAIN_LENGTH_MAX; index++) {
        uint32_t found = read_entry(target, hashes, index - table.first_symbol);
        Elf64_Sym symbol;

        if ((found | 1) == (hash | 1) && read_if_defined(target, exports, index, name, &symbol)) {
            uintptr_t start = exports->bias + symbol.st_value;

            return (struct address_range){start, start + symbol.st_size};
        }
        if (found & 1)
            break;
    }
    return none;
}
