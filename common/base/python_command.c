#include "common/base/python_command.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

bool python_is_interpreter(const char *program)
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

const char *python_script(const char *command, char copy[LIMIT_TEXT_BYTES + 1])
{
    const char *script;

    snprintf(copy, LIMIT_TEXT_BYTES + 1, "%s", command);
    strsep(&copy, " ");
    script = find_script(copy);
    return script && *script ? script : NULL;
}
