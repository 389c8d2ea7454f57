#include "analysis/compare/build.h"

#include "analysis/report/reading.h"
#include "common/base/text.h"

#define BY_CONTENT "content:"

struct phrase build_of_library(const json_t *library)
{
    if (*text_at(library, "content_id"))
        return phrase(BY_CONTENT "%s", text_at(library, "content_id"));
    return phrase("%s", text_at(library, "build_id"));
}

bool build_is_by_content(const char *build)
{
    return text_starts_with(build, BY_CONTENT);
}

struct phrase build_shortened(const char *build, int digits)
{
    return phrase("%.*s", digits + (build_is_by_content(build) ? (int)strlen(BY_CONTENT) : 0),
                  build);
}
