#include "common/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

int error_set(struct error *err, const char *format, ...)
{
    int saved_errno = errno;
    struct error fresh;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    va_end(arguments);
    if (err)
        *err = fresh;
    errno = saved_errno;
    return -1;
}
