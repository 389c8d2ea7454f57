/* Programs with signal stacks of their own, or with handlers that ask for one. */
#include <alloca.h>
#include <errno.h>
#include <execinfo.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>
#include <xmmintrin.h>

#include "cases.h"

#define STACK_BYTES 65536
#define AUTODISARM ((int)(1U << 31))
#define ROOM_FOR_ABORT 1024 /* less than a frame of the kernel's */
#define PATTERN 0x5a

typedef void handler_f(int number, siginfo_t *info, void *context);

struct raw_action {
    void *handler;
    unsigned long flags;
    void *restorer;
    uint64_t mask;
};

static stack_t own_stack;
static __thread char *thread_stack;
static sem_t answered;
static sigjmp_buf recovery;
static ucontext_t interrupted;
static ucontext_t elsewhere;

static void set_own_stack(size_t size)
{
    own_stack = map_stack(size);
    CHECK(sigaltstack(&own_stack, NULL) == 0);
}

static void handle(int number, handler_f *handler, int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};

    CHECK(sigaction(number, &action, NULL) == 0);
}

static void compute_beside_stack(void)
{
    const char *bytes = own_stack.ss_sp;

    memset(own_stack.ss_sp, PATTERN, own_stack.ss_size);
    compute(WORK_MS);
    for (size_t i = 0; i < own_stack.ss_size; i++)
        CHECK(bytes[i] == PATTERN);
}

static void *reuse_in_thread(void *unused)
{
    set_own_stack(STACK_BYTES);
    compute_beside_stack();
    return unused;
}

static void reuse(void)
{
    pthread_join(start_thread(reuse_in_thread, NULL), NULL);
    own_stack = map_stack(STACK_BYTES);
    CHECK(syscall(SYS_sigaltstack, &own_stack, NULL) == 0);
    compute_beside_stack();
    if (fork() == 0) {
        compute_beside_stack();
        _exit(0);
    }
    CHECK(reap_any() == 0);
}

static void yield_with_data(void)
{
    volatile char data[16384];

    for (size_t i = 0; i < sizeof data; i++)
        data[i] = PATTERN;
    CHECK(swapcontext(&elsewhere, &interrupted) == 0);
    for (size_t i = 0; i < sizeof data; i++)
        CHECK(data[i] == PATTERN);
}

static void reuse_for_coroutine(void)
{
    set_own_stack(STACK_BYTES);
    getcontext(&elsewhere);
    elsewhere.uc_stack = own_stack;
    elsewhere.uc_link = &interrupted;
    makecontext(&elsewhere, yield_with_data, 0);
    CHECK(swapcontext(&interrupted, &elsewhere) == 0);
    compute(WORK_MS);
    CHECK(swapcontext(&interrupted, &elsewhere) == 0);
}

static const char *place_of(const void *address)
{
    if ((uintptr_t)address - (uintptr_t)own_stack.ss_sp < own_stack.ss_size)
        return "its signal stack";
    if ((uintptr_t)thread_stack - (uintptr_t)address < STACK_BYTES)
        return "the thread's stack";
    return "a strange stack";
}

static void describe(int number, siginfo_t *info, void *argument)
{
    const ucontext_t *context = argument;
    void *frames[32];
    stack_t present;
    sigset_t mask;

    compute(10);
    sigaltstack(NULL, &present);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    printf("%d (%d) on %s, its context on %s, unwinds %d, mask %lx, flags %d\n", number,
           info->si_code, place_of(&present), place_of(context), backtrace(frames, 32) > 4,
           mask.__val[0], present.ss_flags);
    if (present.ss_flags & SS_ONSTACK) {
        CHECK(number == SIGHUP || context->uc_stack.ss_sp == own_stack.ss_sp);
        CHECK(sigaltstack(&own_stack, NULL) < 0 && errno == EPERM);
    }
}

static void describe_and_nest(int number, siginfo_t *info, void *context)
{
    raise(SIGUSR2);
    raise(SIGHUP);
    describe(number, info, context);
}

/* As another runtime does to a collector's handler. */
static void mark_without_sigaction(int number)
{
    struct raw_action action;

    CHECK(syscall(SYS_rt_sigaction, number, NULL, &action, sizeof action.mask) == 0);
    action.flags |= SA_ONSTACK;
    CHECK(syscall(SYS_rt_sigaction, number, &action, NULL, sizeof action.mask) == 0);
    CHECK(syscall(SYS_rt_sigaction, number, 8, NULL, sizeof action.mask) < 0 && errno == EFAULT);
}

static void raise_in_every_way(void)
{
    sigset_t all;
    sigset_t other;
    sigset_t before;

    raise(SIGUSR1);
    raise(SIGURG);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    raise(SIGHUP);
    raise(SIGUSR2);
    sigprocmask(SIG_SETMASK, &before, NULL);
    sigprocmask(SIG_BLOCK, &all, NULL);
    raise(SIGUSR2);
    sigemptyset(&other);
    sigaddset(&other, SIGPIPE);
    sigsuspend(&other);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void *show_places(void *unused)
{
    thread_stack = __builtin_frame_address(0);
    own_stack = (stack_t){0};
    raise_in_every_way();
    set_own_stack(STACK_BYTES);
    raise_in_every_way();
    return unused;
}

static void places(void)
{
    struct sigaction found;
    void *frame;

    backtrace(&frame, 1);
    handle(SIGUSR1, describe_and_nest, SA_ONSTACK | SA_NODEFER);
    handle(SIGHUP, describe, 0);
    handle(SIGUSR2, describe, 0);
    mark_without_sigaction(SIGUSR2);
    CHECK(sigaction(SIGUSR2, NULL, &found) == 0 && found.sa_sigaction == describe);
    printf("flags %x, mask %lx\n", found.sa_flags, found.sa_mask.__val[0]);
    show_places(NULL);
    pthread_join(start_thread(show_places, NULL), NULL);
    CHECK((void *)signal(SIGUSR2, SIG_DFL) == (void *)describe);
}

static void note_place(int number, siginfo_t *info, void *context)
{
    (void)info;
    printf("%d on %s\n", number, place_of(context));
}

static void urgent_places(void)
{
    thread_stack = __builtin_frame_address(0);
    for (int i = 0; i < 4; i++) {
        if (i == 2)
            set_own_stack(STACK_BYTES);
        handle(SIGURG, note_place, i % 2 ? SA_ONSTACK : 0);
        raise(SIGURG);
    }
    compute(WORK_MS);
}

/* More different handlers than the sampler keeps lasting stubs for. */
static void many_handlers(void)
{
    thread_stack = __builtin_frame_address(0);
    for (unsigned long mask = 0; mask < 300; mask++) {
        struct sigaction action = {.sa_sigaction = note_place, .sa_flags = SA_SIGINFO | SA_ONSTACK};

        action.sa_mask.__val[0] = mask << 40;
        CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
        CHECK(sigaction(SIGUSR1, NULL, &action) == 0 && action.sa_mask.__val[0] == mask << 40);
    }
    compute(WORK_MS);
}

static void jump_out(int number, siginfo_t *info, void *context)
{
    (void)info;
    (void)context;
    siglongjmp(recovery, number);
}

// NOLINTNEXTLINE(misc-no-recursion): that is the case.
__attribute__((noinline)) static void overflow(const volatile char *outer)
{
    volatile char frame[1024] = {*outer};

    if (frame[0] == 0)
        overflow(frame);
    frame[1] = 1;
}

/* The jumps restore no mask, and the second handler blocks every signal. */
static void jump(void)
{
    struct sigaction blocking = {.sa_sigaction = jump_out, .sa_flags = SA_SIGINFO | SA_ONSTACK};

    set_own_stack(STACK_BYTES);
    handle(SIGSEGV, jump_out, SA_ONSTACK | SA_NODEFER);
    if (sigsetjmp(recovery, false) == 0)
        overflow("");
    sigfillset(&blocking.sa_mask);
    sigaction(SIGUSR1, &blocking, NULL);
    if (sigsetjmp(recovery, false) == 0)
        raise(SIGUSR1);
    compute_beside_stack();
}

static void switch_away(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    (void)context;
    yield_with_data();
}

static void compute_and_resume(void)
{
    compute(WORK_MS);
    setcontext(&elsewhere);
}

/* The handler is suspended while the thread computes elsewhere. */
static void switch_in_handler(void)
{
    set_own_stack(STACK_BYTES);
    handle(SIGUSR1, switch_away, SA_ONSTACK);
    getcontext(&interrupted);
    interrupted.uc_stack = map_stack(STACK_BYTES);
    makecontext(&interrupted, compute_and_resume, 0);
    raise(SIGUSR1);
}

static void abort_in_handler(int number, siginfo_t *info, void *context)
{
    size_t room = (size_t)((char *)context - (char *)own_stack.ss_sp);
    volatile char *filler = alloca(room - ROOM_FOR_ABORT);

    (void)info;
    filler[0] = (char)number;
    abort();
}

/* As Rust reports an overflow. The stack has room for one frame of the kernel's, and not for two.
 */
static void abort_on_small_stack(void)
{
    compute(WORK_MS);
    set_own_stack(STACK_BYTES);
    handle(SIGSEGV, abort_in_handler, SA_ONSTACK);
    overflow("");
}

static void nest_for_ever(int number, siginfo_t *info, void *context)
{
    (void)info;
    (void)context;
    raise(number);
    _exit(1);
}

static void exhaust(void)
{
    compute(WORK_MS);
    set_own_stack(STACK_BYTES);
    handle(SIGUSR1, nest_for_ever, SA_ONSTACK | SA_NODEFER);
    raise(SIGUSR1);
}

static void spoil_registers(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    (void)context;
    CHECK(_MM_GET_ROUNDING_MODE() == _MM_ROUND_NEAREST);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    if (__builtin_cpu_supports("avx512f"))
        __asm__ volatile("vpxord %zmm31, %zmm31, %zmm31");
    __asm__ volatile("vzeroall");
}

/* The widest register that there is holds all ones for a while. */
static bool register_survives(void)
{
    uint64_t lanes[8] = {0};
    unsigned count = 1 << 20;

    if (__builtin_cpu_supports("avx512f"))
        __asm__ volatile("vpternlogd $255, %%zmm31, %%zmm31, %%zmm31\n"
                         "1: dec %1; jnz 1b; vmovdqu64 %%zmm31, %0"
                         : "=m"(lanes), "+r"(count));
    else
        __asm__ volatile("vcmptrueps %%ymm7, %%ymm7, %%ymm7\n"
                         "1: dec %1; jnz 1b; vmovdqu %%ymm7, %0"
                         : "=m"(lanes), "+r"(count)
                         :
                         : "xmm7");
    return lanes[0] == ~0UL && lanes[3] == ~0UL;
}

static void registers(void)
{
    set_own_stack(STACK_BYTES);
    handle(SIGALRM, spoil_registers, SA_ONSTACK | SA_RESTART);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_DOWN);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    while (cpu_ms() < WORK_MS)
        CHECK(register_survives() && _MM_GET_ROUNDING_MODE() == _MM_ROUND_DOWN);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
}

static void answer_from_own_stack(int number, siginfo_t *info, void *context)
{
    (void)number;
    CHECK(info->si_code == SI_TKILL
          && (uintptr_t)context - (uintptr_t)own_stack.ss_sp < STACK_BYTES);
    sem_post(&answered);
}

static void send_fault_signal(void)
{
    CHECK(tgkill(getpid(), getpid(), SIGSEGV) == 0 && sem_wait(&answered) == 0);
}

/* A sample leaves SIGSEGV unblocked, to catch faults of its own. */
static void sent_faults(void)
{
    sem_init(&answered, 0, 0);
    set_own_stack(STACK_BYTES);
    handle(SIGSEGV, answer_from_own_stack, SA_ONSTACK);
    race(compute_briefly, send_fault_signal, 1);
}

static void fork_in_handler(int number, siginfo_t *info, void *context)
{
    if (fork() == 0) {
        describe(number, info, context);
        _exit(0);
    }
    CHECK(reap_any() == 0);
}

static void forks(void)
{
    set_own_stack(STACK_BYTES);
    handle(SIGUSR1, fork_in_handler, SA_ONSTACK);
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork): the case.
    if (vfork() == 0) {
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
        handle(SIGUSR1, describe, SA_ONSTACK | SA_NODEFER);
        _exit(0);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    CHECK(reap_any() == 0);
    raise(SIGUSR1);
    compute_beside_stack();
}

static void disarming(void)
{
    compute(WORK_MS);
    own_stack = map_stack(STACK_BYTES);
    own_stack.ss_flags = AUTODISARM;
    CHECK(sigaltstack(&own_stack, NULL) == 0);
    handle(SIGUSR1, describe, SA_ONSTACK);
    raise(SIGUSR1);
    compute_beside_stack();
}

/* The sampler learns of this stack from the first signal that lands on it. */
static void behind_libc(void)
{
    long result = SYS_sigaltstack;

    compute(WORK_MS);
    own_stack = map_stack(STACK_BYTES);
    __asm__ volatile("syscall" : "+a"(result) : "D"(&own_stack), "S"(0L) : "rcx", "r11", "memory");
    CHECK(result == 0);
    compute(WORK_MS / 3);
    handle(SIGUSR1, describe, SA_ONSTACK);
    raise(SIGUSR1);
    compute_beside_stack();
}

const struct test_case cases[] = {
    {"reuse", reuse},
    {"coroutine", reuse_for_coroutine},
    {"places", places},
    {"urgent-places", urgent_places},
    {"many-handlers", many_handlers},
    {"jump", jump},
    {"switch", switch_in_handler},
    {"abort", abort_on_small_stack},
    {"exhaust", exhaust},
    {"registers", registers},
    {"sent-faults", sent_faults},
    {"forks", forks},
    {"disarming", disarming},
    {"behind-libc", behind_libc},
    {0},
};
