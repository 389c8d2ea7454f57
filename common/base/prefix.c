#include "common/base/prefix.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"

static void drop_last_name(char *path)
{
    char *slash = strrchr(path, '/');

    if (slash)
        *slash = '\0';
}

char *prefix_path(char path[PATH_MAX], const char *relative)
{
    ssize_t size = readlink("/proc/self/exe", path, PATH_MAX - 1);
    size_t length;

    path[size < 0 ? 0 : size] = '\0';
    drop_last_name(path);
    if (strcmp(text_file_name(path), "siteprof") == 0)
        drop_last_name(path);
    drop_last_name(path);
    length = strlen(path);
    snprintf(path + length, PATH_MAX - length, "/%s", relative);
    return path;
}
