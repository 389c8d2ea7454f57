/* Each thread's timer, signal stack and slot, and the taking of a sample. */
#ifndef SITEPROF_SAMPLER_PRELOAD_THREAD_H
#define SITEPROF_SAMPLER_PRELOAD_THREAD_H

#include <signal.h>

#include "sampler/preload/annotate.h"
#include "sampler/preload/timer.h"
#include "sampler/preload/writer.h"

/* It is reused by a later thread, and unmapped only in a fork's child. */
struct thread {
    _Atomic bool in_use;
    struct thread *older; /* in the list of all */

    /* From the creator, for the new thread. */
    void *routine;
    void *argument;
    uint64_t marker_meaning;

    struct timer timer;
    uint64_t interval_ns;
    uint64_t start_ns;
    uint64_t cpu_ns_before;
    uint64_t sampled_cpu_ns; /* the CPU clock at the last sample */
    stack_t program_stack;   /* what the program takes its signal stack to be while ours is set */

    struct ring ring;
    uint64_t frames[WALK_FRAMES_MAX];
    struct region_stack regions;
};

bool thread_init(void);
void thread_start_main(void);
void thread_attach_main(void);
void thread_restart_after_fork(void);
void thread_note_exit(void);

/* The calling thread's, or NULL. */
struct thread *thread_self(void);

stack_t thread_signal_stack(struct thread *thread);

void thread_take_sample(const ucontext_t *context);

/* For good, and counts them as not sampled. */
void thread_stop_all(void);

/* Stops or restarts the calling thread's timer. */
void thread_set_paused(bool paused);

/* Once the process has both threads and a use of its own for the sample signal, moves every timer
 * to the spare one (spare.h). */
void thread_leave_signal_if_contested(void);

#endif
