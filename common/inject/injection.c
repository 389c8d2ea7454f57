#include "common/inject/injection.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/inject/environment.h"
#include "common/inject/inspect.h"
#include "common/inject/jit_variables.h"
#include "common/inject/sampling.h"
#include "common/inject/task_log.h"

static int check_library(const char *library, struct error *err)
{
    if (access(library, R_OK) < 0)
        return error_set(err, "cannot read %s (%s)", library, strerror(errno));
    if (!inspect_is_whole_library(library))
        return error_set(err, "%s is damaged: install siteprof again", library);
    if (strpbrk(library, ": $"))
        return error_set(err, "LD_PRELOAD cannot name %s: move it to a path with no space, : or $",
                         library);
    return 0;
}

static char *addon_path(char path[PATH_MAX], const char *sampler, enum addon addon)
{
    snprintf(path, PATH_MAX, "%.*s%s", (int)(text_file_name(sampler) - sampler), sampler,
             addon_file_names[addon]);
    return path;
}

static int check_libraries(const char *sampler, struct mode mode, struct error *err)
{
    char path[PATH_MAX];

    for (enum addon addon = 0; addon < ADDONS; addon++) {
        if ((mode_addons(mode) & 1U << addon)
            && check_library(addon_path(path, sampler, addon), err) < 0)
            return -1;
    }
    return check_library(sampler, err);
}

int injection_check(const char *sampler, struct mode mode, const char *collector, struct error *err)
{
    if (SAMPLING_HAS_PRELOAD && check_libraries(sampler, mode, err) < 0)
        return -1;
    if (access(collector, X_OK) < 0)
        return error_set(err, "cannot run %s (%s)", collector, strerror(errno));
    return 0;
}

static char **list_variables(void *context)
{
    (void)context;
    return environ;
}

static void set_variable(void *context, const char *name, const char *value)
{
    (void)context;
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

const struct task_environment own_environment = {list_variables, set_variable, NULL};

static const char *get(const struct task_environment *environment, const char *name)
{
    return environment_find(environment->list(environment->context), name);
}

static void set(const struct task_environment *environment, const char *name, const char *value)
{
    environment->set(environment->context, name, value && *value ? value : NULL);
}

static void set_number(const struct task_environment *environment, const char *name, long value)
{
    char text[24];

    snprintf(text, sizeof text, "%ld", value);
    set(environment, name, text);
}

static void set_preload(const struct task_environment *environment, const char *sampler,
                        unsigned addons)
{
    const char *preload = get(environment, "LD_PRELOAD");
    size_t size = preload_rewritten_size(preload, sampler, addons);
    char *value = malloc(size);

    if (value && preload_rewrite(value, size, preload, sampler, addons))
        set(environment, "LD_PRELOAD", value);
    free(value);
}

void injection_remove(const struct task_environment *environment)
{
    static const char *const ours[] = {ENV_SEGMENTS, ENV_RATE, ENV_EXCLUDE, ENV_TRACER, ENV_TRACE};
    const char *asan;
    const char *cuda;

    jit_variables_remove(environment);
    if (!get(environment, ENV_SEGMENTS))
        return;
    asan = get(environment, "ASAN_OPTIONS");
    if (asan && strcmp(asan, ASAN_ALLOW_PRELOAD) == 0)
        set(environment, "ASAN_OPTIONS", NULL);
    cuda = get(environment, ENV_CUDA_INJECTION);
    if (cuda && strcmp(text_file_name(cuda), addon_file_names[ADDON_GPU]) == 0)
        set(environment, ENV_CUDA_INJECTION, NULL);
    if (preload_has_sampler(get(environment, "LD_PRELOAD")))
        set_preload(environment, NULL, 0);
    for (size_t i = 0; i < sizeof ours / sizeof *ours; i++)
        set(environment, ours[i], NULL);
}

static void allow_preload_under_asan(const struct task_environment *environment)
{
    const char *options = get(environment, "ASAN_OPTIONS");
    char *value;

    if (!options || !*options) {
        set(environment, "ASAN_OPTIONS", ASAN_ALLOW_PRELOAD);
    } else if (!strstr(options, ASAN_ALLOW_PRELOAD)
               && asprintf(&value, "%s:" ASAN_ALLOW_PRELOAD, options) >= 0) {
        set(environment, "ASAN_OPTIONS", value);
        free(value);
    }
}

/* A library that the user has named stays. */
static void inject_into_cuda(const struct task_environment *environment, const char *sampler)
{
    char path[PATH_MAX];

    if (!get(environment, ENV_CUDA_INJECTION))
        set(environment, ENV_CUDA_INJECTION, addon_path(path, sampler, ADDON_GPU));
}

static enum obstacle find_obstacle(const struct injection *injection,
                                   const struct task_environment *environment, const char *program)
{
    char found[INSPECT_PATH_BYTES];
    const char *path = inspect_search_path(program, get(environment, "PATH"), found);

    if (injection->outside_alone)
        return OBSTACLE_CHOSEN;
    if (injection->container_follows || access(injection->sampler, R_OK) < 0)
        return OBSTACLE_HIDDEN;
    return path ? inspect_program(path) : OBSTACLE_NONE;
}

static bool will_see(const struct injection *injection, const char *program, const char *folder)
{
    return !injection->container_follows && !inspect_is_container_runtime(program)
           && access(folder, W_OK) == 0;
}

void injection_apply(const struct injection *injection, const struct task_environment *environment,
                     char *const argv[])
{
    const char *program = argv && argv[0] ? argv[0] : "";
    enum obstacle obstacle = find_obstacle(injection, environment, program);
    char segments[PROCESS_INFO_FOLDER_BYTES];
    char path[PROCESS_INFO_PATH_BYTES];
    struct process_info info;

    snprintf(segments, sizeof segments, "%s/" STEP_SEGMENTS, injection->step_folder);
    if (obstacle != OBSTACLE_NONE) {
        process_info_describe(&info, program, argv, environment->list(environment->context));
        process_info_stamp(&info, 0);
        info.obstacle = obstacle;
        process_info_post(&info, segments, path);
        /* Under Yama the collector may read blocked stacks only if the process says so. */
        prctl(PR_SET_PTRACER, injection->tracer);
    }
    if (mode_has(injection->mode, MODE_JIT)
        && (obstacle == OBSTACLE_CHOSEN || !obstacle_forbids_preload(obstacle)))
        jit_variables_add(environment, segments, will_see(injection, program, segments));
    if (obstacle_forbids_preload(obstacle))
        return;
    set(environment, ENV_SEGMENTS, segments);
    set(environment, ENV_EXCLUDE, injection->exclude);
    set(environment, ENV_TRACE, mode_has(injection->mode, MODE_TRACE) ? "1" : NULL);
    set_number(environment, ENV_RATE, injection->rate_hz);
    set_number(environment, ENV_TRACER, injection->tracer);
    set_preload(environment, injection->sampler, mode_addons(injection->mode));
    allow_preload_under_asan(environment);
    if (mode_has(injection->mode, MODE_GPU))
        inject_into_cuda(environment, injection->sampler);
}
