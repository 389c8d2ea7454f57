#include "sampler/collector/jit/jit_files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/inject/jit_variables.h"
#include "sampler/collector/jit/compiler_state.h"
#include "sampler/collector/jit/perf_map.h"

/* LLVM makes a folder of its own for each process. */
#define OUR_JITDUMP_FORMAT "%s/" JIT_DUMP_FOLDER "/.debug/jit/*/" JITDUMP_NAME_FORMAT

static uint64_t calendar_ns(const struct collector *collector, uint64_t monotonic_ns)
{
    return monotonic_ns + collector->state->totals->epoch_offset_ns;
}

/* Returns the folder that `path` starts from, or -1. The process's own /tmp is known only if it was
 * seen alive. A compiler names its files for the pid that it sees, which here may be another's. */
static int locate_perf_map(const struct collector *collector, const struct watch *watch,
                           char path[PATH_MAX])
{
    int fd = watch->compiler ? watch->compiler->temporary_fd : -1;

    if (fd < 0 && watch->info.pid_namespace != collector->pid_namespace)
        return -1;
    snprintf(path, PATH_MAX, "%s" PERF_MAP_NAME_FORMAT, fd < 0 ? PERF_MAP_FOLDER "/" : "",
             watch->info.pid);
    return fd < 0 ? AT_FDCWD : fd;
}

/* Containers that share /tmp may have a pid in common, and then write over each other's lines. */
static void refuse_if_shared(const struct collector *collector, struct watch *watch)
{
    struct code_file *file = &watch->compiler->perf_map;

    for (size_t i = 0; i < collector->watch_count; i++) {
        const struct watch *other = collector->watches[i];

        if (other->compiler && other->info.pid_namespace != watch->info.pid_namespace
            && other->info.pid == watch->info.pid && other->compiler->perf_map.inode == file->inode
            && other->compiler->perf_map.device == file->device) {
            code_file_refuse(&other->compiler->perf_map);
            code_file_refuse(file);
        }
    }
}

void jit_files_open_perf_map(const struct collector *collector, struct watch *watch,
                             uint64_t since_ns)
{
    char path[PATH_MAX];
    int folder_fd = locate_perf_map(collector, watch, path);

    if (folder_fd != -1
        && code_file_open(&watch->compiler->perf_map, folder_fd, path,
                          calendar_ns(collector, since_ns)))
        refuse_if_shared(collector, watch);
}

static bool is_jitdump(const char *name)
{
    return fnmatch("jit-[0-9]*.dump", name, 0) == 0;
}

static bool is_julia(const struct watch *watch)
{
    return text_starts_with(text_file_name(watch->info.executable), "julia");
}

/* For a process that ended before its mappings were read. */
static bool find_our_jitdump(const struct collector *collector, const struct watch *watch,
                             char path[PATH_MAX])
{
    char pattern[2 * PATH_MAX];
    glob_t found = {0};
    bool is_one;

    if (!is_julia(watch) || watch->info.pid_namespace != collector->pid_namespace)
        return false;
    snprintf(pattern, sizeof pattern, OUR_JITDUMP_FORMAT, collector->settings.segments,
             watch->info.pid);
    is_one = glob(pattern, GLOB_NOSORT, NULL, &found) == 0 && found.gl_pathc == 1;
    if (is_one)
        snprintf(path, PATH_MAX, "%s", found.gl_pathv[0]);
    globfree(&found);
    return is_one;
}

/* A compiler maps its jitdump so that perf finds it. A fork inherits that mapping, but not the code
 * that is listed afterwards. */
static bool find_jitdump(const struct collector *collector, const struct watch *watch,
                         char path[PATH_MAX])
{
    const char *mapped = watch->remote ? remote_library(watch->remote, is_jitdump) : NULL;
    char name[sizeof "jit-4294967295.dump"];

    if (!mapped)
        return watch->ended && find_our_jitdump(collector, watch, path);
    snprintf(name, sizeof name, JITDUMP_NAME_FORMAT, watch->info.pid);
    snprintf(path, PATH_MAX, "%s", mapped);
    return strcmp(text_file_name(mapped), name) == 0;
}

void jit_files_open_jitdump(const struct collector *collector, struct watch *watch)
{
    struct code_file *file = &watch->compiler->jitdump.file;
    uint64_t since_ns = calendar_ns(collector, watch->info.start_ns);
    char inner[sizeof "root" + PATH_MAX];
    char path[PATH_MAX];

    if (!find_jitdump(collector, watch, path))
        return;
    snprintf(inner, sizeof inner, "root%s", path);
    if (!code_file_open(file, watch->loader.process_fd, inner, since_ns) && watch->ended)
        code_file_open(file, AT_FDCWD, path, since_ns);
}

bool jit_files_is_node(const struct watch *watch)
{
    return fnmatch("node?(js)*([-0-9])", text_file_name(watch->info.executable), FNM_EXTMATCH) == 0;
}

void jit_files_remove_perf_map(const struct collector *collector, const struct watch *watch)
{
    char path[PATH_MAX];
    struct stat status;
    int folder_fd;

    if (!jit_files_is_node(watch) || strstr(watch->info.command, "--perf")
        || faccessat(dirfd(collector->folder), JIT_NODE_MARK, F_OK, 0) < 0)
        return;
    folder_fd = locate_perf_map(collector, watch, path);
    if (folder_fd != -1 && fstatat(folder_fd, path, &status, AT_SYMLINK_NOFOLLOW) == 0
        && code_file_is_of_process(&status, calendar_ns(collector, watch->info.start_ns)))
        unlinkat(folder_fd, path, 0);
}

void jit_files_remove_jitdump(const struct collector *collector, const struct watch *watch)
{
    char path[PATH_MAX];

    if (!find_jitdump(collector, watch, path)
        || !text_starts_with(path, collector->settings.segments) || unlink(path) < 0)
        return;
    *strrchr(path, '/') = '\0';
    rmdir(path);
}
