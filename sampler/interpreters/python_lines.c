#include "sampler/interpreters/python_lines.h"

#include "common/base/bounds.h"

/* Beyond this, as in a huge generated function, a line is not worth the time. */
#define TABLE_BYTES_MAX (64 * KIB)

#define NO_LINE_IN_3_10 (-128)

/* From 3.11 an entry is a byte with its top bit set, which holds its form and its number of
 * instructions, and then some bytes without. */
enum entry_form {
    FORM_ONE_LINE = 10, /* and the next two: the line moves on by 0, 1 or 2 */
    FORM_NO_COLUMNS = 13,
    FORM_LONG = 14,
    FORM_NO_LINE = 15,
};

struct table_reader {
    struct target *target;
    struct address_range left;
    size_t at;
    size_t count;
    uint8_t bytes[256];
};

static bool next_byte(struct table_reader *table, uint8_t *byte)
{
    if (table->at == table->count) {
        size_t count = lesser(table->left.end - table->left.start, sizeof table->bytes);

        if (count == 0
            || !table->target->read(table->target, table->left.start, table->bytes, count))
            return false;
        table->left.start += count;
        table->count = count;
        table->at = 0;
    }
    *byte = table->bytes[table->at++];
    return true;
}

/* Pairs of steps, in bytes and in lines, to where the next line begins. */
static int64_t line_until_3_9(struct table_reader *table, int64_t line, uint32_t offset)
{
    uint32_t start = 0;
    uint8_t bytes;
    uint8_t lines;

    while (next_byte(table, &bytes) && next_byte(table, &lines)) {
        start += bytes;
        if (start > offset)
            return line;
        line += (int8_t)lines;
    }
    return table->left.start == table->left.end ? line : 0;
}

/* Pairs of a length in bytes and the step to those bytes' line. */
static int64_t line_in_3_10(struct table_reader *table, int64_t line, uint32_t offset)
{
    uint32_t end = 0;
    uint8_t bytes;
    uint8_t lines;

    while (next_byte(table, &bytes) && next_byte(table, &lines)) {
        bool has_line = (int8_t)lines != NO_LINE_IN_3_10;

        end += bytes;
        line += has_line ? (int8_t)lines : 0;
        if (offset < end)
            return has_line ? line : 0;
    }
    return 0;
}

/* Six bits a byte, lowest first, with the sign in the lowest bit. */
static int64_t read_signed(struct table_reader *table)
{
    uint64_t value = 0;
    uint8_t byte = 0x40;

    for (unsigned shift = 0; byte & 0x40 && shift < 36 && next_byte(table, &byte); shift += 6)
        value |= (uint64_t)(byte & 0x3f) << shift;
    return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

static int64_t line_from_3_11(struct table_reader *table, int64_t line, uint32_t offset)
{
    uint32_t end = 0;
    uint8_t byte;

    while (next_byte(table, &byte)) {
        unsigned form = byte >> 3 & 0xf;

        if (!(byte & 0x80))
            continue;
        if (form == FORM_NO_COLUMNS || form == FORM_LONG)
            line += read_signed(table);
        else if (form >= FORM_ONE_LINE && form < FORM_NO_COLUMNS)
            line += form - FORM_ONE_LINE;
        end += 2 * ((byte & 7U) + 1);
        if (offset < end)
            return form == FORM_NO_LINE ? 0 : line;
    }
    return 0;
}

uint32_t python_line_at(struct target *target, unsigned minor, struct address_range table,
                        uint32_t first_line, uint32_t offset)
{
    struct table_reader reader = {.target = target, .left = table};
    int64_t line;

    if (table.end - table.start > TABLE_BYTES_MAX)
        return 0;
    if (minor <= 9)
        line = line_until_3_9(&reader, first_line, offset);
    else if (minor == 10)
        line = line_in_3_10(&reader, first_line, offset);
    else
        line = line_from_3_11(&reader, first_line, offset);
    return line > 0 && line <= SOURCE_LINE_MAX ? (uint32_t)line : 0;
}
