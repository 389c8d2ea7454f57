/* Sees a new program off. LD_PRELOAD carries the sampler along by itself; this mends the cases
 * where that would go wrong, and posts process info for a program that will not be sampled.
 *
 * It may run between vfork and exec, so all memory is on the stack. */
#include <errno.h>
#include <stdarg.h>

#include "common/base/text.h"
#include "common/inject/environment.h"
#include "common/inject/inspect.h"
#include "common/inject/jit_variables.h"
#include "sampler/preload/disposition.h"
#include "sampler/preload/kernel.h"
#include "sampler/preload/mask.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/rivals.h"
#include "sampler/unwind/object.h"

#define PRELOAD_PREFIX "LD_PRELOAD="
#define PRELOAD_BYTES_MAX 8192
#define VARIABLES_MAX 4096

enum launch_call {
    CALL_EXECVE,
    CALL_EXECVPE,
    CALL_FEXECVE,
    CALL_SPAWN,
    CALL_SPAWNP,
};

typedef __typeof__(posix_spawn) spawner;

struct launch {
    enum launch_call call;
    spawner *spawn;
    int (*rival)(const char *file, char *const argv[]); /* of execv or execvp */
    const char *file;
    char *const *argv;
    char *const *envp;
    int fd;
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
    enum obstacle obstacle;
    bool from_other_step;
};

static bool is_spawn(const struct launch *launch)
{
    return launch->call == CALL_SPAWN || launch->call == CALL_SPAWNP;
}

static int call_next(const struct launch *launch)
{
    if (launch->rival && launch->envp == environ)
        return launch->rival(launch->file, launch->argv);
    switch (launch->call) {
    case CALL_EXECVE:
        return next()->execve(launch->file, launch->argv, launch->envp);
    case CALL_EXECVPE:
        return next()->execvpe(launch->file, launch->argv, launch->envp);
    case CALL_FEXECVE:
        return next()->fexecve(launch->fd, launch->argv, launch->envp);
    default:
        return launch->spawn(launch->child, launch->file, launch->actions, launch->attributes,
                             launch->argv, launch->envp);
    }
}

static int call_with_true_signals(const struct launch *launch)
{
    uint64_t mask;
    bool mask_handed = mask_hand_over_for_exec(&mask);
    bool disposition_handed = disposition_hand_over_for_exec();
    int result = call_next(launch);

    if (disposition_handed)
        disposition_take_back();
    if (mask_handed)
        kernel_set_mask(mask);
    return result;
}

__attribute__((noinline)) static int call_with_process_info(const struct launch *launch)
{
    char path[PROCESS_INFO_PATH_BYTES];
    struct process_info info;
    bool posted;
    int result;

    process_info_describe(&info, launch->file, launch->argv, launch->envp);
    process_info_stamp(&info, 0);
    info.obstacle = launch->obstacle;
    posted = !is_spawn(launch) && process_info_post(&info, process.folder, path);
    result = call_with_true_signals(launch);
    if (posted)
        RAW_SYSCALL(SYS_unlinkat, AT_FDCWD, path, 0);
    if (is_spawn(launch) && result == 0) {
        info.parent_pid = info.pid;
        info.pid = (uint32_t)*launch->child;
        info.user_us_before = info.system_us_before = 0;
        process_info_post(&info, process.folder, path);
    }
    return result;
}

static int call_noting_obstacle(const struct launch *launch)
{
    return launch->obstacle ? call_with_process_info(launch) : call_with_true_signals(launch);
}

static bool is_variable(const char *entry, const char *name)
{
    return text_starts_with(entry, name) && entry[strlen(name)] == '=';
}

/* Whether the variable leads to a file of ours, which a container may not see. Julia would say so
 * on stderr, and without the folder would write its jitdump into the user's home. */
static bool needs_our_files(const char *entry, char *const envp[])
{
    const char *segments;

    if (is_variable(entry, ENV_CUDA_INJECTION))
        return strcmp(text_file_name(entry), addon_file_names[ADDON_GPU]) == 0;
    if (!is_variable(entry, ENV_JIT_DUMPS) && !is_variable(entry, ENV_JIT_DUMP_FOLDER))
        return false;
    segments = environment_find(envp, ENV_SEGMENTS);
    return segments
           && text_starts_with(environment_find(envp, ENV_JIT_DUMP_FOLDER) ?: "", segments);
}

/* With `sampler` NULL, takes ours out of LD_PRELOAD, and all else that needs our files. */
__attribute__((noinline)) static int call_with_preload(struct launch launch, const char *preload,
                                                       const char *sampler, size_t variables)
{
    char variable[sizeof PRELOAD_PREFIX + preload_rewritten_size(preload, sampler, process.addons)];
    char *value = mempcpy(variable, PRELOAD_PREFIX, strlen(PRELOAD_PREFIX));
    char segments[sizeof ENV_SEGMENTS + sizeof process.folder];
    char *envp[variables + 1];
    size_t count = 0;

    preload_rewrite(value, sizeof variable - strlen(PRELOAD_PREFIX), preload, sampler,
                    process.addons);
    stpcpy(stpcpy(segments, ENV_SEGMENTS "="), process.folder);
    for (size_t i = 0; i < variables; i++) {
        if (!sampler && needs_our_files(launch.envp[i], launch.envp))
            continue;
        if (launch.from_other_step && is_variable(launch.envp[i], ENV_SEGMENTS))
            envp[count++] = segments;
        else if (launch.from_other_step && is_variable(launch.envp[i], ENV_TRACER))
            envp[count++] = process.tracer_variable;
        else if (!is_variable(launch.envp[i], "LD_PRELOAD"))
            envp[count++] = launch.envp[i];
        else if (*value)
            envp[count++] = variable;
    }
    envp[count] = NULL;
    launch.envp = envp;
    return call_noting_obstacle(&launch);
}

/* MPICH's mpirun, and Open MPI's with -x, give every rank the variables of the batch step, whose
 * folder is on another node. A `siteprof run` inside a job is told apart by being the parent. */
static bool is_from_other_step(char *const envp[])
{
    const char *folder = environment_find(envp, ENV_SEGMENTS);
    uint64_t tracer = 0;

    if (!folder || strcmp(folder, process.folder) == 0)
        return false;
    text_to_number(environment_find(envp, ENV_TRACER), INT32_MAX, &tracer);
    return (long)tracer != RAW_SYSCALL(SYS_getppid);
}

/* Fails if there is an obstacle only because there is no such program, as with most of a shell's
 * tries along its PATH. */
static bool find_obstacle_at(struct launch *launch, const char *path, const char *preload)
{
    if (!preload || !*preload)
        launch->obstacle = OBSTACLE_ENVIRONMENT;
    else if (RAW_SYSCALL(SYS_faccessat, AT_FDCWD, object_own_path(), R_OK) < 0)
        launch->obstacle = OBSTACLE_HIDDEN;
    else
        launch->obstacle = inspect_program(path);
    if (launch->obstacle == OBSTACLE_NONE && !environment_find(launch->envp, ENV_SEGMENTS))
        launch->obstacle = OBSTACLE_ENVIRONMENT;
    return launch->obstacle == OBSTACLE_NONE
           || RAW_SYSCALL(SYS_faccessat, AT_FDCWD, path, X_OK) == 0;
}

/* Apart, because in a fork's child each further page of stack is copied. */
__attribute__((noinline)) static bool find_obstacle_by_search(struct launch *launch,
                                                              const char *preload)
{
    char found[INSPECT_PATH_BYTES];
    const char *path = inspect_search_path(launch->file, environment_find(environ, "PATH"), found);

    return path && find_obstacle_at(launch, path, preload);
}

static bool find_obstacle(struct launch *launch, const char *preload)
{
    if (launch->call == CALL_EXECVPE || launch->call == CALL_SPAWNP)
        return find_obstacle_by_search(launch, preload);
    return find_obstacle_at(launch, launch->file, preload);
}

static int start_program(struct launch launch)
{
    const char *preload = environment_find(launch.envp, "LD_PRELOAD");
    size_t variables = 0;

    if (!process.folder[0] || !launch.file || !find_obstacle(&launch, preload))
        return call_with_true_signals(&launch);
    while (launch.envp && launch.envp[variables])
        variables++;
    if (!preload || strlen(preload) > PRELOAD_BYTES_MAX || variables > VARIABLES_MAX)
        return call_noting_obstacle(&launch);
    /* The second is ldd, whose list is read by scripts that bundle a program's libraries. */
    if (obstacle_forbids_preload(launch.obstacle)
        || environment_find(launch.envp, "LD_TRACE_LOADED_OBJECTS"))
        return call_with_preload(launch, preload, NULL, variables);
    /* A script that sets its own LD_PRELOAD has not asked to go unprofiled. */
    launch.from_other_step = is_from_other_step(launch.envp);
    if ((launch.obstacle == OBSTACLE_NONE
         && (!preload_has_sampler(preload) || preload_hides_addons(preload)))
        || (launch.from_other_step && *preload))
        return call_with_preload(launch, preload, object_own_path(), variables);
    return call_noting_obstacle(&launch);
}

static int start_by_exec(enum launch_call call, const char *file, char *const argv[],
                         char *const envp[])
{
    return start_program((struct launch){.call = call, .file = file, .argv = argv, .envp = envp});
}

static int start_in_own_environment(enum launch_call call, enum rivalled name, const char *file,
                                    char *const argv[])
{
    return start_program((struct launch){
        .call = call, .rival = rival_of(name), .file = file, .argv = argv, .envp = environ});
}

EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
    return start_by_exec(CALL_EXECVE, path, argv, envp);
}

EXPORT int execv(const char *path, char *const argv[])
{
    return start_in_own_environment(CALL_EXECVE, RIVAL_execv, path, argv);
}

EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
    return start_by_exec(CALL_EXECVPE, file, argv, envp);
}

EXPORT int execvp(const char *file, char *const argv[])
{
    return start_in_own_environment(CALL_EXECVPE, RIVAL_execvp, file, argv);
}

EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
    return start_program(
        (struct launch){.call = CALL_FEXECVE, .fd = fd, .argv = argv, .envp = envp});
}

static int start_from_list(enum launch_call call, const char *file, const char *first,
                           va_list arguments, bool has_environment)
{
    size_t count = 0;
    va_list counted;

    va_copy(counted, arguments);
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char *argv[count + 1];

    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(arguments, char *);
    return start_by_exec(call, file, argv, has_environment ? va_arg(arguments, char **) : environ);
}

#define DEFINE_LIST_EXEC(name, call, has_environment)                                              \
    static int own_##name(const char *file, const char *first, ...)                                \
    {                                                                                              \
        va_list arguments;                                                                         \
        int result;                                                                                \
                                                                                                   \
        va_start(arguments, first);                                                                \
        result = start_from_list(call, file, first, arguments, has_environment);                   \
        va_end(arguments);                                                                         \
        return result;                                                                             \
    }                                                                                              \
    EXPORT_UNLESS_RIVALLED(name, own_##name)

DEFINE_LIST_EXEC(execl, CALL_EXECVE, false);
DEFINE_LIST_EXEC(execle, CALL_EXECVE, true);
DEFINE_LIST_EXEC(execlp, CALL_EXECVPE, false);

/* The versions from before glibc 2.15 give a file that is no program to the shell. */
#define SPAWN_VERSION "GLIBC_2.15"
#define OLD_SPAWN_VERSION "GLIBC_2.2.5"

/* A definition that has no version, such as another tool's, answers to both. */
static spawner *old_version_of(spawner *present, const char *name)
{
    return (spawner *)rival_or_libc_superseded(name, (const void *)present) ?: present;
}

#define DEFINE_SPAWN(name, symbol, which, function)                                                \
    EXPORT spawner name;                                                                           \
    int name(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,            \
             const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])          \
    {                                                                                              \
        pid_t own_child;                                                                           \
                                                                                                   \
        return start_program((struct launch){.call = (which),                                      \
                                             .spawn = (function),                                  \
                                             .file = file,                                         \
                                             .argv = argv,                                         \
                                             .envp = envp,                                         \
                                             .child = child ? child : &own_child,                  \
                                             .actions = actions,                                   \
                                             .attributes = attributes});                           \
    }                                                                                              \
    __asm__(".symver " #name ", " symbol)

#define DEFINE_SPAWNS(name, which)                                                                 \
    DEFINE_SPAWN(versioned_##name, #name "@@" SPAWN_VERSION, which, next()->name);                 \
    DEFINE_SPAWN(versioned_old_##name, #name "@" OLD_SPAWN_VERSION, which,                         \
                 old_version_of(next()->name, #name))

DEFINE_SPAWNS(posix_spawn, CALL_SPAWN);
DEFINE_SPAWNS(posix_spawnp, CALL_SPAWNP);
