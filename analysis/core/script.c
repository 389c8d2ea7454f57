/* Names a Python run for what it runs: every one of them is otherwise "python3.11". Workers take
 * the name of the script that started them. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "analysis/core/records.h"
#include "common/base/text.h"

static bool is_python(const char *program)
{
    return strcmp(program, "python") == 0 || fnmatch("python[0-9]*", program, 0) == 0
           || fnmatch("pypy*", program, 0) == 0;
}

/* These modules only start the script or module that follows them. */
static bool starts_another(const char *module)
{
    return strcmp(module, "mpi4py") == 0 || strcmp(module, "mpi4py.futures") == 0
           || strcmp(module, "mpi4py.run") == 0;
}

/* `rest` is what follows the interpreter's name. Returns NULL for -c and for stdin. */
static const char *find_script(char *rest)
{
    const char *word;

    while ((word = strsep(&rest, " "))) {
        const char *option = word[0] == '-' && word[1] != '-' ? strpbrk(word, "cmWX") : NULL;
        const char *value;

        if (word[0] != '-')
            return text_file_name(word);
        if (!word[1] || (option && *option == 'c'))
            return NULL;
        if (!option)
            continue;
        value = option[1] ? option + 1 : strsep(&rest, " ");
        if (*option == 'm' && value && !starts_another(value))
            return value;
    }
    return NULL;
}

/* `command` is taken apart. NULL if it runs no script or module. */
static const char *script_of(char *command)
{
    const char *script;

    strsep(&command, " ");
    script = find_script(command);
    return script && *script ? script : NULL;
}

enum role {
    ROLE_OWN,
    ROLE_WORKER,
    ROLE_HELPER, /* it does none of the work itself, though its forks may */
};

/* How multiprocessing, which Dask and PyTorch use, and joblib's loky start their processes. */
static enum role role_of(const char *command)
{
    static const struct {
        const char *pattern;
        enum role role;
    } starts[] = {
        {"* -c from multiprocessing.spawn import spawn_main*", ROLE_WORKER},
        {"* -m *loky.backend.popen_loky_posix *", ROLE_WORKER},
        {"* -c *from multiprocessing.forkserver import main*", ROLE_HELPER},
        {"* -c from *.resource_tracker import main*", ROLE_HELPER},
    };

    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        if (fnmatch(starts[i].pattern, command, 0) == 0)
            return starts[i].role;
    }
    return ROLE_OWN;
}

static void identify_python(struct catalog *catalog, const ProfileProcess *process,
                            struct process_record *record)
{
    enum role role = process->forked_from ? ROLE_OWN : role_of(process->command);
    char command[LIMIT_TEXT_BYTES + 1];
    const char *script;

    if (role != ROLE_OWN && record->parent && !record->parent->plumbing) {
        record->owner = record->parent->owner ? record->parent->owner : record->parent;
        record->spawned = true;
    }
    record->plumbing |= role == ROLE_HELPER;
    if (record->spawned) {
        record->program = record->owner->program;
        record->command = record->owner->command;
        return;
    }
    snprintf(command, sizeof command, "%s", process->command);
    script = script_of(command);
    if (script)
        record->program = catalog_text(catalog, script);
}

void script_identify(struct catalog *catalog, const ProfileProcess *process,
                     struct process_record *record)
{
    record->program = catalog_text(catalog, process->program);
    if (is_python(process->program))
        identify_python(catalog, process, record);
}
