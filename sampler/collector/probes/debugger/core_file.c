#include "sampler/collector/probes/debugger/core_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/procfs.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "sampler/collector/core/procfs.h"

/* The note of the process follows that of its first thread. */
#define NOTE_BYTES_READ 4096
#define FILES_READ_MAX 16

/* A file server's clock stamps the file. */
#define CLOCK_SLACK_S 600

void core_naming_read(struct core_naming *naming)
{
    char adds_pid[8] = "";

    if (!procfs_read(AT_FDCWD, "/proc/sys/kernel/core_pattern", naming->pattern,
                     sizeof naming->pattern))
        naming->pattern[0] = '\0';
    naming->pattern[strcspn(naming->pattern, "\n")] = '\0';
    procfs_read(AT_FDCWD, "/proc/sys/kernel/core_uses_pid", adds_pid, sizeof adds_pid);
    naming->adds_pid = adds_pid[0] == '1' && !strstr(naming->pattern, "%p");
}

const char *core_naming_handler(struct core_naming *naming)
{
    char *program = naming->pattern + strspn(naming->pattern, "|@ ");

    if (naming->pattern[0] != '|' && naming->pattern[0] != '@')
        return NULL;
    program[strcspn(program, " ")] = '\0';
    return text_file_name(program);
}

static void put_literal(FILE *out, char character)
{
    if (strchr("*?[\\", character))
        fputc('\\', out);
    fputc(character, out);
}

/* Of the pattern's fields only the pid is known; the others match anything. */
static void put_glob(FILE *out, const struct core_naming *naming,
                     const struct dead_process *process)
{
    for (const char *at = process->folder; naming->pattern[0] != '/' && *at; at++)
        put_literal(out, *at);
    if (naming->pattern[0] != '/')
        fputc('/', out);
    for (const char *at = naming->pattern; *at; at++) {
        if (*at != '%')
            put_literal(out, *at);
        else if (!at[1])
            break;
        else if (*++at == 'p')
            fprintf(out, "%u", process->pid);
        else
            fputc(*at == '%' ? '%' : '*', out);
    }
    if (naming->adds_pid)
        fprintf(out, ".%u", process->pid);
}

static uint32_t pid_in_notes(Elf_Data *notes)
{
    size_t name_at;
    size_t content_at;
    prpsinfo_t info;
    GElf_Nhdr note;

    for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name_at, &content_at));) {
        if (note.n_type == NT_PRPSINFO && note.n_descsz == sizeof info) {
            memcpy(&info, (char *)notes->d_buf + content_at, sizeof info);
            return (uint32_t)info.pr_pid;
        }
    }
    return 0;
}

/* The kernel puts the notes into the first segment. */
static uint32_t pid_in_core(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    uint32_t pid = 0;
    GElf_Phdr segment;

    if (gelf_getphdr(elf, 0, &segment) && segment.p_type == PT_NOTE)
        pid = pid_in_notes(elf_getdata_rawchunk(
            elf, (off_t)segment.p_offset, lesser(segment.p_filesz, NOTE_BYTES_READ), ELF_T_NHDR));
    elf_end(elf);
    close_if_open(fd);
    return pid;
}

static bool choose(const glob_t *files, const struct dead_process *process, char path[PATH_MAX])
{
    struct stat status;

    for (size_t i = 0, read = 0; i < files->gl_pathc && read < FILES_READ_MAX; i++) {
        if (stat(files->gl_pathv[i], &status) < 0 || !S_ISREG(status.st_mode)
            || status.st_mtime + CLOCK_SLACK_S < process->start)
            continue;
        read++;
        if (pid_in_core(files->gl_pathv[i]) == process->pid)
            return snprintf(path, PATH_MAX, "%s", files->gl_pathv[i]) < PATH_MAX;
    }
    return false;
}

bool core_file_find(const struct core_naming *naming, const struct dead_process *process,
                    char path[PATH_MAX])
{
    char *pattern = NULL;
    glob_t files = {0};
    bool found;
    size_t size;
    FILE *out;

    if (naming->pattern[0] != '/' && !*process->folder)
        return false;
    out = open_memstream(&pattern, &size);
    if (!out)
        return false;
    put_glob(out, naming, process);
    elf_version(EV_CURRENT);
    found =
        fclose(out) == 0 && glob(pattern, 0, NULL, &files) == 0 && choose(&files, process, path);
    globfree(&files);
    free(pattern);
    return found;
}
