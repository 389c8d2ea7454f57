/* Finds siteprof's own files from where the running program lies, so a prefix can be moved. */
#ifndef SITEPROF_COMMON_BASE_PREFIX_H
#define SITEPROF_COMMON_BASE_PREFIX_H

#include <limits.h>

#define PREFIX_CLI "bin/siteprof"
#define PREFIX_DAEMON "bin/siteprofd"
#define PREFIX_PLUGIN "lib/siteprof/spank_siteprof.so"
#define PREFIX_PAGES "share/siteprof/web"
#define PREFIX_SAMPLER "lib/siteprof/libsiteprof.so"
#define PREFIX_FULL_SAMPLER "lib/siteprof/libsiteprof-full.so"
#define PREFIX_COLLECTOR "libexec/siteprof/siteprof-collector"
#define PREFIX_GPU_READER "libexec/siteprof/siteprof-gpus"
#define PREFIX_NODE_HELPER "libexec/siteprof/siteprof-node"

/* For a program in bin/ or libexec/siteprof/. Returns `path`. */
char *prefix_path(char path[PATH_MAX], const char *relative);

#endif
