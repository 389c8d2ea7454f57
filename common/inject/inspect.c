#include "common/inject/inspect.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/inject/environment.h"

#define INTERPRETER_NESTING 4
#define OUR_LOADER "ld-linux-x86-64.so"
#define LOADER_VERSIONS_WITHIN 16384

/* The latest version that the sampler asks of glibc, wherever it is built. Its loader names it too.
 */
#define NEEDED_GLIBC "GLIBC_2.4"

/* Linkers put the program headers and the loader's name at the front. */
union file_start {
    char text[1024];
    Elf64_Ehdr elf;
};

/* The table of sections comes last. */
static size_t elf_file_size(const Elf64_Ehdr *header)
{
    return header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
}

static bool read_at(int fd, void *to, size_t size, uint64_t offset)
{
    return syscall(SYS_pread64, fd, to, size, offset) == (long)size;
}

static bool read_cached(int fd, const union file_start *start, void *to, size_t size,
                        uint64_t offset)
{
    if (offset >= sizeof *start || size >= sizeof *start - offset)
        return read_at(fd, to, size, offset);
    memcpy(to, start->text + offset, size);
    return true;
}

/* A loader names the versions of glibc that it serves near the start of its file. */
static bool loader_is_too_old(const char *path)
{
    char text[512];
    const size_t overlap = sizeof NEEDED_GLIBC;
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool found = false;

    if (fd < 0)
        return false;
    for (size_t at = 0; !found && at < LOADER_VERSIONS_WITHIN; at += sizeof text - overlap)
        found = read_at(fd, text, sizeof text, at)
                && memmem(text, sizeof text, NEEDED_GLIBC, strlen(NEEDED_GLIBC));
    syscall(SYS_close, fd);
    return !found;
}

static size_t our_loader_size = SIZE_MAX;

void inspect_prepare(void)
{
    const Elf64_Ehdr *ours = (const Elf64_Ehdr *)getauxval(AT_BASE);

    our_loader_size = ours ? elf_file_size(ours) : 0;
}

/* By its size, which is much cheaper to learn than its content. */
static bool is_our_loader(const char *path)
{
    struct stat status;

    if (our_loader_size == SIZE_MAX)
        inspect_prepare();
    return our_loader_size > 0 && syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0
           && (size_t)status.st_size == our_loader_size;
}

/* musl, or a glibc from before 2.4, would refuse to start the program. */
static enum obstacle inspect_loader(int fd, const union file_start *start, const Elf64_Phdr *header)
{
    char loader[512] = "";

    if (header->p_filesz >= sizeof loader
        || !read_cached(fd, start, loader, header->p_filesz, header->p_offset))
        return OBSTACLE_NONE;
    return !is_our_loader(loader) && loader_is_too_old(loader) ? OBSTACLE_FOREIGN : OBSTACLE_NONE;
}

bool inspect_is_called_a_loader(const char *path)
{
    const char *name = text_file_name(path);

    return text_starts_with(name, OUR_LOADER) || text_starts_with(name, "ld.so")
           || text_starts_with(name, "ld-2.");
}

static enum obstacle inspect_elf(int fd, const union file_start *start, const char *path)
{
    if (start->elf.e_ident[EI_CLASS] != ELFCLASS64 || start->elf.e_machine != EM_X86_64)
        return OBSTACLE_FOREIGN;
    for (unsigned i = 0; i < start->elf.e_phnum; i++) {
        Elf64_Phdr header;

        if (!read_cached(fd, start, &header, sizeof header, start->elf.e_phoff + i * sizeof header))
            return OBSTACLE_NONE;
        if (header.p_type == PT_INTERP)
            return inspect_loader(fd, start, &header);
    }
    return inspect_is_called_a_loader(path) ? OBSTACLE_NONE : OBSTACLE_STATIC;
}

static bool changes_identity(const struct stat *status)
{
    return ((status->st_mode & S_ISUID) && status->st_uid != getuid())
           || ((status->st_mode & S_ISGID) && status->st_gid != getgid());
}

/* Leaves a script's interpreter in `interpreter`, which may be `path`; else leaves it empty. */
static enum obstacle inspect_file(const char *path, char interpreter[256])
{
    enum obstacle obstacle = OBSTACLE_NONE;
    union file_start start = {.text = ""};
    struct stat status;
    int fd = -1;

    if (syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 && S_ISREG(status.st_mode)
        && (status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH))) {
        obstacle = changes_identity(&status) ? OBSTACLE_SETUID : OBSTACLE_NONE;
        fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    }
    if (fd >= 0) {
        syscall(SYS_pread64, fd, start.text, sizeof start.text - 1, 0L);
        if (obstacle == OBSTACLE_NONE && memcmp(start.text, ELFMAG, SELFMAG) == 0)
            obstacle = inspect_elf(fd, &start, path);
        syscall(SYS_close, fd);
    }
    interpreter[0] = '\0';
    if (text_starts_with(start.text, "#!")) {
        const char *name = start.text + 2 + strspn(start.text + 2, " \t");
        size_t length = strcspn(name, " \t\n");

        if (length < 256) {
            memcpy(interpreter, name, length);
            interpreter[length] = '\0';
        }
    }
    return obstacle;
}

bool inspect_is_container_runtime(const char *path)
{
    return environment_list_has("apptainer,singularity,run-singularity,enroot,podman,podman-hpc,"
                                "ch-run,shifter,sarus,runc,crun,udocker,proot",
                                text_file_name(path));
}

enum obstacle inspect_program(const char *path)
{
    char interpreter[256];
    enum obstacle obstacle;

    if (inspect_is_container_runtime(path))
        return OBSTACLE_HIDDEN;
    obstacle = inspect_file(path, interpreter);
    for (int depth = 0; interpreter[0] && depth < INTERPRETER_NESTING; depth++)
        obstacle = inspect_file(interpreter, interpreter);
    return obstacle;
}

bool inspect_is_whole_library(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    Elf64_Ehdr header;
    char last;
    bool whole;

    if (fd < 0)
        return false;
    whole = read_at(fd, &header, sizeof header, 0) && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0
            && header.e_type == ET_DYN && read_at(fd, &last, 1, elf_file_size(&header) - 1);
    close(fd);
    return whole;
}

const char *inspect_search_path(const char *name, const char *search_path,
                                char found[INSPECT_PATH_BYTES])
{
    const char *folder = search_path ? search_path : "/bin:/usr/bin";
    size_t name_size = strlen(name) + 1;

    if (strchr(name, '/'))
        return name;
    for (;;) {
        size_t length = strcspn(folder, ":");

        if (length + 1 + name_size <= INSPECT_PATH_BYTES) {
            memcpy(found, folder, length);
            found[length] = '/';
            memcpy(found + length + (length > 0), name, name_size);
            if (syscall(SYS_faccessat, AT_FDCWD, found, X_OK) == 0)
                return found;
        }
        if (folder[length] == '\0')
            return NULL;
        folder += length + 1;
    }
}
