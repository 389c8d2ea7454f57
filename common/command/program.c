#include "common/command/program.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/prefix.h"
#include "common/base/text.h"

int program_fail(const char *program, const char *format, ...)
{
    char line[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_make_printable(line, sizeof line);
    fprintf(stderr, "%s: %s\n", program, line);
    return EXIT_FAILURE;
}

int program_finish_output(const char *program)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return program_fail(program, "cannot write the output (%s)", strerror(errno));
    return EXIT_SUCCESS;
}

int program_print_version(const char *program)
{
    printf("%s %s\n", program, SITEPROF_VERSION);
    return program_finish_output(program);
}

int program_become(const char *program, const char *relative_path, char **argv)
{
    static char path[PATH_MAX];

    argv[0] = prefix_path(path, relative_path);
    execv(path, argv);
    return program_fail(program, "cannot start %s (%s); is siteprof fully installed?", path,
                        strerror(errno));
}
