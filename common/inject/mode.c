#include "common/inject/mode.h"

#include <string.h>

#include "common/base/prefix.h"

static const char *const names[] = {
    [MODE_INVALID] = "", [MODE_NONE] = "none", [MODE_LITE] = "lite", [MODE_FULL] = "full"};

enum mode mode_parse(const char *text, size_t length)
{
    for (enum mode mode = MODE_NONE; mode < sizeof names / sizeof *names; mode++) {
        if (length == strlen(names[mode]) && strncasecmp(text, names[mode], length) == 0)
            return mode;
    }
    return MODE_INVALID;
}

const char *mode_name(enum mode mode)
{
    return names[mode];
}

const char *mode_library(enum mode mode)
{
    return mode == MODE_FULL ? PREFIX_FULL_SAMPLER : PREFIX_SAMPLER;
}
