#include "sampler/collector/jit/hotspot.h"

#include <string.h>

#include "common/base/bounds.h"
#include "common/base/hash.h"
#include "common/base/text.h"

#define HEAPS_MAX 8
#define FLAGS_MAX 5000
#define HOPS_MAX 4096
#define FREE_SEGMENT 0xff
#define SEGMENT_SHIFT_MAX 16
#define SYMBOL_BYTES_MAX (LIMIT_TEXT_BYTES / 2)

/* An unsigned number of `size` bytes, or 0 if it cannot be read. */
static uint64_t read_at(const struct hotspot *jvm, uint64_t address, size_t size)
{
    uint64_t value = 0;

    return remote_read(jvm->remote, address, &value, size) ? value : 0;
}

static uint64_t read_field(const struct hotspot *jvm, uint64_t object, enum hotspot_item field,
                           size_t size)
{
    return object ? read_at(jvm, object + jvm->layout[field], size) : 0;
}

static uint64_t follow(const struct hotspot *jvm, uint64_t object, enum hotspot_item field)
{
    return read_field(jvm, object, field, sizeof(uint64_t));
}

static uint64_t read_variable(const struct hotspot *jvm, enum hotspot_item variable)
{
    return read_at(jvm, jvm->layout[variable], sizeof(uint64_t));
}

/* Returns how many there are. */
static size_t list_heaps(const struct hotspot *jvm, uint64_t heaps[HEAPS_MAX])
{
    uint64_t array;
    size_t count;

    if (jvm->layout[HOTSPOT_ONLY_HEAP]) {
        heaps[0] = read_variable(jvm, HOTSPOT_ONLY_HEAP);
        return heaps[0] != 0;
    }
    array = read_variable(jvm, HOTSPOT_HEAPS);
    count = lesser(read_field(jvm, array, HOTSPOT_ARRAY_LENGTH, sizeof(int32_t)), HEAPS_MAX);
    return remote_read(jvm->remote, follow(jvm, array, HOTSPOT_ARRAY_DATA), heaps,
                       count * sizeof *heaps)
               ? count
               : 0;
}

/* From its start to `end`, which is HOTSPOT_SPACE_HIGH for the part that is in use. */
static struct address_range memory_of(const struct hotspot *jvm, uint64_t heap,
                                      enum hotspot_item end)
{
    uint64_t space = heap + jvm->layout[HOTSPOT_HEAP_MEMORY];

    return (struct address_range){follow(jvm, space, HOTSPOT_SPACE_LOW), follow(jvm, space, end)};
}

static bool is_flag_set(const struct hotspot *jvm, const char *wanted)
{
    uint64_t count = lesser(read_variable(jvm, HOTSPOT_FLAG_COUNT), FLAGS_MAX);
    uint64_t flag = read_variable(jvm, HOTSPOT_FLAGS);
    char name[64];

    for (uint64_t i = 0; i < count; i++, flag += jvm->layout[HOTSPOT_FLAG_BYTES]) {
        if (hotspot_read_text(jvm->remote, follow(jvm, flag, HOTSPOT_FLAG_NAME), name, sizeof name)
            && strcmp(name, wanted) == 0)
            return read_at(jvm, follow(jvm, flag, HOTSPOT_FLAG_VALUE), sizeof(bool));
    }
    return false;
}

/* Without its flag the compilers use the register for data, and a chain of frame pointers that
 * looks whole leaves callers out. */
bool hotspot_give_hints(const struct hotspot *jvm, struct jit_hints *hints)
{
    uint64_t queue = read_variable(jvm, HOTSPOT_INTERPRETER);
    uint64_t start = follow(jvm, queue, HOTSPOT_QUEUE_BUFFER);
    uint64_t size = read_field(jvm, queue, HOTSPOT_QUEUE_BYTES, sizeof(int32_t));
    struct address_range all = {UINT64_MAX, 0};
    uint64_t heaps[HEAPS_MAX];
    size_t count = list_heaps(jvm, heaps);

    if (!start || !size || count == 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        struct address_range memory = memory_of(jvm, heaps[i], HOTSPOT_SPACE_LIMIT);

        if (!memory.start)
            return false;
        all = (struct address_range){lesser(all.start, memory.start), greater(all.end, memory.end)};
    }
    jit_hints_set_range(&hints->generated, all);
    jit_hints_set_range(&hints->interpreter, (struct address_range){start, start + size});
    hints->keeps_frame_pointers = is_flag_set(jvm, "PreserveFramePointer");
    return true;
}

/* A heap has a byte for each of its segments, which says how far back to go towards the block's
 * first. Returns 0 for a block that is free. */
static uint64_t find_block(const struct hotspot *jvm, uint64_t heap, uint64_t start,
                           uint64_t address)
{
    uint64_t map = follow(jvm, heap + jvm->layout[HOTSPOT_HEAP_SEGMENT_MAP], HOTSPOT_SPACE_LOW);
    uint64_t shift = read_field(jvm, heap, HOTSPOT_HEAP_SEGMENT_SHIFT, sizeof(int32_t));
    uint64_t segment;
    uint8_t back;

    if (shift == 0 || shift > SEGMENT_SHIFT_MAX)
        return 0;
    segment = (address - start) >> shift;
    for (int i = 0; i < HOPS_MAX; i++, segment -= back) {
        uint64_t block = start + (segment << shift);

        if (!remote_read(jvm->remote, map + segment, &back, 1) || back == FREE_SEGMENT
            || back > segment)
            return 0;
        if (back == 0)
            return read_field(jvm, block, HOTSPOT_BLOCK_USED, sizeof(bool)) ? block : 0;
    }
    return 0;
}

static bool read_blob(const struct hotspot *jvm, uint64_t start, struct hotspot_blob *blob)
{
    uint64_t kind = follow(jvm, start, HOTSPOT_BLOB_NAME);
    uint64_t compile_id = 0;

    blob->range.start = start;
    blob->range.end = start + read_field(jvm, start, HOTSPOT_BLOB_SIZE, sizeof(int32_t));
    blob->method = 0;
    if (!hotspot_read_text(jvm->remote, kind, blob->kind, sizeof blob->kind) || !blob->kind[0])
        return false;
    if (text_is_one_of(blob->kind, "nmethod|native nmethod")) {
        blob->method = follow(jvm, start, HOTSPOT_BLOB_METHOD);
        compile_id = read_field(jvm, start, HOTSPOT_BLOB_COMPILE_ID, sizeof(int32_t));
        if (!blob->method)
            return false;
    }
    blob->mark = hash_number(hash_number(kind ^ start, blob->method), compile_id) | 1;
    return true;
}

bool hotspot_find_blob(const struct hotspot *jvm, uint64_t address, struct hotspot_blob *blob)
{
    uint64_t heaps[HEAPS_MAX];
    size_t count = list_heaps(jvm, heaps);

    for (size_t i = 0; i < count; i++) {
        struct address_range memory = memory_of(jvm, heaps[i], HOTSPOT_SPACE_HIGH);
        uint64_t block = address_range_holds(memory, address)
                             ? find_block(jvm, heaps[i], memory.start, address)
                             : 0;

        if (block)
            return read_blob(jvm, block + jvm->layout[HOTSPOT_BLOCK_BYTES], blob)
                   && address_range_holds(blob->range, address);
    }
    return false;
}

/* Memory that is no symbol is unlikely to hold a length and then that much text. */
static bool read_symbol(const struct hotspot *jvm, uint64_t symbol, char text[SYMBOL_BYTES_MAX])
{
    size_t length = read_field(jvm, symbol, HOTSPOT_SYMBOL_LENGTH, sizeof(uint16_t));

    if (length == 0 || length >= SYMBOL_BYTES_MAX
        || !remote_read(jvm->remote, symbol + jvm->layout[HOTSPOT_SYMBOL_BODY], text, length))
        return false;
    text[length] = '\0';
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)text[i] < ' ')
            return false;
    }
    return true;
}

bool hotspot_name_method(const struct hotspot *jvm, uint64_t method, struct code_name *name)
{
    uint64_t constant_part = follow(jvm, method, HOTSPOT_METHOD_CONSTANT_PART);
    uint64_t pool = follow(jvm, constant_part, HOTSPOT_METHOD_POOL);
    uint64_t index = read_field(jvm, constant_part, HOTSPOT_METHOD_NAME_INDEX, sizeof(uint16_t));
    uint64_t slot = pool + jvm->layout[HOTSPOT_POOL_BYTES] + index * sizeof(uint64_t);
    char class_name[SYMBOL_BYTES_MAX];
    char method_name[SYMBOL_BYTES_MAX];

    if (!pool || index == 0 || !read_symbol(jvm, read_at(jvm, slot, sizeof slot), method_name)
        || !read_symbol(jvm, follow(jvm, follow(jvm, pool, HOTSPOT_POOL_CLASS), HOTSPOT_CLASS_NAME),
                        class_name))
        return false;
    code_name_of_java_method(name, class_name, method_name);
    return true;
}

bool hotspot_name_blob(const struct hotspot *jvm, const struct hotspot_blob *blob,
                       struct code_name *name)
{
    if (blob->method)
        return hotspot_name_method(jvm, blob->method, name);
    code_name_of_java_stub(name, blob->kind);
    return true;
}
