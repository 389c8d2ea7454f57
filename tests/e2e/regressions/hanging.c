/* Preloaded, it stands in for a file system that hangs: opening an input never returns. */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <unistd.h>

int open(const char *path, int flags, ...) // NOLINT(readability-inconsistent-*)
{
    int (*real_open)(const char *, int, ...) = dlsym(RTLD_NEXT, "open");
    va_list arguments;
    mode_t mode;

    va_start(arguments, flags);
    mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (flags & O_NOATIME)
        sleep(UINT_MAX);
    return real_open(path, flags, mode);
}
