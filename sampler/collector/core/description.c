#include "sampler/collector/core/description.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/inject/environment.h"
#include "common/inject/inspect.h"
#include "sampler/collector/core/procfs.h"

#define WORDS_BYTES_MAX (2 * MIB)

/* A file of texts that each end in a NUL, as a list that ends in NULL. */
struct word_list {
    struct buffer text;
    VECTOR(char *) words;
};

static char **read_words(struct word_list *list, int process_fd, const char *name)
{
    static char *none[] = {NULL};
    int fd = openat(process_fd, name, O_RDONLY | O_CLOEXEC);

    if (fd >= 0)
        buffer_read_fd(&list->text, fd, WORDS_BYTES_MAX);
    close_if_open(fd);
    for (size_t at = 0; at < list->text.size; at += strlen(list->text.data + at) + 1)
        vector_push(&list->words, list->text.data + at);
    return vector_push(&list->words, NULL) == 0 ? list->words.items : none;
}

static void release_words(struct word_list *list)
{
    buffer_release(&list->text);
    vector_release(&list->words);
}

static bool is_in_container(const struct collector *collector, int process_fd)
{
    char path[sizeof "root" + PATH_MAX];
    struct stat theirs;
    struct stat ours;

    snprintf(path, sizeof path, "root%s", collector->settings.segments);
    if (faccessat(process_fd, path, W_OK, 0) < 0)
        return errno == ENOENT || errno == EROFS;
    return fstatat(process_fd, "root", &theirs, 0) == 0 && stat("/", &ours) == 0
           && (theirs.st_dev != ours.st_dev || theirs.st_ino != ours.st_ino);
}

static bool is_excluded(const struct collector *collector, const char *executable, char **argv)
{
    const char *list = collector->settings.exclude;

    return environment_list_has(list, text_file_name(executable))
           || (argv[0] && environment_list_has(list, text_file_name(argv[0])));
}

static enum obstacle find_obstacle(const struct collector *collector, int process_fd, char **envp)
{
    const char *segments = environment_find(envp, ENV_SEGMENTS);
    enum obstacle obstacle;
    char program[64];

    /* Linux keeps a process's files from its own user once it has changed its identity. */
    if (faccessat(process_fd, "exe", F_OK, 0) < 0)
        return OBSTACLE_SETUID;
    if (collector->settings.outside_alone)
        return OBSTACLE_CHOSEN;
    snprintf(program, sizeof program, "/proc/self/fd/%d/exe", process_fd);
    obstacle = inspect_program(program);
    if (obstacle != OBSTACLE_NONE)
        return obstacle;
    if (is_in_container(collector, process_fd))
        return OBSTACLE_HIDDEN;
    if (!segments || strcmp(segments, collector->settings.segments) != 0
        || !preload_has_sampler(environment_find(envp, "LD_PRELOAD")))
        return OBSTACLE_ENVIRONMENT;
    return OBSTACLE_UNEXPLAINED;
}

/* Of `ld.so [OPTION]... PROGRAM`: returns the words from the program on, and writes its path. */
static char **skip_loader(int process_fd, char **argv, char *executable, size_t size)
{
    static const char options_with_value[] = "--library-path,--preload,--audit,--argv0,"
                                             "--inhibit-rpath,--glibc-hwcaps-prepend,"
                                             "--glibc-hwcaps-mask";
    char **word = argv + (argv[0] != NULL);
    char folder[PATH_MAX] = "";

    while (*word && text_starts_with(*word, "--"))
        word += word[1] && environment_list_has(options_with_value, *word) ? 2 : 1;
    if (!*word)
        return argv;
    if (**word != '/' && readlinkat(process_fd, "cwd", folder, sizeof folder - 2) > 0)
        folder[strlen(folder)] = '/';
    if (strlen(folder) + strlen(*word) >= size)
        return argv;
    stpcpy(stpcpy(executable, folder), *word + (text_starts_with(*word, "./") ? 2 : 0));
    return word;
}

void description_read(const struct collector *collector, int process_fd, struct process_info *info)
{
    struct word_list arguments = {0};
    struct word_list variables = {0};
    char **argv = read_words(&arguments, process_fd, "cmdline");
    char **envp = read_words(&variables, process_fd, "environ");
    char executable[sizeof info->executable] = "";

    if (readlinkat(process_fd, "exe", executable, sizeof executable - 1) > 0)
        procfs_drop_deleted_mark(executable);
    else
        snprintf(executable, sizeof executable, "%s", argv[0] ?: "");
    if (inspect_is_called_a_loader(executable))
        argv = skip_loader(process_fd, argv, executable, sizeof executable);
    process_info_describe(info, executable, argv, envp);
    info->obstacle = is_excluded(collector, executable, argv)
                         ? OBSTACLE_EXCLUDED
                         : find_obstacle(collector, process_fd, envp);
    release_words(&arguments);
    release_words(&variables);
}
