#include "sampler/collector/jit/jitdump.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/bounds.h"

#define MAGIC 0x4a695444

enum record_kind {
    RECORD_LOAD,
    RECORD_MOVE,
    RECORD_LINES,
};

struct dump_header {
    uint32_t magic;
    uint32_t version;
    uint32_t size;
    uint32_t machine;
    uint32_t padding;
    uint32_t pid;
    uint64_t timestamp;
    uint64_t flags;
};

/* As much of a record as is needed. Texts end in the zeros that it is filled with. */
struct dump_record {
    uint32_t kind;
    uint32_t size;
    uint64_t timestamp;
    union {
        struct {
            uint32_t pid, tid;
            uint64_t vma, address, size, index;
            char name[LIMIT_TEXT_BYTES];
        } load;
        struct {
            uint32_t pid, tid;
            uint64_t vma, old_address, new_address, size, index;
        } move;
        struct {
            uint64_t address, count;
            uint64_t first_address;
            uint32_t first_line, first_discriminator;
            char first_file[LIMIT_TEXT_BYTES];
        } lines;
    };
};

#define RECORD_HEAD_BYTES offsetof(struct dump_record, load)

static void add_load(struct jitdump *dump, const struct dump_record *record)
{
    struct address_range range = {record->load.address, record->load.address + record->load.size};
    struct code_name name;

    if (!record->load.name[0]) {
        code_map_remove(&dump->file.code, range);
        return;
    }
    code_name_of_symbol(&name, record->load.name,
                        dump->source_of == range.start ? dump->source : "");
    code_map_add(&dump->file.code, range, &name);
    dump->source_of = 0;
}

static void add_move(struct code_map *map, const struct dump_record *record)
{
    struct address_range to = {record->move.new_address,
                               record->move.new_address + record->move.size};
    const struct code *code = code_map_find(map, record->move.old_address);
    struct code_name name;

    if (!code || code->range.start != record->move.old_address) {
        code_map_remove(map, to);
        return;
    }
    name.origin = code->origin;
    snprintf(name.function, sizeof name.function, "%s", code->name);
    snprintf(name.library, sizeof name.library, "%s", code->library);
    code_map_remove(map, code->range);
    code_map_add(map, to, &name);
}

static void add_record(struct jitdump *dump, const struct dump_record *record)
{
    if (record->kind == RECORD_LOAD) {
        add_load(dump, record);
    } else if (record->kind == RECORD_MOVE) {
        add_move(&dump->file.code, record);
    } else if (record->kind == RECORD_LINES && record->lines.count > 0) {
        dump->source_of = record->lines.address;
        snprintf(dump->source, sizeof dump->source, "%s", record->lines.first_file);
    }
}

static bool pass_header(struct code_file *file, uint64_t end)
{
    struct dump_header header;

    if (end < sizeof header || pread(file->fd, &header, sizeof header, 0) != sizeof header)
        return false;
    if (header.magic != MAGIC || header.size < sizeof header || header.size > LIMIT_TEXT_BYTES) {
        code_file_refuse(file);
        return false;
    }
    if (header.size <= end)
        file->offset = header.size;
    return file->offset > 0;
}

/* Fails where the record is not all there. */
static bool read_record(struct code_file *file, uint64_t end, struct dump_record *record)
{
    /* The last byte of the shorter of the two texts stays zero. */
    const size_t most = offsetof(struct dump_record, lines.first_file) + LIMIT_TEXT_BYTES - 1;
    ssize_t size = pread(file->fd, record, most, (off_t)file->offset);
    size_t kept;

    if (size < (ssize_t)RECORD_HEAD_BYTES)
        return false;
    if (record->size < RECORD_HEAD_BYTES || record->size > CODE_FILE_BYTES_AT_ONCE) {
        code_file_refuse(file);
        return false;
    }
    kept = lesser((size_t)size, record->size);
    memset((char *)record + kept, 0, sizeof *record - kept);
    return record->size <= end - file->offset;
}

void jitdump_read(struct jitdump *dump)
{
    struct code_file *file = &dump->file;
    uint64_t end = code_file_catch_up(file);
    struct dump_record record;

    if (file->offset == 0 && !pass_header(file, end))
        return;
    while (file->offset < end && read_record(file, end, &record)) {
        add_record(dump, &record);
        file->offset += record.size;
    }
}
