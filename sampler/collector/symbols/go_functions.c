#include "sampler/collector/symbols/go_functions.h"

#include "sampler/collector/symbols/sections.h"

#define MAGIC_OF_1_18 0xfffffff0
#define MAGIC_OF_1_20 0xfffffff1

struct go_header {
    uint32_t magic;
    uint8_t sizes[4];
    uint64_t function_count;
    uint64_t file_count;
    uint64_t code_start; /* 0 if the loader fills it in */
    uint64_t names_offset;
    uint64_t other_offsets[3];
    uint64_t rows_offset;
} __attribute__((packed));

/* One more row marks the end of the last function. */
struct go_row {
    uint32_t start;         /* from code_start */
    uint32_t record_offset; /* from the first row */
} __attribute__((packed));

struct go_record {
    uint32_t start;
    uint32_t name_offset;
} __attribute__((packed));

struct lazy_part *go_functions_locate(Elf *elf, struct lazy_file *file)
{
    GElf_Shdr section;

    if (!section_named(elf, ".gopclntab", &section)
        && !section_named(elf, ".data.rel.ro.gopclntab", &section))
        return NULL;
    return lazy_file_part(file, section.sh_offset, section.sh_size);
}

static const struct go_row *find_row(struct lazy_part *table, const struct go_header *header,
                                     uint64_t offset)
{
    uint64_t low = 0;
    uint64_t high = header->function_count;

    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        const struct go_row *row =
            lazy_part_bytes(table, header->rows_offset + middle * sizeof *row, 2 * sizeof *row);

        if (!row || (offset >= row[0].start && offset < row[1].start))
            return row;
        if (offset < row->start)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

const char *go_functions_find(struct lazy_part *table, uint64_t address, uint64_t *start)
{
    const struct go_header *header = lazy_part_bytes(table, 0, sizeof *header);
    const struct go_record *record;
    const struct go_row *row;

    if (!header || (header->magic != MAGIC_OF_1_18 && header->magic != MAGIC_OF_1_20)
        || !header->code_start)
        return NULL;
    row = find_row(table, header, address - header->code_start);
    if (!row)
        return NULL;
    record = lazy_part_bytes(table, header->rows_offset + row->record_offset, sizeof *record);
    *start = header->code_start + row->start;
    return record ? lazy_part_text(table, header->names_offset + record->name_offset) : NULL;
}
