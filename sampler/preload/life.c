#include "sampler/preload/life.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/inject/environment.h"
#include "common/inject/inspect.h"
#include "sampler/preload/crash.h"
#include "sampler/preload/disposition.h"
#include "sampler/preload/kernel.h"
#include "sampler/preload/mask.h"
#include "sampler/preload/next.h"
#include "sampler/preload/opening.h"
#include "sampler/preload/process.h"
#include "sampler/preload/rivals.h"
#include "sampler/preload/wrappers.h"
#include "sampler/unwind/walker.h"

#define DEFAULT_RATE_HZ 100

/* For a shorter life, reading /proc would cost more than the figures are worth. */
#define IO_WORTH_NS (20 * NS_PER_MS)

/* Where the kernel left the count of arguments, which they follow. */
extern void *__libc_stack_end __attribute__((weak));

/* By which pthread_atfork would know us at an unloading, which never comes. */
void *__dso_handle;

/* Programs often write their results last, after the collector's last look. */
static void note_io(struct segment_header *header)
{
    long fd = RAW_SYSCALL(SYS_openat, AT_FDCWD, "/proc/self/io", O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return;
    RAW_SYSCALL(SYS_read, fd, header->io, sizeof header->io);
    RAW_SYSCALL(SYS_close, fd);
}

static void note_exit(int status, void *unused)
{
    struct segment_header *header;
    struct rusage usage = {0};

    (void)unused;
    if (!process_is_sampled())
        return;
    if (!writer_header_unchecked() && kernel_clock(CLOCK_THREAD_CPUTIME_ID) >= SEGMENT_FORK_CPU_NS)
        opening_ensure();
    header = writer_header();
    if (!header)
        return;
    process_catch_up(header);
    thread_note_exit();
    RAW_SYSCALL(SYS_getrusage, RUSAGE_SELF, &usage);
    header->exit_status = (uint32_t)status & 0xff;
    header->exit_ns = kernel_clock(CLOCK_MONOTONIC);
    header->user_us = timeval_us(usage.ru_utime);
    header->system_us = timeval_us(usage.ru_stime);
    header->peak_rss_kib = (uint64_t)usage.ru_maxrss;
    if (header->exit_ns - process.info.start_ns >= IO_WORTH_NS)
        note_io(header);
    header->exited = 1;
}

EXPORT void _exit(int status)
{
    note_exit(status, NULL);
    next()->_exit(status);
    __builtin_unreachable();
}

EXPORT_UNLESS_RIVALLED(_Exit, _exit);

EXPORT int dlclose(void *handle)
{
    __typeof__(dlclose) *unload = NEXT_EVEN_IF_LATE(dlclose);
    int result;

    if (!unload)
        return -1;
    if (wrappers_before_unloading)
        wrappers_before_unloading();
    walker_begin_change();
    result = unload(handle);
    walker_end_change();
    if (wrappers_after_unloading)
        wrappers_after_unloading();
    return result;
}

void life_begin_thread(struct thread *thread)
{
    if (!thread_begin(thread))
        crash_stand_down();
    mask_take_over(thread->marker_meaning);
    disposition_leave_signal_if_contested();
}

/* Most children exec at once, and every page that is touched here would be copied for nothing. */
static void restart_in_child(void)
{
    struct thread *newcomer;

    if (process.confined)
        return;
    process_reset_after_fork();
    mask_reset_after_fork();
    walker_reset_after_fork();
    if (wrappers_reset_after_fork)
        wrappers_reset_after_fork();
    opening_reset_after_fork();
    newcomer = thread_restart_after_fork();
    if (newcomer) {
        newcomer->marker_meaning = mask_marker_meaning();
        life_begin_thread(newcomer);
    }
}

static bool read_settings(void)
{
    const char *folder = environment_find(environ, ENV_SEGMENTS);
    const char *tracer_text = environment_find(environ, ENV_TRACER);
    uint64_t rate = DEFAULT_RATE_HZ;
    uint64_t tracer = 0;

    if (!folder || folder[0] != '/' || strlen(folder) >= sizeof process.folder)
        return false;
    memcpy(process.folder, folder, strlen(folder) + 1);
    text_to_number(environment_find(environ, ENV_RATE), LIMIT_RATE_HZ, &rate);
    if (!text_to_number(tracer_text, INT32_MAX, &tracer) || strlen(tracer_text) > 10)
        tracer_text = "";
    stpcpy(stpcpy(process.tracer_variable, ENV_TRACER "="), tracer_text);
    process.interval_ns = NS_PER_S / (rate > 0 ? rate : DEFAULT_RATE_HZ);
    process.tracer = (pid_t)tracer;
    process.addons = preload_addons(environment_find(environ, "LD_PRELOAD"));
    return true;
}

static enum obstacle find_own_obstacle(void)
{
    const char *list = environment_find(environ, ENV_EXCLUDE);
    const char *preload = environment_find(environ, "LD_PRELOAD");

    if (inspect_is_container_runtime(process.info.executable))
        return OBSTACLE_HIDDEN;
    if (environment_list_has(list, text_file_name(process.info.executable))
        || environment_list_has(list, program_invocation_short_name))
        return OBSTACLE_EXCLUDED;
    /* A glibc before 2.16 loads the sampler, but does not tell where the program is. */
    if (!next()->getauxval)
        return OBSTACLE_FOREIGN;
    /* Valgrind would report the walker's reads as errors of the program. */
    return preload && strstr(preload, "/vgpreload_core") ? OBSTACLE_FOREIGN : OBSTACLE_NONE;
}

/* For a runtime that a static program or Go started, past our exec. It is done in place, since Go
 * reads the kernel's own list of variables, and finds the auxiliary vector behind that. */
static void leave_preload(void)
{
    char *preload = (char *)environment_find(environ, "LD_PRELOAD");
    size_t size = preload ? strlen(preload) + 1 : 0;
    char rest[size + 1];

    memset(rest, 0, sizeof rest);
    if (preload && preload_rewrite(rest, sizeof rest, preload, NULL, 0))
        memcpy(preload, rest, size);
}

/* After `ld.so PROGRAM` the kernel knows only of the loader, which tells the program's name. */
static bool find_loaded_program(char *path, size_t size)
{
    const char *name = (const char *)getauxval(AT_EXECFN);
    long folder_size = 0;

    if (!name || getauxval(AT_BASE) != 0)
        return false;
    if (name[0] != '/')
        folder_size = RAW_SYSCALL(SYS_getcwd, path, size);
    if (folder_size < 0 || (size_t)folder_size + strlen(name) >= size)
        folder_size = 0;
    if (folder_size > 0)
        path[folder_size - 1] = '/';
    path[folder_size] = '\0';
    if (strlen(name) < size)
        stpcpy(path + folder_size, name);
    return true;
}

/* /proc/self/exe costs a brief process more than all else here, so the name that exec was given
 * serves where it can; the collector resolves it. For a script that name is the script's, and the
 * kernel has put it after the interpreter and its one option. */
static void find_executable(char *const argv[], char *path, size_t size)
{
    const char *name = (const char *)getauxval(AT_EXECFN);

    for (int i = 1; name && i <= 2 && argv[0] && argv[i]; i++) {
        if (strcmp(argv[i], name) == 0)
            name = NULL;
    }
    if (name && name[0] == '/' && strlen(name) < size && !text_starts_with(name, "/proc/")
        && !text_starts_with(name, "/dev/"))
        stpcpy(path, name);
    else
        RAW_SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, size - 1);
}

static void start_sampling(void (*prepare)(void))
{
    char **argv = (char **)__libc_stack_end + 1;
    char path[sizeof process.info.executable] = "";

    if (!find_loaded_program(path, sizeof path))
        find_executable(argv, path, sizeof path);
    process_info_describe(&process.info, path[0] ? path : program_invocation_name, argv, environ);
    process_info_stamp(&process.info, process.tracer);
    process.pid = (pid_t)process.info.pid;
    process.info.obstacle = find_own_obstacle();
    if (process.info.obstacle == OBSTACLE_HIDDEN)
        leave_preload();
    if (process.info.obstacle != OBSTACLE_NONE) {
        process_info_post(&process.info, process.folder, path);
        return;
    }
    if (prepare) {
        prepare();
        process_info_stamp(&process.info, process.tracer);
    }
    object_init(next()->_dl_find_object);
    inspect_prepare();
    if (!opening_open() || !thread_init() || !disposition_take_over())
        return;
    process.active = true;
    crash_stand_by();
    life_begin_thread(thread_prepare_main());
    disposition_adopt_handlers();
    pthread_atfork(NULL, NULL, restart_in_child);
    on_exit(note_exit, NULL);
}

bool life_start_after(void (*prepare)(void))
{
    static _Atomic bool started;
    int saved_errno = errno;

    if (atomic_exchange(&started, true))
        return false;
    next();
    rivals_prepare();
    if (read_settings())
        start_sampling(prepare);
    errno = saved_errno;
    return true;
}

__attribute__((constructor)) void life_start(void)
{
    life_start_after(NULL);
}

/* The same word as in ASAN_OPTIONS, for programs whose script has overwritten that variable. */
const char *__asan_default_options(void);
EXPORT const char *__asan_default_options(void)
{
    return ASAN_ALLOW_PRELOAD;
}
