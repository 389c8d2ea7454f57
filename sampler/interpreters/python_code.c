#include "sampler/interpreters/python_code.h"

#include <string.h>

#include "common/base/bounds.h"
#include "common/base/python_path.h"
#include "sampler/interpreters/python_lines.h"

#define WORD sizeof(uintptr_t)
#define REFERENCE_TAGS 3UL
#define FIRST_ENTRY_OWNER 3
#define FIRST_WITH_QUALIFIED_NAMES 11
#define UTF8_BYTES_MAX 4

/* These follow an object's header. */
#define TYPE_NAME WORD
#define BYTES_DATA (2 * WORD)
#define STRING_STATE (2 * WORD)

/* The start of a struct of Python's, as far as any offset of a layout reaches. */
struct copied {
    uint8_t bytes[UINT8_MAX + 1];
};

static uintptr_t word_at(const struct copied *copied, size_t offset)
{
    uintptr_t word;

    memcpy(&word, copied->bytes + offset, sizeof word);
    return word;
}

static uint32_t number_at(const struct copied *copied, size_t offset)
{
    uint32_t number;

    memcpy(&number, copied->bytes + offset, sizeof number);
    return number;
}

static bool copy_in(const struct python_reader *reader, uintptr_t address, size_t size,
                    struct copied *copied)
{
    return address % WORD == 0 && reader->target->read(reader->target, address, copied, size);
}

bool python_read_frame(struct python_reader *reader, uintptr_t address, struct python_frame *frame)
{
    const struct python_layout *layout = reader->layout;
    size_t size = greater(layout->frame.instruction + WORD, layout->frame.owner + 1UL);
    struct copied copied;

    if (!copy_in(reader, address, size, &copied))
        return false;
    *frame = (struct python_frame){
        .code = word_at(&copied, layout->frame.code) & ~REFERENCE_TAGS,
        .previous = word_at(&copied, layout->frame.previous),
        .instruction = word_at(&copied, layout->frame.instruction),
        .copy = layout->frame.copy ? number_at(&copied, layout->frame.copy) : 0,
        .is_entry = layout->frame.owner && copied.bytes[layout->frame.owner] >= FIRST_ENTRY_OWNER,
    };
    return true;
}

/* By its name, since a program that embeds Python may have its own copy of an exported type. */
static bool has_type(const struct python_reader *reader, const struct copied *object,
                     const char *name, uintptr_t *verified)
{
    struct target *target = reader->target;
    uintptr_t type = word_at(object, reader->layout->object_bytes - WORD);

    if (type == *verified)
        return type != 0;
    if (!target_has_text(
            target, target_word(target, type + reader->layout->object_bytes + TYPE_NAME), name))
        return false;
    *verified = type;
    return true;
}

static char *put_utf8(char *to, uint32_t character)
{
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    unsigned more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

    *to++ = (char)(leads[more] | character >> 6 * more);
    while (more-- > 0)
        *to++ = (char)(0x80 | (character >> 6 * more & 0x3f));
    return to;
}

static bool read_wide_text(struct target *target, uintptr_t address, size_t length, size_t width,
                           char text[SOURCE_TEXT_BYTES])
{
    char *end = text;

    if (width != 1 && width != 2 && width != 4)
        return false;
    for (size_t i = 0; i < length && end + UTF8_BYTES_MAX < text + SOURCE_TEXT_BYTES; i++) {
        uint32_t character = 0;

        if (!target->read(target, address + i * width, &character, width))
            return false;
        end = put_utf8(end, character);
    }
    *end = '\0';
    return true;
}

/* As UTF-8, and cut if it is too long. */
static bool read_string(struct python_reader *reader, uintptr_t address,
                        char text[SOURCE_TEXT_BYTES])
{
    const struct python_layout *layout = reader->layout;
    struct copied string;
    size_t length;
    uint32_t state;

    if (!copy_in(reader, address, layout->ascii_text, &string)
        || !has_type(reader, &string, "str", &reader->string_type))
        return false;
    length = lesser(word_at(&string, layout->object_bytes), SOURCE_TEXT_BYTES - 1);
    state = number_at(&string, layout->object_bytes + STRING_STATE) >> layout->kind_shift;
    /* Three bits of the characters' width, one for compact, and one for ASCII. */
    if (!(state & 8))
        return false;
    if (!(state & 16))
        return read_wide_text(reader->target, address + layout->wide_text, length, state & 7, text);
    text[length] = '\0';
    return reader->target->read(reader->target, address + layout->ascii_text, text, length);
}

static bool read_file_name(struct python_reader *reader, uintptr_t address)
{
    if (address != reader->file_string)
        reader->file_string = read_string(reader, address, reader->file) ? address : 0;
    return reader->file_string != 0;
}

/* In bytes. It is below 0 in a frame that has yet to begin. */
static int64_t instruction_offset(const struct python_reader *reader,
                                  const struct python_frame *frame)
{
    const struct python_layout *layout = reader->layout;
    uintptr_t bytecode = frame->code + layout->code.bytecode;

    if (!layout->code.bytecode)
        return (int64_t)(int32_t)frame->instruction * (layout->minor == 10 ? 2 : 1);
    if (frame->copy > 0) {
        uintptr_t copies = target_word(reader->target, frame->code + layout->code.copies);

        bytecode = target_word(reader->target, copies + WORD + frame->copy * WORD);
    }
    return (int64_t)(frame->instruction - bytecode);
}

static bool is_within_code(const struct python_reader *reader, const struct copied *code,
                           int64_t offset)
{
    uint32_t instructions = number_at(code, reader->layout->object_bytes);

    return !reader->layout->code.bytecode || (offset >= -2 && offset <= 2 * (int64_t)instructions);
}

static uint32_t find_line(const struct python_reader *reader, const struct copied *code,
                          uint32_t first_line, int64_t offset)
{
    const struct python_layout *layout = reader->layout;
    uintptr_t size_at = word_at(code, layout->code.line_table) + layout->object_bytes;
    struct address_range table = {.start = size_at + BYTES_DATA};

    if (offset < 0)
        return first_line;
    table.end = table.start + target_word(reader->target, size_at);
    return python_line_at(reader->target, layout->minor, table, first_line, (uint32_t)offset);
}

/* Whether the frame is to have its line. */
static bool claim_line(struct python_reader *reader, const char *file)
{
    const char *within;
    enum python_place place = reader->has_line ? PYTHON_PACKAGE : python_place_of(file, &within);

    reader->has_line |= place == PYTHON_OWN;
    return place == PYTHON_OWN || place == PYTHON_GENERATED;
}

/* From 3.13, a class's __init__ may be called through a frame of made-up code. */
static bool is_made_up(const char *file, uint32_t first_line)
{
    return first_line == 0 && strcmp(file, "__init__") == 0;
}

static bool name_afresh(struct python_reader *reader, const struct python_frame *frame,
                        uint64_t *named, bool *with_line)
{
    const struct python_layout *layout = reader->layout;
    char name[SOURCE_TEXT_BYTES];
    const char *file = reader->file;
    struct source_function function = {LANGUAGE_PYTHON, name, file, 0};
    struct copied code;
    uint32_t first_line;
    int64_t offset;

    if (!copy_in(reader, frame->code, layout->code.line_table + WORD, &code)
        || !has_type(reader, &code, "code", &reader->code_type)
        || !read_string(reader, word_at(&code, layout->code.name), name)
        || !read_file_name(reader, word_at(&code, layout->code.file)))
        return false;
    first_line = number_at(&code, layout->code.first_line);
    function.first_line = layout->minor < FIRST_WITH_QUALIFIED_NAMES ? first_line : 0;
    *named = 0;
    if (is_made_up(file, first_line))
        return true;
    offset = instruction_offset(reader, frame);
    if (!is_within_code(reader, &code, offset))
        return false;
    *with_line = claim_line(reader, file);
    *named = reader->target->frame(reader->target, &function,
                                   *with_line ? find_line(reader, &code, first_line, offset) : 0);
    return true;
}

bool python_name_frame(struct python_reader *reader, const struct python_frame *frame,
                       uint64_t *named)
{
    size_t place = frame->code / 16 % PYTHON_CODES_REMEMBERED;
    bool with_line = false;

    if (frame->code && reader->remembered[place].code == frame->code) {
        *named = reader->remembered[place].frame;
        return true;
    }
    if (!name_afresh(reader, frame, named, &with_line))
        return false;
    if (!with_line) {
        reader->remembered[place].code = frame->code;
        reader->remembered[place].frame = *named;
    }
    return true;
}
