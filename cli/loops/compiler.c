#include "cli/loops/compiler.h"

#include <errno.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/child.h"
#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/base/vector.h"

#define PATIENCE_MS 120000
#define OUTPUT_BYTES_MAX (256 * MIB)
#define DUMP_STYLE "-lineno-uid-blocks-vops"
#define NOT_FOUND_STATUS 127

/* The loop that gcc judges must be the source's: not inlined, peeled or unrolled, and with all its
 * stores, its tests for NaN and the lines that only OpenMP compiles. Sums may be reordered, as
 * OpenMP's reductions do, and no loop is too short to look at. */
#define ANALYSIS_FLAGS                                                                             \
    "-O1 -g0 -fno-lto -fopenmp -fno-fast-math -fassociative-math -fno-signed-zeros "               \
    "-fno-trapping-math -fno-math-errno -fno-inline -fno-thread-jumps -fno-tree-dominator-opts "   \
    "-fno-tree-sra -fno-tree-dse --param max-completely-peel-times=0 "                             \
    "--param parloops-min-per-thread=2 -ftree-parallelize-loops=2 -fopt-info-loop-optimized"
#define TRIAL_FLAGS "-O0 -g0 -fno-lto -fopenmp"
#define COMMON_FLAGS                                                                               \
    "-S -w -fno-diagnostics-show-caret -fdiagnostics-color=never -fmessage-length=0"

/* A command in the making, whose words are its own. */
struct command_words {
    VECTOR(char *) list;
    bool failed;
};

enum language language_of(const char *path)
{
    const char *extension = strrchr(text_file_name(path), '.') ?: "";

    if (strcmp(extension, ".c") == 0)
        return LANGUAGE_C;
    if (text_is_one_of(extension, ".f90|.F90|.f95|.F95|.f03|.F03|.f08|.F08"))
        return LANGUAGE_FORTRAN;
    return text_is_one_of(extension, ".f|.F|.for|.FOR") ? LANGUAGE_FIXED_FORTRAN : LANGUAGE_OTHER;
}

const char *source_line(const char *source, long line)
{
    for (; source && line > 1; line--) {
        source = strchr(source, '\n');
        source = source ? source + 1 : NULL;
    }
    return source;
}

const char *compiler_error(const char *messages)
{
    const char *error = strcasestr(messages, "error: ");

    return error ? error + strlen("error: ") : messages;
}

__attribute__((format(printf, 2, 3))) static void add_word(struct command_words *words,
                                                           const char *format, ...)
{
    va_list arguments;
    char *word = NULL;

    va_start(arguments, format);
    if (vasprintf(&word, format, arguments) < 0)
        word = NULL;
    va_end(arguments);
    if (!word || vector_push(&words->list, word) < 0) {
        free(word);
        words->failed = true;
    }
}

static void add_words(struct command_words *words, const char *text)
{
    for (text += strspn(text, " \t\n"); *text; text += strspn(text, " \t\n")) {
        size_t length = strcspn(text, " \t\n");

        add_word(words, "%.*s", (int)length, text);
        text += length;
    }
}

static const char *program_of(const struct compilation *compilation)
{
    return compilation->choice.program ?: "gcc";
}

/* The user's flags come first, so that ours prevail. */
static void begin_command(struct command_words *words, const struct compilation *compilation)
{
    int folder_length = (int)(text_file_name(compilation->path) - compilation->path);

    add_words(words, "/usr/bin/env LC_ALL=C");
    add_word(words, "%s", program_of(compilation));
    add_word(words, "-I%.*s.", folder_length, compilation->path);
    add_words(words, compilation->choice.flags ?: "");
    add_words(words, COMMON_FLAGS);
    if (language_of(compilation->path) != LANGUAGE_C)
        add_word(words, "-J%s", compilation->folder);
    add_word(words, "-o%s/code.s", compilation->folder);
    add_word(words, "%s/%s", compilation->folder, compilation->copy_name);
}

/* Returns the exit status, or -1. It releases the words. Both texts are then set. */
static int run_command(struct command_words *words, struct buffer *output, struct buffer *messages)
{
    int status = -1;

    if (!words->failed && vector_push(&words->list, NULL) == 0) {
        struct child_plan plan = {
            .argv = words->list.items, .envp = environ, .fds = {-1, -1, -1, -1}, .own_group = true};

        status = child_run(plan, deadline_in(PATIENCE_MS), OUTPUT_BYTES_MAX, output, messages);
    }
    for (size_t i = 0; i < words->list.count; i++)
        free(words->list.items[i]);
    vector_release(&words->list);
    if (buffer_append(output, "", 0) < 0 || buffer_append(messages, "", 0) < 0)
        return -1;
    return status >= 0 && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static int write_copy(const struct compilation *compilation, long line, const char *directive,
                      struct error *err)
{
    const char *rest = source_line(compilation->source, line) ?: compilation->source;
    char path[2 * PATH_MAX];
    FILE *file;

    snprintf(path, sizeof path, "%s/%s", compilation->folder, compilation->copy_name);
    file = fopen(path, "we");
    if (file) {
        fwrite(compilation->source, 1, (size_t)(rest - compilation->source), file);
        fprintf(file, "%s%s%s", directive, *directive ? "\n" : "", rest);
    }
    if (!file || fclose(file) != 0)
        return error_set(err, "cannot write %s: %s", path, strerror(errno));
    return 0;
}

/* A file with no function leaves no dump, which reads as an empty one. */
static int read_made_file(const struct compilation *compilation, const char *name,
                          struct buffer *content, struct error *err)
{
    char path[2 * PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", compilation->folder, name);
    if (access(path, F_OK) == 0 && buffer_read_file(content, path, OUTPUT_BYTES_MAX, err) < 0)
        return -1;
    return buffer_append(content, "", 0) < 0 ? error_set(err, "out of memory") : 0;
}

static int make_folder(struct compilation *compilation, struct error *err)
{
    char folder[PATH_MAX];

    snprintf(folder, sizeof folder, "%s/siteprof-loops.XXXXXX", getenv("TMPDIR") ?: "/tmp");
    if (!mkdtemp(folder))
        return error_set(err, "cannot make %s: %s", folder, strerror(errno));
    memcpy(compilation->folder, folder, sizeof folder);
    snprintf(compilation->copy_name, sizeof compilation->copy_name, "siteprof-copy%s",
             strrchr(compilation->path, '.'));
    return 0;
}

static int explain_failure(const struct compilation *compilation, int status, struct error *err)
{
    const char *error = status > 0 ? compiler_error(compilation->messages.data) : "";

    if (status < 0)
        return error_set(err, "%s did not finish", program_of(compilation));
    if (status == NOT_FOUND_STATUS)
        return error_set(err, "there is no %s to ask; --gcc names one", program_of(compilation));
    return error_set(err, "%s cannot compile the file (%.*s); --flags gives it options such as -I",
                     program_of(compilation), (int)strcspn(error, "\n"), error);
}

int compilation_analyse(struct compilation *compilation, struct error *err)
{
    struct command_words words = {0};
    struct buffer output = {0};
    int status;

    if (make_folder(compilation, err) < 0 || write_copy(compilation, 1, "", err) < 0)
        return -1;
    begin_command(&words, compilation);
    add_words(&words, ANALYSIS_FLAGS);
    add_word(&words, "-fdump-tree-ssa" DUMP_STYLE "=%s/early", compilation->folder);
    add_word(&words, "-fdump-tree-ivcanon" DUMP_STYLE "=%s/late", compilation->folder);
    status = run_command(&words, &output, &compilation->messages);
    buffer_release(&output);
    if (status != 0)
        return explain_failure(compilation, status, err);
    if (read_made_file(compilation, "early", &compilation->early, err) < 0)
        return -1;
    return read_made_file(compilation, "late", &compilation->late, err);
}

/* By the relocations with which x86-64 and aarch64 reach them. */
static bool uses_thread_locals(const char *assembly)
{
    static const char *const signs[] = {"tpoff", "@tlsgd", "@tlsld", "tprel", "tlsdesc"};

    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        if (strcasestr(assembly, signs[i]))
            return true;
    }
    return false;
}

int compilation_try(const struct compilation *compilation, long line, const char *directive,
                    struct trial *trial, struct error *err)
{
    struct command_words words = {0};
    struct buffer assembly = {0};
    int status;

    if (write_copy(compilation, line, directive, err) < 0)
        return -1;
    begin_command(&words, compilation);
    add_words(&words, TRIAL_FLAGS " -fmax-errors=0");
    add_words(&words, language_of(compilation->path) == LANGUAGE_C ? "-fdump-tree-original=stdout"
                                                                   : "-fdump-fortran-original");
    status = run_command(&words, &trial->parse, &trial->messages);
    if (status < 0)
        return explain_failure(compilation, status, err);
    trial->compiled = status == 0;
    status = trial->compiled ? read_made_file(compilation, "code.s", &assembly, err) : 0;
    trial->has_thread_locals = assembly.data && uses_thread_locals(assembly.data);
    buffer_release(&assembly);
    return status;
}

void trial_release(struct trial *trial)
{
    buffer_release(&trial->messages);
    buffer_release(&trial->parse);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void compilation_release(struct compilation *compilation)
{
    if (compilation->folder[0])
        nftw(compilation->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    buffer_release(&compilation->early);
    buffer_release(&compilation->late);
    buffer_release(&compilation->messages);
}
