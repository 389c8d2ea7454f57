/* Names a Python run for what it runs: every one of them is otherwise "python3.11". */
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

const char *script_name(struct catalog *catalog, const ProfileProcess *process)
{
    char command[LIMIT_TEXT_BYTES + 1];
    char *rest = command;
    const char *script = NULL;

    if (is_python(process->program)) {
        snprintf(command, sizeof command, "%s", process->command);
        strsep(&rest, " ");
        script = find_script(rest);
    }
    return catalog_text(catalog, script && *script ? script : process->program);
}
