#include "sampler/full/formats.h"

#define DIGITS "0123456789"

static const struct format_arguments unknown = {.known = false};

/* libc's strchr would show in the samples. */
static bool is_one_of(char character, const char *set)
{
    while (*set && *set != character)
        set++;
    return *set != '\0';
}

static const char *skip(const char *at, const char *set)
{
    while (is_one_of(*at, set))
        at++;
    return at;
}

struct format_arguments format_printed(const char *format)
{
    struct format_arguments arguments = {.known = true};

    for (const char *at = format; at && *at; at++) {
        const char *size;

        if (*at != '%')
            continue;
        for (at++; is_one_of(*at, DIGITS ".-*+ #'I"); at++)
            arguments.integers += *at == '*';
        size = at;
        at = skip(at, "lhzjt");
        if (is_one_of(*at, "dsuxicpXonCS"))
            arguments.integers++;
        else if (is_one_of(*at, "fgeFGEaA") && (at == size || (at == size + 1 && *size == 'l')))
            arguments.doubles++;
        else if (!is_one_of(*at, "%m"))
            return unknown;
    }
    return arguments;
}

/* A bracket that comes first is a member of the set. */
static const char *end_of_set(const char *at)
{
    at += *at == '^';
    at += *at == ']';
    while (*at && *at != ']')
        at++;
    return at;
}

struct format_arguments format_scanned(const char *format)
{
    struct format_arguments arguments = {.known = true};

    for (const char *at = format; at && *at; at++) {
        bool stored = true;

        if (*at != '%')
            continue;
        for (at++; is_one_of(*at, DIGITS "*'I"); at++)
            stored = stored && *at != '*';
        at = skip(at, "lhzjtLqm");
        if (*at == '[')
            at = end_of_set(at + 1);
        if (!is_one_of(*at, "dfsgeuxicpXonFGEaACS]%"))
            return unknown;
        arguments.integers += stored && *at != '%';
    }
    return arguments;
}
