/* Programs with their own plans for signals, ours included. */
#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "cases.h"

#define PREEMPTIONS 40000

static atomic_int calls;
static atomic_int target_tid;
static sem_t answered;

static void count(int number)
{
    (void)number;
    calls++;
}

static void reset_all(void)
{
    for (int number = 1; number < NSIG; number++)
        CHECK(signal(number, SIG_DFL) != count);
    compute(WORK_MS);
}

static void reset_all_behind_libc(void)
{
    const unsigned long action[4] = {0};

    compute(WORK_MS);
    for (int number = 1; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, action, NULL, 8);
    compute(WORK_MS / 3);
}

static void catch_all(void)
{
    struct sigaction old;

    for (int number = 1; number < NSIG; number++) {
        if (sigaction(number, &(struct sigaction){.sa_handler = count}, &old) == 0)
            printf("%d had %p\n", number, (void *)old.sa_handler);
    }
    compute(WORK_MS);
    printf("%d signals came\n", calls);
}

static void use_urgent(void)
{
    sigset_t urgent;
    sigset_t none;
    siginfo_t info;

    sigemptyset(&none);
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    signal(SIGURG, count);
    CHECK(raise(SIGURG) == 0 && calls == 1);
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    compute(WORK_MS);
    CHECK(kill(getpid(), SIGURG) == 0 && calls == 1);
    compute(20);
    CHECK(sigwaitinfo(&urgent, &info) == SIGURG && info.si_pid == getpid());
    CHECK(raise(SIGURG) == 0 && sigsuspend(&none) < 0 && calls == 2);
    CHECK(raise(SIGURG) == 0 && ppoll(NULL, 0, NULL, &none) < 0 && calls == 3);
    CHECK(raise(SIGURG) == 0 && calls == 3);
    CHECK(sigprocmask(SIG_UNBLOCK, &urgent, NULL) == 0 && calls == 4);
}

static void answer(int number)
{
    (void)number;
    sem_post(&answered);
    for (volatile int i = 0; i < 3000; i++)
        continue;
}

static void *be_preempted(void *unused)
{
    target_tid = gettid();
    sem_post(&answered);
    while (target_tid)
        usleep(1000);
    return unused;
}

/* As Go's scheduler does: one signal at a time, and no other until that one has been handled. */
static void preempt(void)
{
    pthread_t thread;

    sem_init(&answered, 0, 0);
    thread = start_thread(be_preempted, NULL);
    sem_wait(&answered);
    sigaction(SIGURG, &(struct sigaction){.sa_handler = answer, .sa_flags = SA_ONSTACK}, NULL);
    for (int i = 0; i < PREEMPTIONS && cpu_ms() < 2 * WORK_MS; i++) {
        struct timespec deadline = {time(NULL) + 20, 0};

        CHECK(syscall(SYS_tgkill, getpid(), target_tid, SIGURG) == 0);
        CHECK(sem_timedwait(&answered, &deadline) == 0);
    }
    CHECK(setuid(getuid()) == 0);
    target_tid = 0;
    pthread_join(thread, NULL);
    compute(WORK_MS / 3);
}

static void use_profiling_timer(void)
{
    signal(SIGPROF, count);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    while (calls < WORK_MS / 10)
        compute_briefly();
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
}

static void keep_errno(void)
{
    while (cpu_ms() < WORK_MS) {
        *(volatile int *)&errno = EDOM;
        compute_briefly();
        CHECK(*(volatile int *)&errno == EDOM);
    }
}

const struct test_case cases[] = {
    {"reset", reset_all},  {"reset-raw", reset_all_behind_libc},
    {"catch", catch_all},  {"urgent", use_urgent},
    {"preempt", preempt},  {"sigprof", use_profiling_timer},
    {"errno", keep_errno}, {0},
};
