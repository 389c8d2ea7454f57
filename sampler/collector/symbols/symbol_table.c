#include "sampler/collector/symbols/symbol_table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/buffer.h"
#include "sampler/collector/symbols/names.h"
#include "sampler/collector/symbols/sections.h"

#define HUGE_PAGE_BYTES (2 * MIB)
#define SYMBOLS_AT_ONCE 2048
#define SYMBOLS_PER_BUCKET 8
#define SYMBOLS_MAX (16 * 1000 * 1000)

/* A linker that folds equal functions gives one address thousands of names. */
#define ALIASES_MAX 32

struct symbol_entry {
    uint32_t start; /* from the start of the code */
    uint32_t size;
    uint32_t name; /* an offset among the names */
    uint32_t next; /* in its bucket; entries are numbered from 1 */
};

struct symbol_table {
    struct code_range code;
    unsigned bucket_shift;
    uint32_t *buckets;
    struct symbol_entry *entries;
    uint32_t count;

    /* The names are in one of these. */
    struct lazy_part *names_in_file;
    struct buffer copied_names;
};

/* One huge page costs less than the faults of its small ones. */
static void *allocate_entries(size_t count)
{
    size_t size = count * sizeof(struct symbol_entry);
    void *entries = NULL;

    if (size < HUGE_PAGE_BYTES)
        return malloc(size);
    if (posix_memalign(&entries, HUGE_PAGE_BYTES, size) == 0)
        madvise(entries, size, MADV_HUGEPAGE);
    return entries;
}

static struct symbol_table *create_table(struct code_range code, size_t symbols)
{
    struct symbol_table *table = calloc(1, sizeof *table);
    uint64_t span = lesser(code.end - code.start, UINT32_MAX);

    if (!table)
        return NULL;
    table->code = (struct code_range){code.start, code.start + span};
    while (span >> table->bucket_shift > symbols / SYMBOLS_PER_BUCKET)
        table->bucket_shift++;
    table->buckets = calloc((span >> table->bucket_shift) + 1, sizeof *table->buckets);
    table->entries = allocate_entries(symbols + 1);
    if (table->buckets && table->entries)
        return table;
    symbol_table_destroy(table);
    return NULL;
}

void symbol_table_destroy(struct symbol_table *table)
{
    if (!table)
        return;
    free(table->buckets);
    free(table->entries);
    buffer_release(&table->copied_names);
    free(table);
}

static bool is_function(const struct symbol_table *table, const GElf_Sym *symbol, uint64_t address)
{
    return GELF_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF
           && symbol->st_name != 0 && address >= table->code.start && address < table->code.end;
}

static void add_entry(struct symbol_table *table, uint64_t address, uint64_t size, size_t name)
{
    uint64_t start = address - table->code.start;
    uint32_t *bucket = &table->buckets[start >> table->bucket_shift];

    table->entries[++table->count] =
        (struct symbol_entry){(uint32_t)start, (uint32_t)size, (uint32_t)name, *bucket};
    *bucket = table->count;
}

static void read_own_section(struct symbol_table *table, int fd, uint64_t offset, size_t count)
{
    Elf64_Sym batch[SYMBOLS_AT_ONCE];

    for (size_t done = 0; done < count; done += SYMBOLS_AT_ONCE) {
        size_t size = lesser(count - done, SYMBOLS_AT_ONCE) * sizeof *batch;

        if (pread(fd, batch, size, (off_t)(offset + done * sizeof *batch)) != (ssize_t)size)
            return;
        for (const Elf64_Sym *symbol = batch; symbol < batch + size / sizeof *batch; symbol++) {
            if (is_function(table, symbol, symbol->st_value))
                add_entry(table, symbol->st_value, symbol->st_size, symbol->st_name);
        }
    }
}

static void read_through_libdw(struct symbol_table *table, Dwfl_Module *module, int count)
{
    for (int i = 0; i < count && table->copied_names.size < INT32_MAX; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        size_t offset = table->copied_names.size;

        if (name && is_function(table, &symbol, address)
            && buffer_append(&table->copied_names, name, strlen(name) + 1) == 0)
            add_entry(table, address, symbol.st_size, offset);
    }
}

/* Whether libdw's table is simply a section of the file itself. */
static bool find_own_section(Dwfl_Module *module, Elf *elf, int count, GElf_Shdr *section)
{
    Elf *holder = NULL;
    GElf_Addr address;
    GElf_Sym symbol;

    if (gelf_getclass(elf) != ELFCLASS64
        || (!section_of_type(elf, NULL, SHT_SYMTAB, section)
            && !section_of_type(elf, NULL, SHT_DYNSYM, section)))
        return false;
    dwfl_module_getsym_info(module, 0, &symbol, &address, NULL, &holder, NULL);
    return holder == elf && section->sh_size == (size_t)count * sizeof(Elf64_Sym)
           && !(section->sh_flags & SHF_COMPRESSED);
}

struct symbol_table *symbol_table_read(Dwfl_Module *module, struct lazy_file *file)
{
    int count = dwfl_module_getsymtab(module);
    GElf_Addr bias;
    Elf *elf = dwfl_module_getelf(module, &bias);
    struct code_range code = segments_code_range(elf);
    struct symbol_table *table;
    GElf_Shdr section = {0};

    if (count <= 0 || count > SYMBOLS_MAX || code.start >= code.end)
        return NULL;
    table = create_table(code, (size_t)count);
    if (table && find_own_section(module, elf, count, &section))
        table->names_in_file = section_strings(elf, file, &section);
    if (table && table->names_in_file)
        read_own_section(table, lazy_file_fd(file), section.sh_offset, (size_t)count);
    else if (table)
        read_through_libdw(table, module, count);
    return table;
}

static const char *name_of(const struct symbol_table *table, const struct symbol_entry *entry)
{
    if (table->names_in_file)
        return lazy_part_text(table->names_in_file, entry->name);
    return table->copied_names.data + entry->name;
}

/* The first entry in the bucket with the greatest start up to `offset`, or 0. */
static uint32_t latest_in_bucket(const struct symbol_table *table, size_t bucket, uint64_t offset)
{
    const struct symbol_entry *entries = table->entries;
    uint32_t latest = 0;

    for (uint32_t number = table->buckets[bucket]; number; number = entries[number].next) {
        if (entries[number].start <= offset
            && (!latest || entries[number].start > entries[latest].start))
            latest = number;
    }
    return latest;
}

static bool is_better(struct table_symbol alias, struct table_symbol best)
{
    if (!best.name)
        return true;
    if ((alias.size == 0) != (best.size == 0))
        return best.size == 0;
    return name_compare_aliases(alias.name, best.name) < 0;
}

static struct table_symbol best_alias(const struct symbol_table *table, uint32_t first)
{
    uint32_t start = table->entries[first].start;
    struct table_symbol best = {0};
    unsigned aliases = 0;

    for (uint32_t number = first; number && aliases < ALIASES_MAX;
         number = table->entries[number].next) {
        const struct symbol_entry *entry = &table->entries[number];
        struct table_symbol alias = {table->code.start + start, entry->size, NULL};

        if (entry->start != start)
            continue;
        aliases++;
        alias.name = name_of(table, entry);
        if (alias.name && alias.name[0] && is_better(alias, best))
            best = alias;
    }
    return best;
}

struct table_symbol symbol_table_before(const struct symbol_table *table, uint64_t address)
{
    uint32_t latest = 0;
    uint64_t offset;

    if (!table || address < table->code.start || address >= table->code.end)
        return (struct table_symbol){0};
    offset = address - table->code.start;
    for (size_t bucket = (offset >> table->bucket_shift) + 1; !latest && bucket-- > 0;)
        latest = latest_in_bucket(table, bucket, offset);
    return latest ? best_alias(table, latest) : (struct table_symbol){0};
}

const char *symbol_table_names(const struct symbol_table *table, size_t size_max, size_t *size)
{
    if (!table)
        return NULL;
    *size = lazy_part_size(table->names_in_file) + table->copied_names.size;
    if (*size > size_max)
        return NULL;
    if (table->names_in_file)
        return lazy_part_bytes(table->names_in_file, 0, *size);
    return table->copied_names.data;
}

void symbol_table_select(const struct symbol_table *table,
                         bool (*matches)(const char *name, const char *wanted), const char *wanted,
                         symbol_names *names)
{
    size_t size;

    /* One reading is cheaper than one for each page. */
    if (!symbol_table_names(table, SIZE_MAX, &size))
        return;
    for (uint32_t number = 1; number <= table->count; number++) {
        const char *name = name_of(table, &table->entries[number]);

        if (name && matches(name, wanted))
            vector_push(names, name);
    }
}
