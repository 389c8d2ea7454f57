/* Programs that block signals, and expect to find the mask as they left it. */
#include <errno.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "cases.h"

static const struct timespec moment = {0, 100000};
static sigset_t all;
static sigset_t none;

static void block_all(void)
{
    sigfillset(&all);
    sigemptyset(&none);
    CHECK(sigprocmask(SIG_BLOCK, &all, NULL) == 0);
}

static void print_mask(const char *when)
{
    sigset_t mask;

    sigprocmask(SIG_BLOCK, NULL, &mask);
    printf("%s: %lx\n", when, mask.__val[0]);
}

static void expect_nothing_pending(void)
{
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    struct signalfd_siginfo info;
    sigset_t pending;

    compute(WORK_MS);
    CHECK(sigpending(&pending) == 0 && pending.__val[0] == 0);
    CHECK(read(fd, &info, sizeof info) < 0 && errno == EAGAIN);
    compute(20);
    CHECK(sigtimedwait(&all, NULL, &moment) < 0 && errno == EAGAIN);
    compute(20);
    CHECK(ppoll(NULL, 0, &moment, &none) == 0);
}

static void block_then_wait(void)
{
    block_all();
    expect_nothing_pending();
}

/* Each spell of work is far shorter than the time between samples. */
static void event_loop(void)
{
    int fd = epoll_create1(0);
    struct epoll_event event;

    block_all();
    while (cpu_ms() < WORK_MS) {
        compute_briefly();
        CHECK(ppoll(NULL, 0, &(struct timespec){0, 0}, &none) == 0);
        CHECK(pselect(0, NULL, NULL, NULL, &(struct timespec){0, 0}, &none) == 0);
        CHECK(epoll_pwait(fd, &event, 1, 0, &none) == 0);
    }
}

static void block_behind_libc(void)
{
    sigset_t pending;

    compute(WORK_MS);
    sigfillset(&all);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, 8);
    compute(20);
    CHECK(ppoll(NULL, 0, &moment, &none) == 0);
    compute(20);
    CHECK(sigpending(&pending) == 0 && pending.__val[0] == 0);
}

static void block_in_handler(int number)
{
    (void)number;
    block_all();
}

static void restore_masks(void)
{
    static volatile bool came_back;
    ucontext_t context;
    sigjmp_buf place;

    compute(WORK_MS);
    signal(SIGUSR1, block_in_handler);
    raise(SIGUSR1);
    print_mask("after a handler that blocked all");
    if (sigsetjmp(place, true) == 0) {
        block_all();
        siglongjmp(place, 1);
    }
    print_mask("after a jump out of a block");
    block_all();
    getcontext(&context);
    if (!came_back) {
        came_back = true;
        sigprocmask(SIG_SETMASK, &none, NULL);
        setcontext(&context);
    }
    print_mask("after a switch into a block");
}

static void *print_mask_in_thread(void *unused)
{
    compute(WORK_MS / 2);
    print_mask("in a thread");
    return unused;
}

static void show_inheritance(void)
{
    pid_t child;

    print_mask("in main");
    pthread_join(start_thread(print_mask_in_thread, NULL), NULL);
    child = fork();
    if (child == 0) {
        execlp("env", "env", "-i", "grep", "SigBlk", "/proc/self/status", NULL);
        _exit(1);
    }
    CHECK(reap(child) == 0);
}

static void inherit_masks(void)
{
    static const int singles[] = {SIGURG, SIGSTKFLT};
    sigset_t one;

    for (size_t i = 0; i < sizeof singles / sizeof *singles; i++) {
        sigemptyset(&one);
        sigaddset(&one, singles[i]);
        sigprocmask(SIG_SETMASK, &one, NULL);
        show_inheritance();
    }
    block_all();
    show_inheritance();
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    print_mask("all but one");
}

const struct test_case cases[] = {
    {"block", block_then_wait}, {"event-loop", event_loop}, {"raw", block_behind_libc},
    {"restore", restore_masks}, {"inherit", inherit_masks}, {0},
};
