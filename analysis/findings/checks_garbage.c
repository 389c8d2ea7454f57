/* The finding about a garbage collector that leads a run. */
#include <string.h>

#include "analysis/core/catalog.h"
#include "analysis/findings/checks.h"
#include "analysis/sections/stops/stops.h"
#include "common/base/text.h"

#define GARBAGE_MIN_SHARE 0.3 /* of the CPU time */

/* By the library in which the collector is. */
static const char *advice_for(const char *library)
{
    if (strcmp(library, "libjvm.so") == 0)
        return "Give Java a larger heap (-Xmx, within the job's memory), try -XX:+UseParallelGC, "
               "or make fewer short-lived objects.";
    if (text_starts_with(library, "libjulia"))
        return "Allocate less in hot loops: reuse arrays, update them in place (.=, @views), and "
               "keep types stable. @time shows what a call allocates.";
    if (strstr(library, "node"))
        return "Give Node a larger heap (--max-semi-space-size, --max-old-space-size), or make "
               "fewer short-lived objects.";
    if (strcmp(library, "libR.so") == 0)
        return "Allocate vectors at their full length instead of growing them, and avoid copies in "
               "loops; R_GC_MEM_GROW=3 makes R collect less often.";
    return "Make fewer short-lived objects, or give the program a larger heap.";
}

bool check_garbage_collection(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct function_row *collector = NULL;
    double largest_other_s = 0;
    double core_s = 0;

    for (const struct function_row *row = run->functions;
         row < run->functions + run->function_count; row++) {
        if (strcmp(row->name, NAME_GARBAGE) == 0) {
            core_s += row->all_threads_cpu_s;
            collector = collector ?: row;
        } else if (row->all_threads_cpu_s > largest_other_s) {
            largest_other_s = row->all_threads_cpu_s;
        }
    }
    if (!collector || !(core_s > GARBAGE_MIN_SHARE * run_sampled_cpu_s(run))
        || core_s < largest_other_s)
        return false;
    finding_say(finding, "%.0f%% of the CPU time goes to garbage collection. %s",
                100 * core_s / run_sampled_cpu_s(run), advice_for(collector->library));
    finding_save(finding, run, "Halving that time would save", core_s / run->working_threads / 2);
    return true;
}
