/* Takes the place of otf2.c in a build without libotf2. */
#include "cli/trace/trace.h"

const struct trace_format trace_otf2 = {
    .name = "otf2",
    .to_folder = true,
    .unavailable =
        "this siteprof was built without libotf2. Use --format chrome, or build it again "
        "with libopen-trace-format2-dev (Debian) or otf2-devel (EPEL)",
};
