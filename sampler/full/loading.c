/* Hears of forks, and of every change to the loaded files. dlopen goes on by a jump, because the
 * loader searches by the paths of whoever it returns to. */
#include "sampler/full/counting.h"
#include "sampler/full/files.h"
#include "sampler/full/frames.h"
#include "sampler/full/loader_calls.h"
#include "sampler/full/mpi_link.h"
#include "sampler/full/mpi_references.h"
#include "sampler/full/mpi_thread.h"
#include "sampler/preload/life.h"
#include "sampler/preload/next.h"
#include "sampler/preload/wrappers.h"

/* A library that is loaded with RTLD_DEEPBIND may call MPI past us. Until it has been looked into,
 * the counts say that it does, in case the process is killed first. */
static _Atomic bool has_deep_library;

static void prepare_for_loading(int flags)
{
    struct aside aside = frames_step_aside();
    bool deep = flags & RTLD_DEEPBIND && !(flags & RTLD_NOLOAD);

    mpi_references_before_loading(deep);
    mpi_forget_links(false);
    if (deep)
        life_start();
    if (atomic_exchange(&has_deep_library, deep) != deep)
        counting_suspect_bypass(deep);
    frames_step_back(aside);
}

__attribute__((used)) static const void *choose_dlopen(const uintptr_t *arguments)
{
    if (arguments[0])
        prepare_for_loading((int)arguments[1]);
    return LOADER_CALL(dlopen);
}

/* Another namespace has a libc and perhaps an MPI of its own, and we cannot see into it. */
__attribute__((used)) static const void *choose_dlmopen(const uintptr_t *arguments)
{
    if ((Lmid_t)arguments[0] == LM_ID_BASE) {
        prepare_for_loading((int)arguments[2]);
    } else {
        life_start();
        counting_note_bypass();
        counting_note_file_bypass(FILE_BYPASS_LIBRARY);
    }
    return LOADER_CALL(dlmopen);
}

MACHINE_DEFINE_DISPATCHER(dlopen, choose_dlopen);
MACHINE_DEFINE_DISPATCHER(dlmopen, choose_dlmopen);

void wrappers_before_unloading(void)
{
    if (has_deep_library) {
        prepare_for_loading(0);
        dlerror();
    }
}

__attribute__((destructor)) static void look_into_deep_library(void)
{
    wrappers_before_unloading();
}

/* The next file may come to lie where this one did. */
void wrappers_after_unloading(void)
{
    struct aside aside = frames_step_aside();

    mpi_references_follow_files();
    mpi_forget_links(true);
    frames_step_back(aside);
}

void wrappers_reset_after_fork(void)
{
    counting_reset_after_fork();
    mpi_thread_reset_after_fork();
    trace_reset_after_fork();
    files_forget(0, UINT32_MAX);
}
