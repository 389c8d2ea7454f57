#include "sampler/collector/sources/r_names.h"

#include <string.h>

#include "common/base/text.h"
#include "sampler/collector/sources/source.h"

#define STANDARD_PACKAGES                                                                          \
    "base|compiler|graphics|grDevices|grid|methods|parallel|splines|stats|stats4|tools|utils"

/* These do little but run the code that they are given. */
#define EVALUATORS                                                                                 \
    "system.time|try|tryCatch|tryCatchList|tryCatchOne|doTryCatch|withCallingHandlers|"            \
    "suppressWarnings|suppressMessages|withVisible|eval|evalq|eval.parent|local|with|"             \
    "with.default|source|sys.source|force|do.call"

uint32_t r_function(struct state *state, const struct loader *loader,
                    const struct source_function *function, uint32_t line)
{
    const char *package = function->file;
    struct source_info source = {"R", function->name, *package ? package : "R-script", "",
                                 .role = PROFILE_SOURCE__ROLE__OWN};

    (void)loader;
    (void)line;
    if (*package)
        source.role = text_is_one_of(package, STANDARD_PACKAGES) ? PROFILE_SOURCE__ROLE__STANDARD
                                                                 : PROFILE_SOURCE__ROLE__PACKAGE;
    source.internal = strcmp(package, "base") == 0 && text_is_one_of(function->name, EVALUATORS);
    return source_function(state, &source);
}
