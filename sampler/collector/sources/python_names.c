#include "sampler/collector/sources/python_names.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/python_path.h"
#include "common/base/text.h"
#include "sampler/collector/sources/python_scopes.h"
#include "sampler/collector/sources/source.h"

#define TOP_LEVEL "<module>"
#define SOURCE_FILE_BYTES_MAX (2 * MIB)

struct naming {
    struct source_info source;
    char qualified[SOURCE_TEXT_BYTES];
    char module[SOURCE_TEXT_BYTES]; /* with dots */
    char library[SOURCE_TEXT_BYTES];
    char name[2 * SOURCE_TEXT_BYTES];
};

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

/* "numpy/linalg/_linalg.py", or a frozen "importlib._bootstrap>", becomes a name with dots. */
static void name_module(struct naming *naming, const char *within)
{
    char *module = naming->module;
    char *suffix;

    snprintf(module, sizeof naming->module, "%.*s", (int)strcspn(within, ">"), within);
    suffix = strrchr(module, '.');
    if (suffix && matches(".py?(c|w)", suffix))
        *suffix = '\0';
    for (char *at = strchr(module, '/'); at; at = strchr(at, '/'))
        *at = '.';
}

/* A package offers the functions of its private modules as its own, and those of a module that is
 * named as the package is. */
static int public_length(const char *module)
{
    const char *previous = module;
    const char *end = strchrnul(module, '.');

    while (*end && end[1] != '_') {
        const char *next = strchrnul(end + 1, '.');

        if (next - end - 1 == end - previous && strncmp(previous, end + 1, end - previous) == 0)
            break;
        previous = end + 1;
        end = next;
    }
    return (int)(end - module);
}

static bool is_internal(const char *name)
{
    const char *last = strrchr(name, '.');

    last = last ? last + 1 : name;
    return strchr(name, '<') || (last[0] == '_' && !matches("__*__", last));
}

static ProfileSource__Role role_in_standard_library(const char *module, const char *name)
{
    if (matches("importlib._bootstrap?(_external)", module) || strcmp(module, "zipimport") == 0)
        return PROFILE_SOURCE__ROLE__IMPORTER;
    if (matches("@(threading|multiprocessing.process)", module) && matches("?(*.)_bootstrap", name))
        return PROFILE_SOURCE__ROLE__STARTUP;
    return PROFILE_SOURCE__ROLE__STANDARD;
}

/* A method is known by its class, and any other function by its module. */
static void name_installed(struct naming *naming, const char *within, enum python_place place)
{
    const char *name = naming->source.name;
    const char *dot = strchr(name, '.');

    name_module(naming, within);
    snprintf(naming->library, sizeof naming->library, "%.*s", (int)strcspn(naming->module, "."),
             naming->module);
    naming->source.internal = is_internal(name);
    naming->source.role = place == PYTHON_STANDARD ? role_in_standard_library(naming->module, name)
                                                   : PROFILE_SOURCE__ROLE__PACKAGE;
    if (dot && dot[1] != '<')
        return;
    snprintf(naming->name, sizeof naming->name, "%.*s.%s", public_length(naming->module),
             naming->module, name);
    naming->source.name = naming->name;
}

/* The file's name; for a package's "__init__.py" with its folder. */
static const char *own_library(const char *path)
{
    const char *start = text_file_name(path);

    if (start == path || !matches("__*__.py", start))
        return start;
    for (start--; start > path && start[-1] != '/'; start--)
        continue;
    return start;
}

/* An installer puts a package's commands beside the interpreter. */
static bool is_installed_command(const struct loader *loader, const char *path)
{
    char interpreter[SOURCE_TEXT_BYTES + sizeof "python3"];
    int fd;

    if (!matches("*/bin/+([!/.])", path))
        return false;
    snprintf(interpreter, sizeof interpreter, "%.*spython3", (int)(text_file_name(path) - path),
             path);
    fd = process_file_open(loader->process_fd, interpreter);
    close_if_open(fd);
    return fd >= 0;
}

static void name_own(struct naming *naming, const struct loader *loader, enum python_place place)
{
    struct source_info *source = &naming->source;

    snprintf(naming->library, sizeof naming->library, "%s",
             place == PYTHON_OWN ? own_library(source->file) : source->file);
    source->role = PROFILE_SOURCE__ROLE__GENERATED;
    if (place != PYTHON_OWN)
        return;
    source->role = is_installed_command(loader, source->file) ? PROFILE_SOURCE__ROLE__STANDARD
                                                              : PROFILE_SOURCE__ROLE__OWN;
    if (strcmp(source->name, TOP_LEVEL) != 0)
        return;
    snprintf(naming->name, sizeof naming->name, "%s:" TOP_LEVEL, naming->library);
    source->name = naming->name;
}

/* A file that has changed since the process began may not be what it ran. */
static void qualify(struct naming *naming, const struct state *state, const struct loader *loader,
                    uint32_t first_line)
{
    uint64_t started_ns = loader->start_ns + state->totals->epoch_offset_ns;
    int fd = process_file_open(loader->process_fd, naming->source.file);
    struct buffer text = {0};
    struct stat status;

    if (fd >= 0 && fstat(fd, &status) == 0 && timespec_ns(status.st_ctim) < started_ns
        && buffer_read_fd(&text, fd, SOURCE_FILE_BYTES_MAX) == 0 && text.size > 0
        && python_qualify(text.data, naming->source.name, first_line, naming->qualified,
                          sizeof naming->qualified))
        naming->source.name = naming->qualified;
    buffer_release(&text);
    close_if_open(fd);
}

uint32_t python_function(struct state *state, const struct loader *loader,
                         const struct source_function *function, uint32_t line)
{
    struct naming naming = {
        .source = {"Python", function->name, naming.library, function->file, .line = line}};
    const char *within;
    enum python_place place = python_place_of(function->file, &within);
    uint32_t known = 0;

    /* Installed files are many, and one reading serves all the node's processes. */
    if (place == PYTHON_PACKAGE || place == PYTHON_STANDARD) {
        naming.source.identity = source_key(function);
        known = source_find(state, naming.source.identity);
    }
    if (known)
        return known;
    if (function->first_line && function->file[0] != '<' && strcmp(function->name, TOP_LEVEL) != 0)
        qualify(&naming, state, loader, function->first_line);
    /* NumPy 1 wraps each of its functions in one that it generates. */
    if (strcmp(function->file, "<__array_function__ internals>") == 0) {
        name_installed(&naming, "numpy", PYTHON_PACKAGE);
        naming.source.internal = true;
    } else if (place == PYTHON_PACKAGE || place == PYTHON_STANDARD) {
        name_installed(&naming, within, place);
    } else {
        name_own(&naming, loader, place);
    }
    return source_function(state, &naming.source);
}
