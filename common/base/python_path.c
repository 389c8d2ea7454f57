#include "common/base/python_path.h"

#include <string.h>

#include "common/base/text.h"

#define FROZEN "<frozen "

/* What follows "/lib/python3.12/" or the like, if `at` starts with that; else NULL. */
static const char *after_standard_folder(const char *at)
{
    if (!text_starts_with(at, "/lib/python3.") && !text_starts_with(at, "/lib64/python3."))
        return NULL;
    at = strchr(strchr(at + 1, '/') + 1, '/');
    return at ? at + 1 : NULL;
}

static const char *after_packages_folder(const char *at)
{
    if (!text_starts_with(at, "/site-packages/") && !text_starts_with(at, "/dist-packages/"))
        return NULL;
    return strchr(at + 1, '/') + 1;
}

static const char *after_egg(const char *within)
{
    const char *end = strchr(within, '/');

    return end && end - within > 4 && text_starts_with(end - 4, ".egg") ? end + 1 : within;
}

enum python_place python_place_of(const char *path, const char **within)
{
    enum python_place place = PYTHON_OWN;

    *within = path;
    if (text_starts_with(path, FROZEN)) {
        *within = path + strlen(FROZEN);
        return PYTHON_STANDARD;
    }
    if (path[0] == '<')
        return PYTHON_GENERATED;
    for (const char *at = strchr(path, '/'); at; at = strchr(at + 1, '/')) {
        const char *package = after_packages_folder(at);
        const char *standard = after_standard_folder(at);

        if (package) {
            *within = after_egg(package);
            place = PYTHON_PACKAGE;
        } else if (standard) {
            *within = standard;
            place = PYTHON_STANDARD;
        }
    }
    return place;
}
