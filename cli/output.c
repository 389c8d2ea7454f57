#include "cli/output.h"

#include <errno.h>
#include <string.h>

FILE *output_open(const char *path, struct error *err)
{
    FILE *out = path ? fopen(path, "we") : stdout;

    if (!out)
        error_set(err, "cannot write %s (%s)", path, strerror(errno));
    return out;
}

int output_close(FILE *out, const char *path, int result, struct error *err)
{
    if (path && (ferror(out) | fclose(out)) && result == 0)
        return error_set(err, "cannot write %s (%s)", path, strerror(errno));
    return result;
}
