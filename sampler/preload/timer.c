#include "sampler/preload/timer.h"

#include <stdatomic.h>
#include <sys/resource.h>

#include "common/base/bounds.h"
#include "sampler/preload/kernel.h"

/* Each timer takes one of the signals that the user may have pending. Where those are few, they
 * are left to the program. */
#define PENDING_SIGNALS_LEAST 1024

/* Most forks exec sooner, and a sample would cost them a segment. Only a fork starts with a handle:
 * its parent's. */
#define FORK_GRACE_NS 500000

static uint64_t tick_ns; /* the kernel's */

static _Atomic int present_signal = SAMPLE_SIGNAL;
static bool signals_are_scarce; /* its address also marks our timers' signals */

void timer_init(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    struct timespec tick = {0, 0};

    RAW_SYSCALL(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    tick_ns = greater((uint64_t)tick.tv_nsec, 1);
    RAW_SYSCALL(SYS_prlimit64, 0, RLIMIT_SIGPENDING, NULL, &limit);
    signals_are_scarce = limit.rlim_cur < PENDING_SIGNALS_LEAST;
}

bool timer_sent(const siginfo_t *info)
{
    return info->si_code == SI_TIMER && info->si_value.sival_ptr == &signals_are_scarce;
}

void timer_use_signal(int number)
{
    present_signal = number;
}

static int signal_of(uint64_t handle)
{
    return (int)(handle >> 32);
}

static struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
}

static void arm(uint64_t handle, uint64_t first_ns, uint64_t interval_ns)
{
    struct itimerspec times = {timespec_of(interval_ns), timespec_of(first_ns)};

    if (handle)
        RAW_SYSCALL(SYS_timer_settime, (uint32_t)handle, 0, &times, NULL);
}

/* The kernel's name for a thread's CPU clock, as pthread_getcpuclockid makes it. */
static clockid_t clock_of_thread(pid_t tid)
{
    return (clockid_t)(~(uint32_t)tid << 3 | 6);
}

static uint64_t create(pid_t tid, uint64_t first_ns, uint64_t interval_ns)
{
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = present_signal,
        .sigev_value.sival_ptr = &signals_are_scarce,
        ._sigev_un._tid = tid,
    };
    uint32_t id = 0;
    uint64_t handle;

    if (signals_are_scarce || RAW_SYSCALL(SYS_timer_create, clock_of_thread(tid), &event, &id) < 0)
        return 0;
    handle = (uint64_t)event.sigev_signo << 32 | id;
    arm(handle, first_ns, interval_ns);
    return handle;
}

static void destroy(uint64_t handle)
{
    if (handle)
        RAW_SYSCALL(SYS_timer_delete, (uint32_t)handle);
}

/* The thread is sampled as if its timer had run since long before, with a random phase: every tick
 * is equally likely to bring a sample, the first included. A timer fires at the tick after it
 * expires, so the first wait is whole ticks, and the second makes up the rest. */
bool timer_start(struct timer *timer, uint64_t interval_ns, uint64_t seed)
{
    uint64_t step_ns = greater(interval_ns, tick_ns);
    uint64_t phase_ns = (seed * 0x9e3779b97f4a7c15ULL >> 32) % step_ns;
    uint64_t rest_ns = phase_ns % tick_ns;
    uint64_t least_ns = timer->handle ? FORK_GRACE_NS : 1;

    timer->paused = false;
    timer->first_weight_ns = (uint32_t)((step_ns - rest_ns + tick_ns - 1) / tick_ns * tick_ns);
    timer->second_wait_ns = (uint32_t)(step_ns - tick_ns + rest_ns + 1);
    timer->tid = (pid_t)RAW_SYSCALL(SYS_gettid);
    timer->handle = create(timer->tid, greater(phase_ns - rest_ns, least_ns), interval_ns);
    timer_follow_signal(timer, interval_ns);
    return timer->handle != 0;
}

uint64_t timer_weigh(struct timer *timer, uint64_t since_ns, uint64_t interval_ns)
{
    uint64_t weight_ns = greater(since_ns, timer->first_weight_ns);

    if (timer->first_weight_ns && !timer->paused)
        arm(timer->handle, timer->second_wait_ns, interval_ns);
    timer->first_weight_ns = 0;
    return weight_ns;
}

bool timer_stop(struct timer *timer)
{
    uint64_t handle = atomic_exchange(&timer->handle, 0);

    destroy(handle);
    return handle != 0;
}

void timer_set_interval(struct timer *timer, uint64_t interval_ns)
{
    arm(timer->handle, interval_ns, interval_ns);
}

void timer_pause(struct timer *timer)
{
    uint64_t handle = timer->handle;

    timer->paused = signal_of(handle) == SAMPLE_SIGNAL;
    if (timer->paused)
        arm(handle, 0, 0);
}

void timer_resume(struct timer *timer, uint64_t first_ns, uint64_t interval_ns)
{
    timer->paused = false;
    arm(timer->handle, first_ns, interval_ns);
}

void timer_follow_signal(struct timer *timer, uint64_t interval_ns)
{
    uint64_t old = timer->handle;
    uint64_t fresh;

    if (!old || signal_of(old) == present_signal)
        return;
    fresh = create(timer->tid, interval_ns, interval_ns);
    destroy(atomic_compare_exchange_strong(&timer->handle, &old, fresh) ? old : fresh);
}
