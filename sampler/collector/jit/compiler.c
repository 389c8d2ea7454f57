#include "sampler/collector/jit/compiler.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/files.h"
#include "common/base/text.h"
#include "sampler/collector/jit/jit_files.h"
#include "sampler/collector/jit/perf_map.h"
#include "sampler/collector/symbols/variables.h"

#define SURVEY_GAP_NS (50 * NS_PER_MS) /* at least, and a tenth of the process's life */

struct compiler *compiler_create(const struct watch *watch)
{
    struct compiler *compiler = calloc(1, sizeof *compiler);

    if (!compiler)
        return NULL;
    compiler->era = watch->header ? watch->header->jit.era : 0;
    compiler->round_ns = watch->info.start_ns;
    compiler->perf_map = compiler->jitdump.file = CODE_FILE_CLOSED;
    compiler->temporary_fd =
        openat(watch->loader.process_fd, "root" PERF_MAP_FOLDER, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (strcmp(text_file_name(watch->info.executable), "java") == 0 && !watch->remote)
        compiler->kind = COMPILER_HOTSPOT;
    return compiler;
}

void compiler_destroy(struct compiler *compiler)
{
    if (!compiler)
        return;
    code_file_refuse(&compiler->perf_map);
    code_file_refuse(&compiler->jitdump.file);
    code_map_clear(&compiler->gdb_list.code);
    code_map_clear(&compiler->jvm_blobs);
    code_map_clear(&compiler->jvm_methods);
    close_if_open(compiler->temporary_fd);
    free(compiler);
}

static bool is_jvm(const char *name)
{
    return strcmp(name, "libjvm.so") == 0;
}

static bool is_v8(const char *name)
{
    return text_is_one_of(name, "node|nodejs");
}

static bool is_shared_v8(const char *name)
{
    return text_starts_with(name, "libnode.so");
}

static bool is_julia(const char *name)
{
    return text_starts_with(name, "libjulia");
}

static bool is_numba(const char *name)
{
    return text_starts_with(name, "libllvmlite");
}

static bool is_llvm(const char *name)
{
    return fnmatch("libLLVM*", name, 0) == 0;
}

static void find_jvm(struct compiler *compiler, struct remote *remote, const struct image *image)
{
    int fd = remote_open_image(remote, image);
    enum hotspot_finding finding =
        fd >= 0 ? hotspot_layout_read(remote, image, fd, compiler->jvm.layout) : HOTSPOT_UNREADABLE;

    close_if_open(fd);
    compiler->jvm.remote = remote;
    compiler->jvm_is_readable = finding == HOTSPOT_FOUND;
    if (finding != HOTSPOT_ABSENT)
        compiler->kind = COMPILER_HOTSPOT;
}

static void find_gdb_list(struct compiler *compiler, struct remote *remote)
{
    const struct image *image =
        remote_library_image(remote, is_numba) ?: remote_library_image(remote, is_llvm);
    uint64_t address;
    int fd;

    if (!image || image->module == compiler->gdb_list_module)
        return;
    fd = remote_open_image(remote, image);
    address = fd >= 0 ? variable_find(fd, GDB_LIST_VARIABLE) : 0;
    close_if_open(fd);
    compiler->gdb_list_module = image->module;
    compiler->gdb_list.descriptor = address ? image->bias + address : 0;
}

static void find_kind(struct compiler *compiler, struct remote *remote)
{
    const struct image *image = remote_library_image(remote, is_jvm);

    if (image) {
        find_jvm(compiler, remote, image);
        return;
    }
    image = remote_library_image(remote, is_shared_v8) ?: remote_library_image(remote, is_v8);
    if (image) {
        compiler->kind = COMPILER_V8;
        compiler->builtins = (struct address_range){image->start, image->end};
    } else if (remote_library(remote, is_julia)) {
        compiler->kind = COMPILER_JULIA;
    }
}

static int count_compilers(const struct remote *remote)
{
    return !!remote_library(remote, is_jvm) + !!remote_library(remote, is_julia)
           + !!remote_library(remote, is_numba) + !!remote_library(remote, is_v8);
}

/* A compiler is loaded, and maps its jitdump, without any sample telling of it. */
static void survey(const struct collector *collector, struct watch *watch)
{
    struct compiler *compiler = watch->compiler;
    uint64_t gap_ns = greater(SURVEY_GAP_NS, excess(collector->now_ns, watch->info.start_ns) / 10);
    uint64_t before_ns;
    uint64_t loading_ns;

    if (!compiler->surveyed_ns
        || (compiler->has_missed && collector->now_ns >= compiler->surveyed_ns + gap_ns)) {
        compiler->has_missed = false;
        remote_refresh(watch->remote);
        compiler->surveyed_ns = collector->now_ns;
    }
    if (compiler->generation == remote_generation(watch->remote))
        return;
    compiler->generation = remote_generation(watch->remote);
    before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    loading_ns = collector->symbolizer->loading_cpu_ns;
    if (compiler->kind == COMPILER_OTHER)
        find_kind(compiler, watch->remote);
    find_gdb_list(compiler, watch->remote);
    /* Like the reading of symbols, this is done once, and no lower rate would make it cheaper. */
    collector->symbolizer->loading_cpu_ns =
        loading_ns + clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
    compiler->has_foreign_code = count_compilers(watch->remote) > 1;
}

bool compiler_has_builtins_at(const struct watch *watch, uint64_t address)
{
    const struct image *image = watch->remote ? remote_known_image(watch->remote, address) : NULL;

    return image
           && (is_v8(text_file_name(image->path)) || is_shared_v8(text_file_name(image->path)));
}

/* V8 lists its functions, but not the regular expressions that may take their place. Memory is
 * given out from a gap's start, so those overwrite these bytes, which nothing else changes. */
uint64_t compiler_read_mark(void *watch, uint64_t start)
{
    const struct watch *process = watch;
    uint32_t mark = 0;

    if (!process->remote || process->ended
        || !remote_read(process->remote, start, &mark, sizeof mark))
        return 0;
    return mark;
}

/* HotSpot's map is a picture of one moment. The one that it writes as it exits serves for the last
 * samples, whose code cannot be read any more. */
static void read_perf_map(const struct collector *collector, struct watch *watch)
{
    struct compiler *compiler = watch->compiler;
    bool of_java = compiler->kind == COMPILER_HOTSPOT;
    struct perf_map_reading reading = {of_java, compiler_read_mark, watch};

    if (of_java && (!watch->ended || compiler->is_late))
        return;
    if (compiler->perf_map.fd < 0)
        jit_files_open_perf_map(collector, watch,
                                of_java ? compiler->round_ns : watch->info.start_ns);
    perf_map_read(&compiler->perf_map, &reading);
}

/* Where code has no names, its callers would only be more frames without them. */
static void give_hints(struct compiler *compiler, struct jit_hints *hints)
{
    if (compiler->jvm_is_readable && !compiler->jvm_is_hinted) {
        compiler->jvm_is_hinted = hotspot_give_hints(&compiler->jvm, hints);
    } else if (compiler->kind == COMPILER_V8) {
        jit_hints_set_range(&hints->builtins, compiler->builtins);
        hints->keeps_frame_pointers = compiler->perf_map.fd >= 0 || compiler->jitdump.file.fd >= 0;
    } else if (compiler->kind == COMPILER_JULIA) {
        hints->keeps_frame_pointers =
            compiler->jitdump.file.fd >= 0 || compiler->gdb_list.code.count > 0;
    }
    if (compiler->has_foreign_code)
        hints->keeps_frame_pointers = false;
}

static void advance_era(struct compiler *compiler, struct segment_header *header)
{
    struct code_map *maps[] = {&compiler->perf_map.code, &compiler->jitdump.file.code,
                               &compiler->gdb_list.code, &compiler->jvm_blobs,
                               &compiler->jvm_methods};

    compiler->era++;
    if (header)
        header->jit.era = compiler->era;
    for (size_t i = 0; i < sizeof maps / sizeof(struct code_map *); i++)
        maps[i]->next_era = compiler->era + 1;
}

void compiler_catch_up(struct collector *collector, struct watch *watch)
{
    struct compiler *compiler = watch->compiler;
    bool is_alive = watch->remote && !watch->ended;

    advance_era(compiler, watch->header);
    compiler->read_ns = clock_ns(CLOCK_MONOTONIC);
    compiler->is_late = excess(watch->alive_ns, compiler->round_ns) > JVM_TRUST_NS;
    if (compiler->is_late)
        compiler->jvm_blobs.doubt_era = compiler->jvm_methods.doubt_era = compiler->era + 1;
    if (watch->remote)
        remote_begin_visit(watch->remote);
    if (is_alive) {
        survey(collector, watch);
        gdb_list_read(&compiler->gdb_list, watch->remote);
    } else if (watch->remote && compiler->kind == COMPILER_OTHER
               && remote_library(watch->remote, is_jvm)) {
        compiler->kind = COMPILER_HOTSPOT;
    }
    read_perf_map(collector, watch);
    if (compiler->jitdump.file.fd < 0)
        jit_files_open_jitdump(collector, watch);
    jitdump_read(&compiler->jitdump);
    if (is_alive && watch->header)
        give_hints(compiler, &watch->header->jit);
    advance_era(compiler, watch->header);
    /* What was read before the era's start says nothing of its samples. */
    if (watch->remote)
        remote_begin_visit(watch->remote);
}
