/* Has each new thread begin to be sampled before it runs the program's routine. */
#include <errno.h>

#include "sampler/preload/disposition.h"
#include "sampler/preload/life.h"
#include "sampler/preload/mask.h"
#include "sampler/preload/next.h"
#include "sampler/preload/opening.h"
#include "sampler/preload/process.h"

/* Returns NULL if the new thread is to run unsampled. */
static struct thread *prepare_thread(void *routine, void *argument)
{
    struct thread *thread;

    life_start();
    if (!process_is_sampled())
        return NULL;
    thread = thread_watch_endings() && opening_segment() ? thread_claim() : NULL;
    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
        thread->marker_meaning = mask_marker_meaning();
    } else {
        process_count_unsampled_thread();
    }
    return thread;
}

static void *run_posix_thread(void *value)
{
    struct thread *thread = value;

    life_begin_thread(thread);
    return ((void *(*)(void *))thread->routine)(thread->argument);
}

static int run_c11_thread(void *value)
{
    struct thread *thread = value;

    life_begin_thread(thread);
    return ((thrd_start_t)thread->routine)(thread->argument);
}

EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument)
{
    struct thread *thread;
    int result;

    if (!NEXT_EVEN_IF_LATE(pthread_create))
        return EAGAIN;
    thread = prepare_thread((void *)routine, argument);
    if (!thread)
        return next()->pthread_create(id, attributes, routine, argument);
    result = next()->pthread_create(id, attributes, run_posix_thread, thread);
    if (result != 0)
        thread->in_use = false;
    disposition_leave_signal_if_contested();
    return result;
}

EXPORT int thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    struct thread *thread;
    int result;

    if (!NEXT_EVEN_IF_LATE(thrd_create))
        return thrd_error;
    thread = prepare_thread((void *)routine, argument);
    if (!thread)
        return next()->thrd_create(id, routine, argument);
    result = next()->thrd_create(id, run_c11_thread, thread);
    if (result != thrd_success)
        thread->in_use = false;
    disposition_leave_signal_if_contested();
    return result;
}
