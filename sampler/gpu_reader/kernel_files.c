#include "sampler/gpu_reader/kernel_files.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/files.h"

#define PAGE_BYTES 4096

bool kernel_file_text(const char *folder, const char *name, char *text, size_t size)
{
    char path[PATH_MAX];
    ssize_t length;
    int fd;

    snprintf(path, sizeof path, "%s/%s", folder, name);
    fd = open(path, O_RDONLY | O_CLOEXEC);
    length = fd >= 0 ? read(fd, text, size - 1) : 0;
    close_if_open(fd);
    if (length > 0 && text[length - 1] == '\n')
        length--;
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

double kernel_text_field(const char *text, const char *label)
{
    const char *start = strstr(text, label);
    double number;
    char *end;

    if (!start)
        return NAN;
    start += strlen(label);
    number = strtod(start, &end);
    return end > start && number >= 0 ? number : NAN;
}

double kernel_file_field(const char *folder, const char *name, const char *label)
{
    char text[PAGE_BYTES];

    kernel_file_text(folder, name, text, sizeof text);
    return kernel_text_field(text, label);
}

double kernel_file_number(const char *folder, const char *name)
{
    return kernel_file_field(folder, name, "");
}

glob_t kernel_files_like(const char *folder, const char *pattern)
{
    char path[PATH_MAX];
    glob_t paths = {0};

    snprintf(path, sizeof path, "%s/%s", folder, pattern);
    glob(path, 0, NULL, &paths);
    return paths;
}
