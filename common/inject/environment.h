/* The variables that put the sampler into a process. No allocation, locks or stdio. */
#ifndef SITEPROF_COMMON_INJECT_ENVIRONMENT_H
#define SITEPROF_COMMON_INJECT_ENVIRONMENT_H

#include <stdbool.h>
#include <stddef.h>

#define SAMPLER_FILE_NAME "libsiteprof.so"
#define FULL_SAMPLER_FILE_NAME "libsiteprof-full.so"

/* The libraries that lie beside the sampler, and are preloaded with it for a word of the mode. A
 * set of them has a bit for each. */
enum addon {
    ADDON_HEAP,
    ADDON_COUNTS,
    ADDON_GPU,
    ADDONS
};

#define ADDON_NAME_BYTES 32

extern const char addon_file_names[ADDONS][ADDON_NAME_BYTES];

#define ENV_SEGMENTS "SITEPROF_SEGMENTS" /* the folder; without it the sampler does nothing */
#define ENV_RATE "SITEPROF_RATE_HZ"
#define ENV_EXCLUDE "SITEPROF_EXCLUDE"
#define ENV_TRACER "SITEPROF_TRACER" /* an ancestor of the collector, for Yama */
#define ENV_TRACE "SITEPROF_TRACING" /* set in mode trace */

/* The user's settings of that mode. */
#define ENV_TRACE_DIR "SITEPROF_TRACE_DIR"
#define ENV_TRACE_MIB "SITEPROF_TRACE_MIB"

/* The library that CUDA's driver loads as it starts. */
#define ENV_CUDA_INJECTION "CUDA_INJECTION64_PATH"

/* AddressSanitizer refuses to start after any other preloaded library unless told this. */
#define ASAN_ALLOW_PRELOAD "verify_asan_link_order=0"

/* A task's variables, wherever they are kept. */
struct task_environment {
    char **(*list)(void *context);
    void (*set)(void *context, const char *name, const char *value); /* NULL removes */
    void *context;
};

const char *environment_find(char *const envp[], const char *name);

/* Whether a comma-separated list holds `name`. Spaces around an item do not count. */
bool environment_list_has(const char *list, const char *name);

bool preload_has_sampler(const char *preload);

unsigned preload_addons(const char *preload);

/* Whether a script has put a library in front of an add-on. */
bool preload_hides_addons(const char *preload);

/* Room for the result of preload_rewrite. */
size_t preload_rewritten_size(const char *preload, const char *sampler, unsigned addons);

/* Writes the value of LD_PRELOAD: `preload` (may be NULL) less any library of ours, then `sampler`
 * if that is not NULL. The user's libraries stay in front of it. The add-ons come before those, so
 * as to see the calls of an allocator among them. Fails if it does not fit. */
bool preload_rewrite(char *out, size_t size, const char *preload, const char *sampler,
                     unsigned addons);

#endif
