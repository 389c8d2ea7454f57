#include "sampler/collector/symbols/symbols.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"
#include "sampler/collector/symbols/debug_file.h"
#include "sampler/collector/symbols/extents.h"
#include "sampler/collector/symbols/go_functions.h"
#include "sampler/collector/symbols/namesakes.h"
#include "sampler/collector/symbols/sections.h"
#include "sampler/collector/symbols/symbol_table.h"

/* More names than this are C++, and not worth a search for signs of Fortran. */
#define SEARCHED_NAMES_BYTES_MAX (8 * MIB)

struct symbols {
    struct lazy_file *file;
    struct symbol_table *table;
    struct namesakes namesakes;
    struct extents extents;
    struct lazy_part *go_functions;
    struct linkage *linkage;
    char *soname;
    struct name_origin origin;
    bool searched_for_fortran;
};

static bool mentions_any(const char *text, const char *const words[])
{
    while (*words && !strstr(text, *words))
        words++;
    return *words != NULL;
}

static void note_needed(struct name_origin *origin, const char *library)
{
    static const char *const others[] = {"gfortran", "flang", "libnvf", "libpgf", "libf.so", NULL};

    if (strstr(library, "ifcore"))
        origin->fortran = FORTRAN_MAYBE_INTEL;
    else if (origin->fortran == FORTRAN_NOT_SEEN && mentions_any(library, others))
        origin->fortran = FORTRAN_NOT_INTEL;
    origin->julia |= text_starts_with(library, "libjulia");
}

static void read_dynamic_section(struct symbols *symbols, Elf *elf)
{
    GElf_Shdr header;
    Elf_Scn *section = section_of_type(elf, NULL, SHT_DYNAMIC, &header);
    GElf_Dyn item;

    for (int i = 0; section && gelf_getdyn(elf_getdata(section, NULL), i, &item); i++) {
        bool is_name = item.d_tag == DT_SONAME || item.d_tag == DT_NEEDED;
        const char *text = is_name ? elf_strptr(elf, header.sh_link, item.d_un.d_val) : NULL;

        if (text && item.d_tag == DT_SONAME && !symbols->soname)
            symbols->soname = strdup(text_file_name(text));
        if (text && item.d_tag == DT_NEEDED)
            note_needed(&symbols->origin, text);
    }
}

static void read_module(struct symbols *symbols, Dwfl_Module *module, const char *path)
{
    static const char *const fortran_interfaces[] = {"blas", "lapack", "libmkl", "libblis", NULL};
    const char *file_name;
    GElf_Shdr section;
    GElf_Addr bias;
    Elf *elf = dwfl_module_getelf(module, &bias);

    if (!elf)
        return;
    symbols->table = symbol_table_read(module, symbols->file);
    symbols->extents = extents_locate(elf, symbols->file);
    symbols->go_functions = go_functions_locate(elf, symbols->file);
    symbols->linkage = linkage_read(elf, symbols->file);
    read_dynamic_section(symbols, elf);
    file_name = symbols->soname ? symbols->soname : text_file_name(path);
    if (symbols->origin.fortran == FORTRAN_NOT_SEEN && mentions_any(file_name, fortran_interfaces))
        symbols->origin.fortran = FORTRAN_MAYBE_INTEL;
    symbols->origin.mpi = name_is_mpi_library(file_name);
    symbols->origin.go = section_named(elf, ".go.buildinfo", &section);
}

struct symbols *symbols_load(int fd, const char *path, const char *debug_dirs)
{
    struct symbols *symbols = calloc(1, sizeof *symbols);
    Dwfl_Module *module = NULL;
    Dwfl *session;
    int own_fd;

    if (symbols)
        symbols->file = lazy_file_open(fd);
    if (!symbols || !symbols->file) {
        free(symbols);
        return NULL;
    }
    own_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    session = dwfl_begin(debug_file_callbacks(debug_dirs));
    if (session && own_fd >= 0)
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
    namesakes_release(&symbols->namesakes);
    symbol_table_destroy(symbols->table);
    linkage_destroy(symbols->linkage);
    lazy_file_destroy(symbols->file);
    free(symbols->soname);
    free(symbols);
}

struct lazy_file *symbols_file(const struct symbols *symbols)
{
    return symbols->file;
}

/* Go's own code has no unwind entries. */
static struct symbol find_in_go(const struct symbols *symbols, uint64_t address)
{
    uint64_t start;
    const char *name = go_functions_find(symbols->go_functions, address, &start);

    return name && name[0] ? (struct symbol){start, name} : (struct symbol){address, NULL};
}

struct symbol symbols_find(const struct symbols *symbols, uint64_t address)
{
    struct table_symbol before = symbol_table_before(symbols ? symbols->table : NULL, address);
    uint64_t start;

    if (before.name && address - before.start < before.size)
        return (struct symbol){before.start, before.name};
    if (!symbols)
        return (struct symbol){address, NULL};
    if (!extents_find(&symbols->extents, address, &start))
        return find_in_go(symbols, address);
    if (!before.name || before.start != start)
        return (struct symbol){start, NULL};
    /* Assembly often has a symbol with no size; the unwind entry supplies it. */
    return before.size == 0 ? (struct symbol){start, before.name} : (struct symbol){address, NULL};
}

/* The compilers of Intel and LLVM link their runtimes into the program. */
static enum fortran search_for_fortran(const struct symbols *symbols)
{
    static const struct {
        const char *symbol;
        enum fortran fortran;
    } signs[] = {
        {"for_set_reentrancy", FORTRAN_MAYBE_INTEL},
        {"for_write_seq_", FORTRAN_MAYBE_INTEL},
        {"_gfortran_", FORTRAN_NOT_INTEL},
        {"_FortranA", FORTRAN_NOT_INTEL},
        {"MAIN__", FORTRAN_MAYBE_INTEL},
    };
    size_t size;
    const char *names = symbol_table_names(symbols->table, SEARCHED_NAMES_BYTES_MAX, &size);

    for (size_t i = 0; names && i < sizeof signs / sizeof *signs; i++) {
        if (memmem(names, size, signs[i].symbol, strlen(signs[i].symbol)))
            return signs[i].fortran;
    }
    return FORTRAN_NOT_SEEN;
}

static bool may_be_fortran(const char *symbol)
{
    size_t length = strcspn(symbol, ".@");

    return symbol[0] >= 'a' && symbol[0] <= 'z' && symbol[length - 1] == '_';
}

void symbols_tidy(struct symbols *symbols, const char *symbol, struct name *name)
{
    struct name_origin origin = {0};

    if (symbols && symbols->origin.fortran == FORTRAN_NOT_SEEN && !symbols->searched_for_fortran
        && may_be_fortran(symbol)) {
        symbols->origin.fortran = search_for_fortran(symbols);
        symbols->searched_for_fortran = true;
    }
    if (symbols) {
        origin = symbols->origin;
        origin.has_namesake = namesakes_include(&symbols->namesakes, symbols->table, symbol);
    }
    name_tidy(name, symbol, origin);
}

static bool is_equal(const char *name, const char *wanted)
{
    return strcmp(name, wanted) == 0;
}

bool symbols_include(const struct symbols *symbols, const char *name)
{
    symbol_names equal = {0};
    bool found;

    symbol_table_select(symbols ? symbols->table : NULL, is_equal, name, &equal);
    found = equal.count > 0;
    vector_release(&equal);
    return found;
}

bool symbols_are_go(const struct symbols *symbols)
{
    return symbols && symbols->origin.go;
}

const char *symbols_soname(const struct symbols *symbols)
{
    return symbols ? symbols->soname : NULL;
}

struct linkage *symbols_linkage(const struct symbols *symbols)
{
    return symbols ? symbols->linkage : NULL;
}
