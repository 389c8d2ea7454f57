#include "sampler/collector/symbols/symbolizer.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/buffer.h"
#include "common/base/clock.h"
#include "common/base/hash.h"
#include "common/base/text.h"
#include "profile.pb-c.h"

/* A file whose reading ended this many collectors is left unread. */
#define READS_BEGUN_MAX 2

struct catalog *catalog_create(struct state *state, const char *debug_dirs)
{
    struct catalog *catalog = calloc(1, sizeof *catalog);

    if (catalog) {
        catalog->state = state;
        catalog->debug_dirs = debug_dirs;
    }
    return catalog;
}

void catalog_destroy(struct catalog *catalog)
{
    for (size_t i = 0; catalog && i <= LIMIT_MODULES; i++)
        symbols_destroy(catalog->symbols[i]);
    free(catalog);
}

/* Every process has the same vDSO as we do. */
static int open_vdso(void)
{
    const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;

    if (fd >= 0)
        write_all(fd, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize);
    return fd;
}

static int open_by_name(const struct module *module, const struct loader *loader, bool *certain)
{
    int fd;

    if (strcmp(module->path, "linux-vdso.so.1") == 0) {
        *certain = true;
        return open_vdso();
    }
    fd = process_file_open(loader->process_fd, module->path);
    *certain = fd >= 0 && !module->path[0];
    return fd < 0 && !module->path[0] ? process_file_open(-1, loader->executable) : fd;
}

static int open_by_build_id(struct catalog *catalog, const struct module *module,
                            const struct loader *loader)
{
    bool certain;
    int fd = open_by_name(module, loader, &certain);

    if (fd >= 0 && file_has_build_id(fd, module->build_id, module->build_id_size))
        return fd;
    close_if_open(fd);
    return held_files_open_by_build_id(&catalog->held_files, module->build_id,
                                       module->build_id_size);
}

/* With no build id, a file is the one that was loaded if it is older than the process. Its identity
 * goes into `key`, so that two builds under one name stay apart. */
static int open_unchanged(struct catalog *catalog, const struct module *module,
                          const struct loader *loader, uint64_t *key)
{
    uint64_t started_ns = loader->start_ns + catalog->state->totals->epoch_offset_ns;
    bool certain;
    int fd = open_by_name(module, loader, &certain);
    struct stat status;

    if (fd >= 0 && fstat(fd, &status) == 0
        && (certain || timespec_ns(status.st_ctim) < started_ns)) {
        *key = hash_bytes(*key ^ status.st_ino, &status.st_mtim, sizeof status.st_mtim);
        return fd;
    }
    close_if_open(fd);
    *key ^= loader->start_ns;
    return -1;
}

/* One library has one name, whether it was found by the loader's link or by its real path. */
static void load_symbols(struct catalog *catalog, uint32_t number, int fd)
{
    struct module_row *row = &catalog->state->modules[number];
    uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    char path[2 * LIMIT_TEXT_BYTES];
    const char *soname;
    uint32_t text;

    snprintf(path, sizeof path, "%s", state_text(catalog->state, row->path));
    catalog->tried[number] = true;
    if (row->reads_begun >= READS_BEGUN_MAX)
        return;
    row->reads_begun++;
    catalog->symbols[number] = symbols_load(fd, path, catalog->debug_dirs);
    row->reads_begun = 0;
    soname = symbols_soname(catalog->symbols[number]);
    if (soname) {
        snprintf((char *)text_file_name(path), LIMIT_TEXT_BYTES - 1, "%s", soname);
        text = state_add_text(catalog->state, path);
        row->path = text ? text : row->path;
    }
    catalog->loading_cpu_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
}

uint32_t catalog_module(struct catalog *catalog, const struct module *module,
                        const struct loader *loader)
{
    const char *path = module->path[0] ? module->path : loader->executable;
    struct module_row row = {.build_id_size = module->build_id_size};
    uint32_t number;
    int fd = -1;

    memcpy(row.build_id, module->build_id, row.build_id_size);
    row.key = hash_bytes(hash_bytes(0, row.build_id, row.build_id_size), path, strlen(path));
    if (row.build_id_size == 0)
        fd = open_unchanged(catalog, module, loader, &row.key);
    number = state_find(catalog->state, TABLE_MODULES, &row);
    if (!number && (row.path = state_add_text(catalog->state, path)))
        number = state_find_or_add(catalog->state, TABLE_MODULES, &row);
    if (number && !catalog->tried[number] && row.build_id_size > 0)
        fd = open_by_build_id(catalog, module, loader);
    if (number && !catalog->tried[number] && fd >= 0)
        load_symbols(catalog, number, fd);
    close_if_open(fd);
    return number;
}

uint64_t catalog_function_start(const struct catalog *catalog, struct place place)
{
    return symbols_find(catalog->symbols[place.module], place.address).start;
}

static uint32_t add_function(struct catalog *catalog, struct function_row row, const char *name)
{
    row.name = state_add_text(catalog->state, name);
    return row.name ? state_find_or_add(catalog->state, TABLE_FUNCTIONS, &row) : 0;
}

/* Marks belong to no module, and are told apart by their offset. */
static uint32_t find_mark(struct catalog *catalog, FunctionKind kind, const char *name)
{
    struct function_row row = {.offset = kind, .kind = (uint8_t)kind};
    uint32_t number = state_find(catalog->state, TABLE_FUNCTIONS, &row);

    return number ? number : add_function(catalog, row, name);
}

static uint32_t find_function(struct catalog *catalog, struct place place)
{
    struct state *state = catalog->state;
    const struct symbols *symbols = catalog->symbols[place.module];
    struct symbol symbol = symbols_find(symbols, place.address);
    struct function_row row = {.offset = symbol.start, .module = place.module};
    uint32_t number;
    struct name name;

    if (place.module == 0)
        return find_mark(catalog, FUNCTION_KIND__NO_FILE, "[code in no file]");
    if ((number = state_find(state, TABLE_FUNCTIONS, &row)))
        return number;
    if (symbol.name) {
        name_tidy(&name, symbol.name, symbols_origin(symbols));
        row.openmp_region = name.openmp_region;
    } else {
        snprintf(name.text, sizeof name.text, "%s+0x%" PRIx64,
                 text_file_name(state_text(state, state->modules[place.module].path)),
                 symbol.start);
        row.kind = FUNCTION_KIND__UNNAMED;
    }
    return add_function(catalog, row, name.text);
}

static uint32_t find_call(struct state *state, uint32_t parent, uint32_t function)
{
    struct call_row row = {parent, function, parent ? state->calls[parent].depth + 1 : 1};
    uint32_t number = state_find(state, TABLE_CALLS, &row);

    if (number || !function || row.depth > LIMIT_STACK_DEPTH + 1
        || (row.depth > 2 && state_is_tight(state)))
        return number;
    return state_find_or_add(state, TABLE_CALLS, &row);
}

uint32_t catalog_call(struct catalog *catalog, uint32_t parent, struct place place)
{
    return find_call(catalog->state, parent, find_function(catalog, place));
}

uint32_t catalog_cut(struct catalog *catalog)
{
    return find_call(catalog->state, 0, find_mark(catalog, FUNCTION_KIND__CUT, "[stack cut]"));
}

uint32_t catalog_stopped(struct catalog *catalog)
{
    return find_call(catalog->state, 0,
                     find_mark(catalog, FUNCTION_KIND__STOPPED, "[sampling stopped]"));
}

bool catalog_is_stopped(const struct state *state, uint32_t call)
{
    return call && state->functions[state->calls[call].function].kind == FUNCTION_KIND__STOPPED;
}
