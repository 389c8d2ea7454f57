/* Each thread's timer, signal stack and slot. */
#ifndef SITEPROF_SAMPLER_PRELOAD_THREAD_H
#define SITEPROF_SAMPLER_PRELOAD_THREAD_H

#include <signal.h>

#include "sampler/preload/annotate.h"
#include "sampler/preload/interpreted.h"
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
    uint64_t missed;         /* samples that were dropped while the slot could not be written */
    bool occupies;           /* its slot */
    bool unsafe;             /* the kernel has a signal stack of the program's for it */

    struct ring ring;
    uint64_t frames[WALK_FRAMES_MAX];
    struct region_stack regions;
    struct interpreted_room interpreted;
};

bool thread_init(void);
struct thread *thread_prepare_main(void);
void thread_attach_main(void);
void thread_note_exit(void);

/* Returns whether we will hear of a thread's end. Before glibc 2.34 that takes libpthread, which a
 * process may load as late as for its second thread. */
bool thread_watch_endings(void);

/* For a thread that is about to be created. NULL if there is no room. */
struct thread *thread_claim(void);

/* In the new thread. Fails if its signal stack is one that makes sampling it unsafe. */
bool thread_begin(struct thread *thread);

/* If the thread that forked was not known, returns a record for it, which has yet to begin. */
struct thread *thread_restart_after_fork(void);

/* The calling thread's, or NULL. */
struct thread *thread_self(void);

bool thread_has_slot_at(const void *address);

/* The lowest mapping of a signal stack and a record that ends after `from`. If there is none it
 * begins at UINTPTR_MAX. */
void thread_find_memory(uintptr_t from, uintptr_t *start, uintptr_t *end);

/* For good, and counts them as not sampled. */
void thread_stop_all(void);

/* The same for the calling thread, once the kernel has a signal stack for it that is not ours. */
void thread_leave_unsampled(void);

/* Stops or restarts the calling thread's timer. */
void thread_set_paused(bool paused);

/* Moves every timer to the signal that is in use now. */
void thread_follow_signal_all(void);

#endif
