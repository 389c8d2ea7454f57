#include "sampler/collector/symbols/symbols.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/buffer.h"
#include "common/base/text.h"
#include "sampler/collector/symbols/debug_file.h"
#include "sampler/unwind/eh_frame.h"

struct symbol_entry {
    uint64_t start;
    uint32_t size;
    uint32_t name; /* offset in `names` */
};

struct symbols {
    struct symbol_entry *entries;
    size_t count;
    struct buffer names;
    char *soname;
    struct name_origin origin;
    struct linkage *linkage;

    /* Where the functions of a stripped file begin and end. */
    struct extent {
        uint64_t start;
        uint32_t size;
    } __attribute__((packed)) * extents;
    size_t extent_count;
};

bool file_has_build_id(int fd, const uint8_t *build_id, size_t size)
{
    const void *found = NULL;
    bool matches;
    Elf *elf;

    elf_version(EV_CURRENT);
    elf = elf_begin(fd, ELF_C_READ, NULL);
    matches = elf && dwelf_elf_gnu_build_id(elf, &found) >= (ssize_t)size && found
              && memcmp(found, build_id, size) == 0;
    elf_end(elf);
    return matches;
}

static int compare_entries(const void *left_entry, const void *right_entry, void *names)
{
    const struct symbol_entry *left = left_entry;
    const struct symbol_entry *right = right_entry;

    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    if ((left->size == 0) != (right->size == 0))
        return left->size == 0 ? 1 : -1;
    return name_compare_aliases((char *)names + left->name, (char *)names + right->name);
}

static void keep_best_aliases(struct symbols *symbols)
{
    size_t kept = 0;

    qsort_r(symbols->entries, symbols->count, sizeof *symbols->entries, compare_entries,
            symbols->names.data);
    for (size_t i = 0; i < symbols->count; i++) {
        if (kept == 0 || symbols->entries[kept - 1].start != symbols->entries[i].start)
            symbols->entries[kept++] = symbols->entries[i];
    }
    symbols->count = kept;
}

static void read_symbols(struct symbols *symbols, Dwfl_Module *module)
{
    int count = dwfl_module_getsymtab(module);

    symbols->entries = count > 0 ? calloc((size_t)count, sizeof *symbols->entries) : NULL;
    if (!symbols->entries)
        return;
    for (int i = 0; i < count && symbols->names.size < INT32_MAX; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        size_t offset = symbols->names.size;

        if (name && name[0] && GELF_ST_TYPE(symbol.st_info) == STT_FUNC
            && symbol.st_shndx != SHN_UNDEF
            && buffer_append(&symbols->names, name, strlen(name) + 1) == 0)
            symbols->entries[symbols->count++] =
                (struct symbol_entry){address, (uint32_t)symbol.st_size, (uint32_t)offset};
    }
    keep_best_aliases(symbols);
}

static bool mentions_any(const char *text, const char *const words[])
{
    while (*words && !strstr(text, *words))
        words++;
    return *words != NULL;
}

static void read_dynamic_section(struct symbols *symbols, Elf *elf)
{
    static const char *const fortran_runtimes[] = {"gfortran", "ifcore", "flang", "libnvf", NULL};
    Elf_Scn *section = NULL;
    GElf_Shdr header = {0};
    GElf_Dyn item;

    while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)
           && header.sh_type != SHT_DYNAMIC)
        continue;
    for (int i = 0; section && gelf_getdyn(elf_getdata(section, NULL), i, &item); i++) {
        bool is_name = item.d_tag == DT_SONAME || item.d_tag == DT_NEEDED;
        const char *text = is_name ? elf_strptr(elf, header.sh_link, item.d_un.d_val) : NULL;

        if (text && item.d_tag == DT_SONAME && !symbols->soname)
            symbols->soname = strdup(text_file_name(text));
        if (text && item.d_tag == DT_NEEDED && mentions_any(text, fortran_runtimes))
            symbols->origin.fortran = true;
    }
}

static bool find_program_header(Elf *elf, uint32_t type, const GElf_Phdr *around, GElf_Phdr *found)
{
    for (int i = 0; gelf_getphdr(elf, i, found); i++) {
        if (found->p_type == type
            && (!around || around->p_vaddr - found->p_vaddr < found->p_filesz))
            return true;
    }
    return false;
}

static const struct symbol_entry *entry_before(const struct symbols *symbols, uint64_t address)
{
    size_t low = 0;
    size_t high = symbols->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (symbols->entries[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &symbols->entries[low - 1] : NULL;
}

/* Keeps the unwind entries that no sized symbol begins. `bias` leads from the file's addresses to
 * where its bytes are mapped here. */
static void list_extents(struct symbols *symbols, const struct eh_frame *eh_frame, uintptr_t bias)
{
    size_t rows = eh_frame_count(eh_frame);

    symbols->extents = calloc(rows + 1, sizeof *symbols->extents);
    for (size_t i = 0; symbols->extents && i < rows; i++) {
        uintptr_t start = eh_frame_function_start(eh_frame, i);
        const struct symbol_entry *entry = entry_before(symbols, start - bias);
        struct fde fde;

        if ((!entry || entry->start != start - bias || entry->size == 0)
            && eh_frame_find(eh_frame, start, &fde))
            symbols->extents[symbols->extent_count++] =
                (struct extent){fde.start - bias, (uint32_t)(fde.end - fde.start)};
    }
}

static void read_extents(struct symbols *symbols, Elf *elf)
{
    size_t file_size = 0;
    const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &file_size);
    struct reader whole = {file, file + file_size, false};
    struct eh_frame eh_frame = {0};
    struct reader rest;
    GElf_Phdr index;
    GElf_Phdr load;

    if (!file || !find_program_header(elf, PT_GNU_EH_FRAME, NULL, &index)
        || !find_program_header(elf, PT_LOAD, &index, &load))
        return;
    reader_skip(&whole, load.p_offset);
    rest = eh_frame.entries = reader_split(&whole, load.p_filesz);
    reader_skip(&rest, index.p_vaddr - load.p_vaddr);
    eh_frame.index = reader_split(&rest, index.p_filesz);
    list_extents(symbols, &eh_frame, (uintptr_t)eh_frame.entries.at - load.p_vaddr);
}

static void read_module(struct symbols *symbols, Dwfl_Module *module, const char *path)
{
    static const char *const fortran_interfaces[] = {"blas", "lapack", "libmkl", "libblis", NULL};
    const char *file_name;
    GElf_Addr bias;
    Elf *elf = dwfl_module_getelf(module, &bias);

    if (!elf)
        return;
    read_symbols(symbols, module);
    read_dynamic_section(symbols, elf);
    read_extents(symbols, elf);
    symbols->linkage = linkage_read(elf);
    file_name = symbols->soname ? symbols->soname : text_file_name(path);
    symbols->origin.fortran |= mentions_any(file_name, fortran_interfaces);
    symbols->origin.mpi = name_is_mpi_library(file_name);
}

struct symbols *symbols_load(int fd, const char *path, const char *debug_dirs)
{
    struct symbols *symbols = calloc(1, sizeof *symbols);
    Dwfl_Module *module = NULL;
    Dwfl *session = NULL;
    int own_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);

    if (symbols && own_fd >= 0 && (session = dwfl_begin(debug_file_callbacks(debug_dirs))))
        module = dwfl_report_elf(session, path, path, own_fd, 0, true);
    if (module && dwfl_report_end(session, NULL, NULL) == 0)
        read_module(symbols, module, path);
    if (!module && own_fd >= 0)
        close(own_fd);
    dwfl_end(session);
    return symbols;
}

void symbols_destroy(struct symbols *symbols)
{
    if (!symbols)
        return;
    free(symbols->entries);
    free(symbols->extents);
    free(symbols->soname);
    linkage_destroy(symbols->linkage);
    buffer_release(&symbols->names);
    free(symbols);
}

static int compare_with_extent(const void *address, const void *member)
{
    const struct extent *extent = member;

    if (*(const uint64_t *)address < extent->start)
        return -1;
    return *(const uint64_t *)address - extent->start >= extent->size;
}

struct symbol symbols_find(const struct symbols *symbols, uint64_t address)
{
    const struct symbol_entry *entry = symbols ? entry_before(symbols, address) : NULL;
    const struct extent *extent = NULL;

    if (entry && address - entry->start < entry->size)
        return (struct symbol){entry->start, symbols->names.data + entry->name};
    if (symbols && symbols->extent_count > 0)
        extent = bsearch(&address, symbols->extents, symbols->extent_count, sizeof *extent,
                         compare_with_extent);
    if (!extent)
        return (struct symbol){address, NULL};
    /* Assembly often has a symbol with no size; the unwind entry supplies it. */
    if (entry && entry->size == 0 && entry->start == extent->start)
        return (struct symbol){entry->start, symbols->names.data + entry->name};
    return (struct symbol){extent->start, NULL};
}

bool symbols_include(const struct symbols *symbols, const char *name)
{
    for (size_t i = 0; symbols && i < symbols->count; i++) {
        if (strcmp(symbols->names.data + symbols->entries[i].name, name) == 0)
            return true;
    }
    return false;
}

const char *symbols_soname(const struct symbols *symbols)
{
    return symbols ? symbols->soname : NULL;
}

struct name_origin symbols_origin(const struct symbols *symbols)
{
    return symbols ? symbols->origin : (struct name_origin){false, false};
}

const struct linkage *symbols_linkage(const struct symbols *symbols)
{
    return symbols ? symbols->linkage : NULL;
}
