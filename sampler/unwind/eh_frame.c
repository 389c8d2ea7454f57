#include "sampler/unwind/eh_frame.h"

#include <dwarf.h>

#include "sampler/arch/machine.h"

#define FORMAT_BITS 0x0f
#define BASE_BITS 0x70

struct index_row {
    int32_t start;
    int32_t entry;
} __attribute__((packed, may_alias));

static uint64_t read_format(struct reader *reader, uint8_t format)
{
    switch (format) {
    case DW_EH_PE_uleb128:
        return read_uleb(reader);
    case DW_EH_PE_sleb128:
        return read_sleb(reader);
    case DW_EH_PE_udata2:
        return read_unsigned(reader, 2);
    case DW_EH_PE_sdata2:
        return read_signed(reader, 2);
    case DW_EH_PE_udata4:
        return read_unsigned(reader, 4);
    case DW_EH_PE_sdata4:
        return read_signed(reader, 4);
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return read_unsigned(reader, 8);
    default:
        reader->failed = true;
        return 0;
    }
}

uintptr_t eh_frame_read_pointer(struct reader *reader, uint8_t encoding)
{
    uintptr_t place = (uintptr_t)reader->at;
    uintptr_t value = read_format(reader, encoding & FORMAT_BITS);

    if ((encoding & BASE_BITS) == DW_EH_PE_pcrel)
        return place + value;
    if ((encoding & BASE_BITS) != DW_EH_PE_absptr)
        reader->failed = true;
    return value;
}

/* Leaves the reader at the table. Every linker writes the one kind of table that is accepted. */
static uintptr_t read_index_header(struct reader *index, uint64_t *rows)
{
    uint64_t version = read_unsigned(index, 1);
    uint8_t start_encoding = (uint8_t)read_unsigned(index, 1);
    uint8_t count_encoding = (uint8_t)read_unsigned(index, 1);
    uint64_t table_encoding = read_unsigned(index, 1);
    uintptr_t start = eh_frame_read_pointer(index, start_encoding);

    *rows = read_format(index, count_encoding & FORMAT_BITS);
    if (index->failed || version != 1 || table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4)
        || *rows > (size_t)(index->end - index->at) / sizeof(struct index_row))
        return 0;
    return start;
}

uintptr_t eh_frame_start(struct reader index)
{
    uint64_t rows;

    return read_index_header(&index, &rows);
}

/* Of the first `size` bytes that are left in the reader. */
static bool may_read(const struct eh_frame *eh_frame, struct reader part, size_t size)
{
    size_t left = (size_t)(part.end - part.at);

    return !eh_frame->is_resident || eh_frame->is_resident(part.at, size < left ? size : left);
}

/* Returns the address of the last entry that starts at or before `pc`, or 0. */
static uintptr_t search_index(const struct eh_frame *eh_frame, uintptr_t pc)
{
    struct reader index = eh_frame->index;
    uintptr_t base = (uintptr_t)index.at;
    const struct index_row *table;
    uint64_t low = 0;
    uint64_t high;

    if (!may_read(eh_frame, index, EH_FRAME_HEADER_BYTES_MAX) || !read_index_header(&index, &high))
        return 0;
    table = (const struct index_row *)index.at;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;

        if (eh_frame->is_resident && !eh_frame->is_resident(&table[middle], sizeof *table))
            return 0;
        if (table[middle].start <= (intptr_t)(pc - base))
            low = middle + 1;
        else
            high = middle;
    }
    return low == 0 ? 0 : base + (uintptr_t)(intptr_t)table[low - 1].entry;
}

/* Returns what follows the entry's length. */
static struct reader open_entry(const struct eh_frame *eh_frame, uintptr_t address)
{
    struct reader entries = eh_frame->entries;
    struct reader none = {entries.at, entries.at, true};
    struct reader entry;

    if (!reader_skip(&entries, address - (uintptr_t)entries.at) || !may_read(eh_frame, entries, 4))
        return none;
    entry = reader_split(&entries, read_unsigned(&entries, 4));
    return may_read(eh_frame, entry, SIZE_MAX) ? entry : none;
}

static bool read_augmentation(struct reader *cie, const uint8_t *letters, struct fde *fde)
{
    struct reader data;

    fde->has_augmentation = letters[0] == 'z';
    if (!fde->has_augmentation)
        return letters[0] == '\0';
    data = reader_split(cie, read_uleb(cie));
    for (letters++; *letters; letters++) {
        if (*letters == 'R')
            fde->pointer_encoding = (uint8_t)read_unsigned(&data, 1);
        else if (*letters == 'P')
            read_format(&data, read_unsigned(&data, 1) & FORMAT_BITS);
        else if (*letters == 'L')
            reader_skip(&data, 1);
        else if (*letters == 'S')
            fde->signal_frame = true;
        else if (*letters != 'B' && *letters != 'G') /* Arm's second key, and its tagged stack */
            return false;
    }
    return !data.failed;
}

static bool read_cie(struct reader cie, struct fde *fde)
{
    uint64_t id = read_unsigned(&cie, 4);
    uint64_t version = read_unsigned(&cie, 1);
    const uint8_t *letters = cie.at;
    uint64_t return_column;

    while (read_unsigned(&cie, 1) != 0)
        continue;
    fde->code_factor = read_uleb(&cie);
    fde->data_factor = read_sleb(&cie);
    return_column = version == 1 ? read_unsigned(&cie, 1) : read_uleb(&cie);
    fde->pointer_encoding = DW_EH_PE_absptr;
    fde->signal_frame = false;
    if (cie.failed || id != 0 || (version != 1 && version != 3) || return_column != REGISTER_RETURN
        || !read_augmentation(&cie, letters, fde))
        return false;
    fde->common_program = cie;
    return true;
}

bool eh_frame_read_entry(const struct eh_frame *eh_frame, uintptr_t address, struct fde *fde)
{
    struct reader entry = open_entry(eh_frame, address);
    uintptr_t place = (uintptr_t)entry.at;
    uint64_t cie_distance = read_unsigned(&entry, 4);

    if (cie_distance == 0 || !read_cie(open_entry(eh_frame, place - cie_distance), fde))
        return false;
    fde->start = eh_frame_read_pointer(&entry, fde->pointer_encoding);
    fde->end = fde->start + read_format(&entry, fde->pointer_encoding & FORMAT_BITS);
    if (fde->has_augmentation)
        reader_skip(&entry, read_uleb(&entry));
    fde->program = entry;
    return !entry.failed;
}

bool eh_frame_find(const struct eh_frame *eh_frame, uintptr_t pc, struct fde *fde)
{
    return eh_frame_read_entry(eh_frame, search_index(eh_frame, pc), fde) && pc >= fde->start
           && pc < fde->end;
}
