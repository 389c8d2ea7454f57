#include "sampler/collector/jit/hotspot_layout.h"

#include <string.h>

#include "common/base/text.h"
#include "sampler/collector/symbols/variables.h"

#define ROWS_MAX 10000
#define NAME_BYTES 100

/* The names that a struct has had, and the field; none stands for the struct's size. */
static const char *const items[HOTSPOT_ITEMS][2] = {
    [HOTSPOT_ARRAY_LENGTH] = {"GrowableArrayBase|GenericGrowableArray", "_len"},
    [HOTSPOT_ARRAY_DATA] = {"GrowableArray<int>", "_data"},
    [HOTSPOT_HEAP_MEMORY] = {"CodeHeap", "_memory"},
    [HOTSPOT_HEAP_SEGMENT_MAP] = {"CodeHeap", "_segmap"},
    [HOTSPOT_HEAP_SEGMENT_SHIFT] = {"CodeHeap", "_log2_segment_size"},
    [HOTSPOT_SPACE_LOW] = {"VirtualSpace", "_low"},
    [HOTSPOT_SPACE_HIGH] = {"VirtualSpace", "_high"},
    [HOTSPOT_SPACE_LIMIT] = {"VirtualSpace", "_high_boundary"},
    [HOTSPOT_BLOCK_USED] = {"HeapBlock::Header", "_used"},
    [HOTSPOT_BLOCK_BYTES] = {"HeapBlock", ""},
    [HOTSPOT_BLOB_NAME] = {"CodeBlob", "_name"},
    [HOTSPOT_BLOB_SIZE] = {"CodeBlob", "_size"},
    [HOTSPOT_BLOB_METHOD] = {"nmethod|CompiledMethod", "_method"},
    [HOTSPOT_BLOB_COMPILE_ID] = {"nmethod", "_compile_id"},
    [HOTSPOT_METHOD_CONSTANT_PART] = {"Method", "_constMethod"},
    [HOTSPOT_METHOD_POOL] = {"ConstMethod", "_constants"},
    [HOTSPOT_METHOD_NAME_INDEX] = {"ConstMethod", "_name_index"},
    [HOTSPOT_POOL_CLASS] = {"ConstantPool", "_pool_holder"},
    [HOTSPOT_POOL_BYTES] = {"ConstantPool", ""},
    [HOTSPOT_CLASS_NAME] = {"Klass", "_name"},
    [HOTSPOT_SYMBOL_LENGTH] = {"Symbol", "_length"},
    [HOTSPOT_SYMBOL_BODY] = {"Symbol", "_body"},
    [HOTSPOT_INTERPRETER] = {"AbstractInterpreter", "_code"},
    [HOTSPOT_QUEUE_BUFFER] = {"StubQueue", "_stub_buffer"},
    [HOTSPOT_QUEUE_BYTES] = {"StubQueue", "_buffer_limit"},
    [HOTSPOT_FLAGS] = {"JVMFlag|Flag", "flags"},
    [HOTSPOT_FLAG_COUNT] = {"JVMFlag|Flag", "numFlags"},
    [HOTSPOT_FLAG_NAME] = {"JVMFlag|Flag", "_name"},
    [HOTSPOT_FLAG_VALUE] = {"JVMFlag|Flag", "_addr"},
    [HOTSPOT_FLAG_BYTES] = {"JVMFlag|Flag", ""},
    [HOTSPOT_HEAPS] = {"CodeCache", "_heaps"},
    [HOTSPOT_ONLY_HEAP] = {"CodeCache", "_heap"},
};

/* The exported variables that say where the two tables are, and how their rows are laid out. */
enum export {
    FIELDS,
    FIELDS_STRIDE,
    FIELD_TYPE,
    FIELD_NAME,
    FIELD_IS_STATIC,
    FIELD_OFFSET,
    FIELD_ADDRESS,
    TYPES,
    TYPES_STRIDE,
    TYPE_NAME,
    TYPE_SIZE,
    EXPORTS
};

static const char *const export_names[EXPORTS] = {
    [FIELDS] = "gHotSpotVMStructs",
    [FIELDS_STRIDE] = "gHotSpotVMStructEntryArrayStride",
    [FIELD_TYPE] = "gHotSpotVMStructEntryTypeNameOffset",
    [FIELD_NAME] = "gHotSpotVMStructEntryFieldNameOffset",
    [FIELD_IS_STATIC] = "gHotSpotVMStructEntryIsStaticOffset",
    [FIELD_OFFSET] = "gHotSpotVMStructEntryOffsetOffset",
    [FIELD_ADDRESS] = "gHotSpotVMStructEntryAddressOffset",
    [TYPES] = "gHotSpotVMTypes",
    [TYPES_STRIDE] = "gHotSpotVMTypeEntryArrayStride",
    [TYPE_NAME] = "gHotSpotVMTypeEntryTypeNameOffset",
    [TYPE_SIZE] = "gHotSpotVMTypeEntrySizeOffset",
};

struct survey {
    struct remote *remote;
    uint64_t exports[EXPORTS];
    uint64_t *layout;
    uint64_t found; /* a bit for each item */
};

bool hotspot_read_text(struct remote *remote, uint64_t address, char *text, size_t size)
{
    for (size_t i = 0; i < size && remote_read(remote, address + i, &text[i], 1); i++) {
        if (!text[i])
            return true;
    }
    return false;
}

/* 0 if it cannot be read. */
static uint64_t read_column(const struct survey *survey, uint64_t row, enum export column,
                            size_t size)
{
    uint64_t value = 0;

    return remote_read(survey->remote, row + survey->exports[column], &value, size) ? value : 0;
}

static bool read_name(const struct survey *survey, uint64_t row, enum export column,
                      char name[NAME_BYTES])
{
    return hotspot_read_text(survey->remote, read_column(survey, row, column, sizeof(void *)), name,
                             NAME_BYTES);
}

static void take(struct survey *survey, const char *type, const char *field, uint64_t value)
{
    for (int i = 0; i < HOTSPOT_ITEMS; i++) {
        if (strcmp(items[i][1], field) == 0 && text_is_one_of(type, items[i][0])) {
            survey->layout[i] = value;
            survey->found |= 1ULL << i;
        }
    }
}

static void read_fields(struct survey *survey)
{
    uint64_t row = survey->exports[FIELDS];
    char type[NAME_BYTES];
    char field[NAME_BYTES];

    for (int i = 0; i < ROWS_MAX && read_column(survey, row, FIELD_TYPE, sizeof(void *)); i++) {
        bool is_static = read_column(survey, row, FIELD_IS_STATIC, sizeof(int32_t));

        if (read_name(survey, row, FIELD_TYPE, type) && read_name(survey, row, FIELD_NAME, field))
            take(survey, type, field,
                 read_column(survey, row, is_static ? FIELD_ADDRESS : FIELD_OFFSET, sizeof row));
        row += survey->exports[FIELDS_STRIDE];
    }
}

static void read_types(struct survey *survey)
{
    uint64_t row = survey->exports[TYPES];
    char type[NAME_BYTES];

    for (int i = 0; i < ROWS_MAX && read_column(survey, row, TYPE_NAME, sizeof(void *)); i++) {
        if (read_name(survey, row, TYPE_NAME, type))
            take(survey, type, "", read_column(survey, row, TYPE_SIZE, sizeof row));
        row += survey->exports[TYPES_STRIDE];
    }
}

enum hotspot_finding hotspot_layout_read(struct remote *remote, const struct image *image,
                                         int file_fd, uint64_t layout[HOTSPOT_ITEMS])
{
    const uint64_t needed = (1ULL << HOTSPOT_HEAPS) - 1;
    struct survey survey = {.remote = remote, .layout = layout};

    for (int i = 0; i < EXPORTS; i++) {
        uint64_t address = variable_find(file_fd, export_names[i]);

        if (!address)
            return HOTSPOT_ABSENT;
        if (!remote_read(remote, image->bias + address, &survey.exports[i], sizeof(uint64_t)))
            return HOTSPOT_UNREADABLE;
    }
    read_fields(&survey);
    read_types(&survey);
    return (survey.found & needed) == needed && survey.found != needed ? HOTSPOT_FOUND
                                                                       : HOTSPOT_UNREADABLE;
}
