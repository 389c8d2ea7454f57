/* The table of probes. The row NAME stands for NAME_probe, in the folder NAME. */
#include "sampler/collector/core/probe.h"

/* GPUs read resources, the timeline reads stacks too, and loops reads lines. Stops takes time out
 * of all that came before it. */
#define PROBES(X)                                                                                  \
    X(files)                                                                                       \
    X(resources)                                                                                   \
    X(gpus)                                                                                        \
    X(binding)                                                                                     \
    X(runtimes)                                                                                    \
    X(packages)                                                                                    \
    X(counters)                                                                                    \
    X(workload)                                                                                    \
    X(jit)                                                                                         \
    X(lines)                                                                                       \
    X(loops)                                                                                       \
    X(stacks)                                                                                      \
    X(debugger)                                                                                    \
    X(timeline)                                                                                    \
    X(regions)                                                                                     \
    X(kernels)                                                                                     \
    X(outside)                                                                                     \
    X(heap)                                                                                        \
    X(traffic)                                                                                     \
    X(trace)                                                                                       \
    X(counts)                                                                                      \
    X(stops)

#define DECLARE(name) extern const struct probe name##_probe;
PROBES(DECLARE)

#define ROW(name) &name##_probe,
const struct probe *const probe_table[] = {PROBES(ROW) NULL};
