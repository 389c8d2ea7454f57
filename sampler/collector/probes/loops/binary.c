#include "sampler/collector/probes/loops/binary.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/files.h"
#include "common/base/text.h"

#define SEARCHED_BYTES_MAX (32 * MIB)
#define CHECKED_BYTES_MAX (2 * MIB) /* decoded to tell an instruction from its look-alikes */
#define CHUNK_BYTES (64 * KIB)
#define SIGN_BYTES_MAX 3

static bool read_exactly(int fd, void *to, size_t size, uint64_t offset)
{
    return offset <= INT64_MAX && pread(fd, to, size, (off_t)offset) == (ssize_t)size;
}

int binary_open(struct binary *binary, const struct symbolizer *symbolizer, uint32_t module)
{
    const char *path = state_text(symbolizer->state, symbolizer->state->modules[module].path);
    Elf64_Ehdr head;

    *binary = (struct binary){.fd = symbolizer_open(symbolizer, module),
                              .symbols = symbolizer->symbols[module]};
    if (binary->fd < 0 || !read_exactly(binary->fd, &head, sizeof head, 0)
        || head.e_ident[EI_CLASS] != ELFCLASS64 || head.e_machine != EM_X86_64)
        return -1;
    binary->segment_count = lesser(head.e_phnum, SEGMENTS_MAX);
    if (!read_exactly(binary->fd, binary->segments, binary->segment_count * sizeof(Elf64_Phdr),
                      head.e_phoff))
        return -1;
    /* A collector that took over from another has not read the files of processes that are gone. */
    if (!symbolizer->tried[module] && symbolizer->state->modules[module].reads_begun == 0)
        binary->symbols = binary->loaded = symbols_load(binary->fd, path, symbolizer->debug_dirs);
    return binary->symbols ? 0 : -1;
}

void binary_close(struct binary *binary)
{
    symbols_destroy(binary->loaded);
    close_if_open(binary->fd);
    *binary = (struct binary){.fd = -1};
}

static bool read_at(const void *file, uint64_t address, void *to, size_t size)
{
    const struct binary *binary = file;

    for (size_t i = 0; i < binary->segment_count; i++) {
        const Elf64_Phdr *segment = &binary->segments[i];
        uint64_t offset = address - segment->p_vaddr;

        if (segment->p_type == PT_LOAD && offset < segment->p_filesz
            && size <= segment->p_filesz - offset)
            return read_exactly(binary->fd, to, size, segment->p_offset + offset);
    }
    return false;
}

/* The function is what the collector charges samples to, by whatever names it. */
size_t binary_function_size(const struct binary *binary, uint64_t start)
{
    size_t inside = 0;
    size_t outside = 16;

    for (; symbols_find(binary->symbols, start + outside).start == start; outside *= 2) {
        if (outside >= FUNCTION_BYTES_MAX)
            return 0;
        inside = outside;
    }
    while (outside - inside > 1) {
        size_t middle = (inside + outside) / 2;

        if (symbols_find(binary->symbols, start + middle).start == start)
            inside = middle;
        else
            outside = middle;
    }
    return outside;
}

static bool matches_any(const char *text, const char *const patterns[])
{
    while (*patterns && fnmatch(*patterns, text, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

static bool never_returns(const void *file, uint64_t target, uint64_t return_address)
{
    static const char *const last_calls[] = {
        "abort",
        "exit",
        "_exit",
        "*longjmp",
        "__longjmp_chk",
        "pthread_exit",
        "err",
        "errx",
        "__assert_fail",
        "__stack_chk_fail*",
        "__cxa_throw*",
        "__cxa_rethrow",
        "__cxa_bad_*",
        "_Unwind_Resume",
        "_ZSt*__throw_*",
        "_ZSt9terminatev",
        "__clang_call_terminate",
        "_gfortran_runtime_error*",
        "_gfortran_os_error*",
        "_gfortran_stop_*",
        "_gfortran_error_stop_*",
        "_ZN4core*panic*",
        "_ZN4core*_fail*",
        "runtime.panic*",
        "runtime.gopanic",
        "runtime.throw",
        "runtime.morestack*", /* does return, to a jump to the function's start */
        NULL};
    const struct binary *binary = file;
    const char *name = target ? symbols_find(binary->symbols, target).name : NULL;

    if (!name)
        name = linkage_called(symbols_linkage(binary->symbols), binary->fd, return_address);
    return name && matches_any(name, last_calls);
}

int binary_outline(const struct binary *binary, uint64_t start, size_t size,
                   struct outline *outline)
{
    const struct surroundings surroundings = {read_at, never_returns, binary};
    uint8_t *bytes = malloc(size);
    int result = -1;

    if (bytes && read_at(binary, start, bytes, size))
        result = outline_make(outline, &(struct machine_code){bytes, size, start}, &surroundings);
    free(bytes);
    return result;
}

/* The same bytes are also parts of other instructions. What cannot be checked counts as one. */
static bool may_be_instruction(const struct binary *binary, uint64_t address, size_t *checked)
{
    uint64_t start = symbols_find(binary->symbols, address).start;
    size_t size = address - start + 1;
    uint8_t *bytes;
    bool may;

    *checked += size;
    bytes = *checked <= CHECKED_BYTES_MAX ? malloc(size) : NULL;
    may = !bytes || !read_at(binary, start, bytes, size)
          || decoder_reaches(&(struct machine_code){bytes, size, start}, size - 1);
    free(bytes);
    return may;
}

static bool may_hold(const struct binary *binary, const struct machine_code *chunk,
                     const char *sign, size_t *checked)
{
    const uint8_t *end = chunk->bytes + chunk->size;

    for (const uint8_t *at = chunk->bytes;
         (at = memmem(at, (size_t)(end - at), sign, strlen(sign))); at++) {
        if (may_be_instruction(binary, chunk->address + (uint64_t)(at - chunk->bytes), checked))
            return true;
    }
    return false;
}

static bool segment_has_only_sse(const struct binary *binary, const Elf64_Phdr *segment,
                                 size_t *checked)
{
    static const char cpuid[] = "\x0f\xa2";
    static const char vzeroupper[] = "\xc5\xf8\x77"; /* ends each function that uses AVX's width */
    static uint8_t bytes[CHUNK_BYTES + SIGN_BYTES_MAX];

    for (uint64_t done = 0; done < segment->p_filesz; done += CHUNK_BYTES) {
        struct machine_code chunk = {bytes, lesser(sizeof bytes, segment->p_filesz - done),
                                     segment->p_vaddr + done};

        if (!read_at(binary, chunk.address, bytes, chunk.size)
            || may_hold(binary, &chunk, cpuid, checked)
            || may_hold(binary, &chunk, vzeroupper, checked))
            return false;
    }
    return true;
}

bool binary_has_only_sse(const struct binary *binary)
{
    uint64_t searched = 0;
    size_t checked = 0;

    for (size_t i = 0; i < binary->segment_count; i++) {
        const Elf64_Phdr *segment = &binary->segments[i];

        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        searched += lesser(segment->p_filesz, SEARCHED_BYTES_MAX + 1);
        if (searched > SEARCHED_BYTES_MAX || !segment_has_only_sse(binary, segment, &checked))
            return false;
    }
    return true;
}

static bool is_in_conda_environment(const char *path)
{
    for (const char *end = strchr(path, '/'); end; end = strchr(end + 1, '/')) {
        char mark[PATH_MAX];

        if (!text_starts_with(end, "/lib") && !text_starts_with(end, "/bin"))
            continue;
        snprintf(mark, sizeof mark, "%.*s/conda-meta", (int)(end - path), path);
        if (access(mark, F_OK) == 0)
            return true;
    }
    return false;
}

/* Root owns the system's files, and users own what a package manager fetched for them. */
bool binary_is_users_own(const struct binary *binary, const char *path)
{
    static const char *const installed[] = {"/usr/*",
                                            "/lib*/*",
                                            "/bin/*",
                                            "/sbin/*",
                                            "/memfd*",
                                            "*/site-packages/*",
                                            "*/dist-packages/*",
                                            "*/node_modules/*",
                                            "*/.julia/*",
                                            NULL};
    struct statvfs system;
    struct stat status;

    return fstat(binary->fd, &status) == 0 && status.st_uid == getuid()
           && fstatvfs(binary->fd, &system) == 0 && !(system.f_flag & ST_RDONLY)
           && !matches_any(path, installed) && !is_in_conda_environment(path);
}
