#include "sampler/collector/symbols/symbolizer.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/hash.h"
#include "common/base/text.h"
#include "profile.pb-c.h"
#include "sampler/collector/symbols/mapped_file.h"

/* A file whose reading ended this many collectors is left unread. */
#define READS_BEGUN_MAX 2

#define VDSO_NAME "linux-vdso.so.1"

struct symbolizer *symbolizer_create(struct state *state, const char *debug_dirs)
{
    struct symbolizer *symbolizer = calloc(1, sizeof *symbolizer);

    if (symbolizer) {
        symbolizer->state = state;
        symbolizer->debug_dirs = debug_dirs;
    }
    return symbolizer;
}

void symbolizer_destroy(struct symbolizer *symbolizer)
{
    for (size_t i = 0; symbolizer && i <= LIMIT_MODULES; i++) {
        symbols_destroy(symbolizer->symbols[i]);
        free(symbolizer->files[i]);
    }
    if (symbolizer) {
        map_release(&symbolizer->call_sites);
        kept_files_release(&symbolizer->kept_files);
    }
    free(symbolizer);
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

/* Such a name means something else to us, and to the process a moment later. */
static bool names_descriptor(const char *path)
{
    return text_starts_with(path, "/proc/") || text_starts_with(path, "/dev/fd/");
}

static int open_by_name(const struct module *module, const struct loader *loader, bool *certain)
{
    int fd;

    *certain = strcmp(module->path, VDSO_NAME) == 0;
    if (*certain)
        return open_vdso();
    if (names_descriptor(module->path))
        return -1;
    fd = process_file_open(loader->process_fd, module->path);
    *certain = fd >= 0 && !module->path[0] && file_has_head_of(fd, module);
    if (*certain || module->path[0])
        return fd;
    close_if_open(fd);
    return process_file_open(loader->process_fd, loader->executable);
}

static int open_by_mapping(const struct symbolizer *symbolizer, const struct module *module,
                           const struct loader *loader)
{
    struct mapped_file mapped;

    mapped_file_find(&mapped, loader->process_fd, module);
    return mapped_file_open(&mapped, loader->process_fd, module, &symbolizer->held_files);
}

static int only_with_build_id(int fd, const struct module *module)
{
    if (fd >= 0 && file_has_build_id(fd, module->build_id, module->build_id_size))
        return fd;
    close_if_open(fd);
    return -1;
}

static int open_by_build_id(struct symbolizer *symbolizer, const struct module *module,
                            const struct loader *loader)
{
    bool certain;
    int fd = only_with_build_id(open_by_name(module, loader, &certain), module);

    if (fd < 0)
        fd = held_files_open_by_build_id(&symbolizer->held_files, module->build_id,
                                         module->build_id_size);
    return fd >= 0 ? fd : only_with_build_id(open_by_mapping(symbolizer, module, loader), module);
}

/* With no build id, a file is the one that was loaded if it is older than the process. */
static int open_unchanged(struct symbolizer *symbolizer, const struct module *module,
                          const struct loader *loader)
{
    uint64_t started_ns = loader->start_ns + symbolizer->state->totals->epoch_offset_ns;
    bool certain;
    int fd = open_by_name(module, loader, &certain);
    struct stat status;

    if (fd >= 0 && fstat(fd, &status) == 0
        && (certain || (timespec_ns(status.st_ctim) < started_ns && file_has_head_of(fd, module))))
        return fd;
    close_if_open(fd);
    return -1;
}

/* Two builds under one name must stay apart. */
static uint64_t key_without_build_id(uint64_t key, int fd, const struct module *module,
                                     const struct loader *loader)
{
    struct stat status;

    if (fd >= 0 && fstat(fd, &status) == 0)
        return hash_bytes(key ^ status.st_ino, &status.st_mtim, sizeof status.st_mtim);
    return hash_number(key ^ loader->start_ns, module->head_hash);
}

/* NULL if it cannot be. */
static struct module_file *describe_file(int fd, const char *path)
{
    struct module_file *file = malloc(sizeof *file + strlen(path) + 1);

    if (!file || fstat(fd, &file->status) < 0) {
        free(file);
        return NULL;
    }
    memcpy(file->path, path, strlen(path) + 1);
    return file;
}

/* One library has one name, whether it was found by the loader's link or by its real path. */
static void load_symbols(struct symbolizer *symbolizer, uint32_t number, int fd)
{
    struct stored_module *row = &symbolizer->state->modules[number];
    uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    char path[2 * LIMIT_TEXT_BYTES];
    const char *soname;
    uint32_t text;

    snprintf(path, sizeof path, "%s", state_text(symbolizer->state, row->path));
    symbolizer->tried[number] = true;
    if (row->reads_begun >= READS_BEGUN_MAX)
        return;
    row->reads_begun++;
    symbolizer->symbols[number] = symbols_load(fd, path, symbolizer->debug_dirs);
    if (symbolizer->symbols[number]) {
        struct lazy_file *file = symbols_file(symbolizer->symbols[number]);

        lazy_file_charge_to(file, &symbolizer->loading_cpu_ns);
        kept_files_add(&symbolizer->kept_files, number, file);
    }
    row->reads_begun = 0;
    memset(symbolizer->recent, 0, sizeof symbolizer->recent);
    symbolizer->files[number] = describe_file(fd, path);
    soname = symbols_soname(symbolizer->symbols[number]);
    if (soname) {
        snprintf((char *)text_file_name(path), LIMIT_TEXT_BYTES - 1, "%s", soname);
        text = state_add_text(symbolizer->state, path);
        row->path = text ? text : row->path;
    }
    symbolizer->loading_cpu_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
}

/* `fd` is of a file that has not changed since the process began. */
static void identify_content(struct symbolizer *symbolizer, uint32_t number, int fd,
                             const char *path, const struct loader *loader)
{
    struct stored_module *row = &symbolizer->state->modules[number];
    uint64_t started_ns = loader->start_ns + symbolizer->state->totals->epoch_offset_ns;
    uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

    if (!row->content_id && row->reads_begun < READS_BEGUN_MAX
        && (held_files_include(&symbolizer->held_files, fd)
            || process_file_was_loaded(loader->process_fd, path, fd, started_ns)))
        kept_files_hash(&symbolizer->kept_files, symbolizer->state, number, fd,
                        path == loader->executable);
    symbolizer->loading_cpu_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
}

/* A memfd gets the name that the program gave it, marked as a library's. */
static const char *path_of(const struct module *module, const struct loader *loader,
                           struct mapped_file *mapped)
{
    size_t length;

    if (!module->path[0])
        return loader->executable;
    if (!names_descriptor(module->path) && !text_starts_with(module->path, "/memfd:"))
        return module->path;
    mapped_file_find(mapped, loader->process_fd, module);
    if (!mapped->start)
        return "/memfd.so";
    length = strlen(mapped->path);
    if (!strstr(text_file_name(mapped->path), ".so"))
        snprintf(mapped->path + length, sizeof mapped->path - length, ".so");
    return mapped->path;
}

uint32_t symbolizer_module(struct symbolizer *symbolizer, const struct module *module,
                           const struct loader *loader)
{
    struct mapped_file mapped;
    const char *path = path_of(module, loader, &mapped);
    struct stored_module row = {.build_id_size = module->build_id_size};
    int fd = row.build_id_size == 0 ? open_unchanged(symbolizer, module, loader) : -1;
    bool is_unchanged = fd >= 0;
    uint32_t number;

    memcpy(row.build_id, module->build_id, row.build_id_size);
    row.key = hash_bytes(hash_bytes(0, row.build_id, row.build_id_size), path, strlen(path));
    if (row.build_id_size == 0 && !is_unchanged)
        fd = open_by_mapping(symbolizer, module, loader);
    if (row.build_id_size == 0)
        row.key = key_without_build_id(row.key, fd, module, loader);
    number = state_find(symbolizer->state, TABLE_MODULES, &row);
    if (!number && (row.path = state_add_text(symbolizer->state, path)))
        number = state_find_or_add(symbolizer->state, TABLE_MODULES, &row);
    if (number && !symbolizer->tried[number] && row.build_id_size > 0)
        fd = open_by_build_id(symbolizer, module, loader);
    if (number && !symbolizer->tried[number] && fd >= 0)
        load_symbols(symbolizer, number, fd);
    if (number && is_unchanged && strcmp(path, VDSO_NAME) != 0)
        identify_content(symbolizer, number, fd, path, loader);
    close_if_open(fd);
    return number;
}

static int reopen_by_build_id(const struct symbolizer *symbolizer, const struct stored_module *row)
{
    int fd = process_file_open(-1, state_text(symbolizer->state, row->path));

    if (fd >= 0 && file_has_build_id(fd, row->build_id, row->build_id_size))
        return fd;
    close_if_open(fd);
    return held_files_open_by_build_id(&symbolizer->held_files, row->build_id, row->build_id_size);
}

int symbolizer_open(const struct symbolizer *symbolizer, uint32_t module)
{
    const struct stored_module *row = &symbolizer->state->modules[module];
    const struct symbols *symbols = symbolizer->symbols[module];
    const struct module_file *file = symbolizer->files[module];
    int kept_fd = symbols ? lazy_file_fd(symbols_file(symbols)) : -1;
    int fd = row->build_id_size > 0 ? reopen_by_build_id(symbolizer, row) : -1;

    if (fd < 0 && kept_fd >= 0)
        fd = fcntl(kept_fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0 && file)
        fd = held_files_reopen(&symbolizer->held_files, -1, file->path, &file->status);
    return fd;
}

uint64_t symbolizer_function_start(const struct symbolizer *symbolizer, struct place place)
{
    return symbols_find(symbolizer->symbols[place.module], place.address).start;
}

static uint32_t add_function(struct symbolizer *symbolizer, struct stored_function row,
                             const char *name)
{
    row.name = state_add_text(symbolizer->state, name);
    return row.name ? state_find_or_add(symbolizer->state, TABLE_FUNCTIONS, &row) : 0;
}

/* Marks belong to no module, and are told apart by their offset. */
static uint32_t find_mark(struct symbolizer *symbolizer, FunctionKind kind, const char *name)
{
    struct stored_function row = {.offset = (uint32_t)hash_text(kind, name), .kind = (uint8_t)kind};
    uint32_t number = state_find(symbolizer->state, TABLE_FUNCTIONS, &row);

    return number ? number : add_function(symbolizer, row, name);
}

static uint32_t find_function(struct symbolizer *symbolizer, struct place place)
{
    struct state *state = symbolizer->state;
    struct symbols *symbols = symbolizer->symbols[place.module];
    struct symbol symbol = symbols_find(symbols, place.address);
    struct stored_function row = {.offset = symbol.start, .module = place.module};
    uint32_t number;
    struct name name;

    if ((number = state_find(state, TABLE_FUNCTIONS, &row)))
        return number;
    if (symbol.name) {
        symbols_tidy(symbols, symbol.name, &name);
        row.openmp_region = name.openmp_region;
    } else {
        snprintf(name.text, sizeof name.text, "%s+0x%" PRIx64,
                 text_file_name(state_text(state, state->modules[place.module].path)),
                 symbol.start);
        row.kind = FUNCTION_KIND__UNNAMED;
    }
    return add_function(symbolizer, row, name.text);
}

uint32_t symbolizer_function(struct symbolizer *symbolizer, struct place place)
{
    uint64_t mixed = (place.address ^ (uint64_t)place.module << 48) * 0x9e3779b97f4a7c15ULL;
    struct recent_place *recent = &symbolizer->recent[mixed >> (64 - RECENT_PLACE_BITS)];

    if (!recent->function || recent->address != place.address || recent->module != place.module)
        *recent =
            (struct recent_place){place.address, place.module, find_function(symbolizer, place)};
    return recent->function;
}

uint32_t symbolizer_restored_function(struct symbolizer *symbolizer, struct place place,
                                      const char *symbol)
{
    struct stored_function row = {
        .offset = place.address, .module = place.module, .restored = true};
    uint32_t number = state_find(symbolizer->state, TABLE_FUNCTIONS, &row);
    struct name name;

    if (number)
        return number;
    symbols_tidy(symbolizer->symbols[place.module], symbol, &name);
    return add_function(symbolizer, row, name.text);
}

uint32_t symbolizer_enter(struct symbolizer *symbolizer, uint32_t parent, uint32_t function)
{
    struct state *state = symbolizer->state;
    struct stored_call row = parent ? state->calls[parent] : (struct stored_call){0};
    uint32_t number;

    row.parent = parent;
    row.function = function;
    number = state_find(state, TABLE_CALLS, &row);
    if (number || !function)
        return number;
    if (state->functions[function].restored)
        row.restored++;
    else
        row.depth++;
    if (row.depth + row.restored > LIMIT_STACK_DEPTH + 1
        || (row.depth > 2 && state_is_tight(state)))
        return 0;
    return state_find_or_add(state, TABLE_CALLS, &row);
}

uint32_t symbolizer_mark(struct symbolizer *symbolizer, uint32_t parent, FunctionKind kind,
                         const char *name)
{
    return symbolizer_enter(symbolizer, parent, find_mark(symbolizer, kind, name));
}

bool symbolizer_is_stopped(const struct state *state, uint32_t call)
{
    return call && state->functions[state->calls[call].function].kind == FUNCTION_KIND__STOPPED;
}
