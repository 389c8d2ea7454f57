#include "sampler/collector/outside/unwind_tables.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/order.h"
#include "common/base/vector.h"

#define PIECE_BYTES (16 * KIB)
#define TABLE_BYTES_MAX (1024 * MIB)

struct listed_entry {
    uintptr_t start; /* of its code; both as the copy's addresses count */
    uintptr_t entry;
};

struct table {
    uint8_t *copy; /* NULL if the file has no unwind data */
    size_t size;
    uint64_t start; /* the file's address of the copy's first byte */
    struct eh_frame eh_frame;
    VECTOR(struct listed_entry) listed; /* in place of an index */
    bool filled[];                      /* by piece */
};

struct unwind_tables {
    struct table *by_module[LIMIT_MODULES + 1];
};

/* eh_frame.h asks for bytes without saying whose. */
static struct {
    struct table *table;
    struct remote *remote;
    const struct image *image;
} source;

static bool fill(const void *at, size_t size)
{
    struct table *table = source.table;
    size_t from = (size_t)((const uint8_t *)at - table->copy);

    for (size_t piece = from / PIECE_BYTES; piece * PIECE_BYTES < from + size; piece++) {
        size_t offset = piece * PIECE_BYTES;

        if (!table->filled[piece]
            && !remote_read_image(source.remote, source.image,
                                  source.image->bias + table->start + offset, table->copy + offset,
                                  lesser(PIECE_BYTES, table->size - offset)))
            return false;
        table->filled[piece] = true;
    }
    return true;
}

/* Takes a range of the file's addresses, which may be empty. */
static struct table *table_create(uint64_t start, uint64_t end)
{
    size_t size = end - start <= TABLE_BYTES_MAX ? end - start : 0;
    struct table *table = calloc(1, sizeof *table + size / PIECE_BYTES + 1);
    void *copy;

    if (!table || size == 0)
        return table;
    copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                0);
    if (copy == MAP_FAILED)
        return table;
    madvise(copy, size, MADV_NOHUGEPAGE);
    table->copy = copy;
    table->size = size;
    table->start = start;
    table->eh_frame.entries = (struct reader){table->copy, table->copy + size, false};
    table->eh_frame.is_resident = fill;
    return table;
}

/* The entries lie before or after their index, in the same segment. */
static struct table *copy_indexed(const struct image *image)
{
    uint8_t header[EH_FRAME_HEADER_BYTES_MAX];
    struct reader first = {header + 4, header + sizeof header, false};
    uintptr_t start = image->eh_frame_index;
    struct table *table;

    if (!remote_read_image(source.remote, image, image->eh_frame_index, header, sizeof header))
        return NULL;
    start = lesser(start, start + eh_frame_read_pointer(&first, header[1]) - (uintptr_t)header);
    table = table_create(start - image->bias, image->eh_frame_end - image->bias);
    if (table && table->copy) {
        table->eh_frame.index = table->eh_frame.entries;
        reader_skip(&table->eh_frame.index, image->eh_frame_index - start);
    }
    return table;
}

static GElf_Shdr find_section(int fd, const char *wanted)
{
    Elf *elf = elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
    GElf_Shdr found = {0};
    size_t names = 0;

    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;

        if (name && strcmp(name, wanted) == 0)
            found = header;
    }
    elf_end(elf);
    return found;
}

static int compare_entries(const void *left, const void *right)
{
    /* Code may lie below the copy by more than the copy's own address. */
    return ORDER((intptr_t)((const struct listed_entry *)left)->start,
                 (intptr_t)((const struct listed_entry *)right)->start);
}

static void list_entries(struct table *table)
{
    struct reader rest = table->eh_frame.entries;

    while (rest.at < rest.end) {
        uintptr_t entry = (uintptr_t)rest.at;
        struct fde fde;

        if (eh_frame_read_entry(&table->eh_frame, entry, &fde) && fde.end > fde.start)
            vector_push(&table->listed, (struct listed_entry){fde.start, entry});
        reader_skip(&rest, read_unsigned(&rest, 4));
    }
    vector_sort(&table->listed, compare_entries);
}

/* gcc -static leaves the index out, so only the file's sections tell where the entries are. */
static struct table *copy_unindexed(const struct image *image)
{
    int fd = remote_open_image(source.remote, image);
    GElf_Shdr section;

    if (fd < 0)
        return NULL;
    section = find_section(fd, ".eh_frame");
    close(fd);
    source.table = table_create(section.sh_addr, section.sh_addr + section.sh_size);
    if (source.table && source.table->copy && fill(source.table->copy, source.table->size))
        list_entries(source.table);
    return source.table;
}

static bool find_listed(const struct table *table, uintptr_t pc, struct fde *fde)
{
    size_t low = 0;
    size_t high = table->listed.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if ((intptr_t)table->listed.items[middle].start <= (intptr_t)pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && eh_frame_read_entry(&table->eh_frame, table->listed.items[low - 1].entry, fde)
           && pc < fde->end;
}

bool unwind_tables_find(struct unwind_tables *tables, struct remote *remote,
                        const struct image *image, uintptr_t pc, struct fde *fde, struct row *row)
{
    struct table **place = &tables->by_module[image->module];
    struct table *table;
    bool found;

    source.remote = remote;
    source.image = image;
    if (!*place)
        *place = image->eh_frame_index ? copy_indexed(image) : copy_unindexed(image);
    table = source.table = *place;
    if (!table || !table->copy)
        return false;
    pc += (uintptr_t)table->copy - table->start - image->bias;
    found = table->eh_frame.index.at ? eh_frame_find(&table->eh_frame, pc, fde)
                                     : find_listed(table, pc, fde);
    return found && cfi_find_row(fde, pc, row);
}

struct unwind_tables *unwind_tables_create(void)
{
    return calloc(1, sizeof(struct unwind_tables));
}

void unwind_tables_destroy(struct unwind_tables *tables)
{
    for (size_t i = 0; tables && i <= LIMIT_MODULES; i++) {
        struct table *table = tables->by_module[i];

        if (table && table->copy)
            munmap(table->copy, table->size);
        if (table)
            vector_release(&table->listed);
        free(table);
    }
    free(tables);
}
