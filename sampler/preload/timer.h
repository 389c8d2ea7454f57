/* A timer on one thread's CPU clock. It fires only as the thread returns to user code, so it never
 * cuts a wait short. All of this is safe in a signal handler. */
#ifndef SITEPROF_SAMPLER_PRELOAD_TIMER_H
#define SITEPROF_SAMPLER_PRELOAD_TIMER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct timer {
    /* Its signal << 32 | the kernel's id, or 0 for none. Whoever swaps it out deletes it. */
    _Atomic uint64_t handle;
    _Atomic pid_t tid;
    bool paused;
    uint32_t first_weight_ns; /* 0 once the first sample is taken */
    uint32_t second_wait_ns;
};

void timer_init(void);

/* For the timers that are started or moved from here on. */
void timer_use_signal(int number);

/* For the calling thread. `seed` sets the first wait. */
bool timer_start(struct timer *timer, uint64_t interval_ns, uint64_t seed);

/* What a sample stands for, given the CPU time since the last one or since the start. */
uint64_t timer_weigh(struct timer *timer, uint64_t since_ns, uint64_t interval_ns);

void timer_set_interval(struct timer *timer, uint64_t interval_ns);

/* Keeps a timer on the sample signal quiet while that is really blocked. */
void timer_pause(struct timer *timer);
void timer_resume(struct timer *timer, uint64_t first_ns, uint64_t interval_ns);

/* Deletes any thread's timer, and returns whether it had one. */
bool timer_stop(struct timer *timer);

/* Moves any thread's timer to the spare signal, if that is in use now. */
void timer_follow_signal(struct timer *timer, uint64_t interval_ns);

bool timer_sent(const siginfo_t *info);

#endif
