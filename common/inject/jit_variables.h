/* The variables of mode jit, by which Java, Julia and Node keep their frames and tell of their
 * code. What the user has set stays, and wins. */
#ifndef SITEPROF_COMMON_INJECT_JIT_VARIABLES_H
#define SITEPROF_COMMON_INJECT_JIT_VARIABLES_H

#include "common/inject/environment.h"

/* The names of those that we set, so that they can be taken out again. */
#define ENV_JIT "SITEPROF_JIT"

/* Julia's: whether to write jitdumps, and where. */
#define ENV_JIT_DUMPS "ENABLE_JITPROFILING"
#define ENV_JIT_DUMP_FOLDER "JITDUMPDIR"

#define JIT_NODE_OPTIONS "--perf-basic-prof-only-functions --interpreted-frames-native-stack"

/* In the folder of segments: where jitdumps go, and a file that is there if Node writes its perf
 * maps only because we asked. */
#define JIT_DUMP_FOLDER "jit"
#define JIT_NODE_MARK "node-maps"

/* Julia's are left out for a program that may not see `segments`, as it would complain. */
void jit_variables_add(const struct task_environment *environment, const char *segments,
                       bool sees_segments);
void jit_variables_remove(const struct task_environment *environment);

#endif
