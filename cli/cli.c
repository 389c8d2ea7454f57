#include "cli/cli.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/prefix.h"
#include "common/base/text.h"

int cli_fail(const char *format, ...)
{
    char line[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_make_printable(line, sizeof line);
    fprintf(stderr, "siteprof: %s\n", line);
    return EXIT_FAILURE;
}

int cli_refuse(const char *command, const char *format, ...)
{
    char cause[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    cli_fail("%s; see `siteprof %s%s--help`", cause, command, *command ? " " : "");
    return EXIT_USAGE;
}

int cli_refuse_option(int option, char **argv)
{
    const char *word = argv[optind - 1];

    if (option == ':')
        return cli_refuse(argv[0], "%s needs a value", word);
    if (optopt && !text_starts_with(word, "--"))
        return cli_refuse(argv[0], "unknown option -%c", optopt);
    return cli_refuse(argv[0], "unknown option %s", word);
}

int cli_become(const char *relative_path, char **argv)
{
    static char path[PATH_MAX];

    argv[0] = prefix_path(path, relative_path);
    execv(path, argv);
    return cli_fail("cannot start %s (%s); is siteprof fully installed?", path, strerror(errno));
}

int cli_finish_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return cli_fail("cannot write the output (%s)", strerror(errno));
    return EXIT_SUCCESS;
}

int cli_print_help(const char *help)
{
    fputs(help, stdout);
    return cli_finish_output();
}
