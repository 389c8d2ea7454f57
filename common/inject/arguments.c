#include "common/inject/arguments.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/text.h"
#include "common/inject/environment.h"

void arguments_add(struct arguments *arguments, const char *format, ...)
{
    char *text = NULL;
    va_list values;

    va_start(values, format);
    if (arguments->count < ARGUMENTS_MAX && vasprintf(&text, format, values) >= 0)
        arguments->argv[arguments->count++] = text;
    else
        arguments->failed = true;
    va_end(values);
}

void arguments_release(struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++)
        free(arguments->argv[i]);
    *arguments = (struct arguments){0};
}

const char *argument_text(char *const argv[], const char *name)
{
    const char *value = environment_find(argv, name);

    return value ? value : "";
}

uint64_t argument_number(char *const argv[], const char *name)
{
    uint64_t value = 0;

    text_to_number(environment_find(argv, name), UINT64_MAX, &value);
    return value;
}
