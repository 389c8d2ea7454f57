/* Stacks that are nearly full, huge, deep, switched, or not described truthfully. */
#include <alloca.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "cases.h"

#define PAGE 4096UL
#define ROOM_LEFT 1024 /* less than the kernel needs to deliver a signal */

static void *compute_at_the_bottom(void *bottom)
{
    char here;
    volatile char *filler = alloca((size_t)(&here - (char *)bottom) - ROOM_LEFT);

    filler[0] = 0;
    compute(WORK_MS);
    return NULL;
}

static void nearly_full(void)
{
    stack_t stack = map_stack(16 * PAGE);
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack.ss_sp, stack.ss_size);
    CHECK(pthread_create(&thread, &attributes, compute_at_the_bottom, stack.ss_sp) == 0);
    pthread_join(thread, NULL);
}

static void huge_frame(void)
{
    volatile char frame[65536];

    frame[0] = 1;
    compute(WORK_MS);
    CHECK(frame[0] == 1);
}

// NOLINTNEXTLINE(misc-no-recursion): that is the case.
__attribute__((noinline)) static void descend(int depth, long ms)
{
    volatile int level = depth;

    if (depth > 0)
        descend(depth - 1, ms);
    else
        compute(ms);
    CHECK(level == depth);
}

/* Deep stacks that differ near their root fill a ring within a few dozen samples. */
static void restless(void)
{
    while (cpu_ms() < 5L * WORK_MS) {
        descend(1000, 3);
        descend(1000, 4);
    }
}

static void deep(void)
{
    descend(400, WORK_MS);
}

static void bottomless(void)
{
    descend(20000, WORK_MS);
}

static void generated_code(void)
{
    /* mov $0x100000,%ecx; 1: dec %ecx; jnz 1b; ret */
    static const unsigned char code[] = {0xb9, 0, 0, 0x10, 0, 0xff, 0xc9, 0x75, 0xfc, 0xc3};

    while (cpu_ms() < WORK_MS) {
        void *page = map_stack(PAGE).ss_sp;

        memcpy(page, code, sizeof code);
        CHECK(mprotect(page, PAGE, PROT_EXEC) == 0);
        ((void (*)(void))page)();
        munmap(page, PAGE);
    }
}

/* Its unwind data finds the caller through a register that holds the argument. */
void spin_with_frame_at(unsigned long address);
__asm__(".text\n"
        "spin_with_frame_at:\n"
        "    .cfi_startproc\n"
        "    .cfi_def_cfa %rdi, 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov $0x100000, %ecx\n"
        "1:  dec %ecx\n"
        "    jnz 1b\n"
        "    ret\n"
        "    .cfi_endproc\n");

static void wrong_unwind_data(void)
{
    const unsigned long guard = (unsigned long)map_stack(PAGE).ss_sp - PAGE;
    const unsigned long places[] = {0, 3, guard, (unsigned long)&guard, 1UL << 47, -24UL, -8UL};

    for (size_t i = 0; cpu_ms() < WORK_MS; i++)
        spin_with_frame_at(places[i % (sizeof places / sizeof *places)]);
}

static void coroutines(void)
{
    while (cpu_ms() < WORK_MS) {
        ucontext_t caller;
        ucontext_t coroutine;

        getcontext(&coroutine);
        coroutine.uc_stack = map_stack(PAGE);
        coroutine.uc_link = &caller;
        makecontext(&coroutine, compute_briefly, 0);
        CHECK(swapcontext(&caller, &coroutine) == 0);
        munmap((char *)coroutine.uc_stack.ss_sp - PAGE, 2 * PAGE);
    }
}

static void report_signal_stack(int number)
{
    stack_t present;

    compute(30);
    CHECK(sigaltstack(NULL, &present) == 0);
    printf("in the handler of %d: flags %d, %zu bytes\n", number, present.ss_flags,
           present.ss_size);
}

static void compute_in_handler(int number)
{
    (void)number;
    compute(30);
}

static void own_signal_stack(void)
{
    struct sigaction action = {.sa_handler = compute_in_handler, .sa_flags = SA_ONSTACK};
    stack_t stack = map_stack((size_t)sysconf(_SC_MINSIGSTKSZ) + PAGE);
    stack_t old;

    CHECK(sigaltstack(&stack, &old) == 0);
    printf("at first: flags %d\n", old.ss_flags);
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
    compute(WORK_MS);
    signal(SIGURG, report_signal_stack);
    raise(SIGURG);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &old) == 0 && old.ss_sp == stack.ss_sp);
    munmap(stack.ss_sp, stack.ss_size);
    compute(30);
}

const struct test_case cases[] = {
    {"nearly-full", nearly_full},
    {"huge-frame", huge_frame},
    {"deep", deep},
    {"restless", restless},
    {"bottomless", bottomless},
    {"generated", generated_code},
    {"wrong-data", wrong_unwind_data},
    {"coroutines", coroutines},
    {"signal-stack", own_signal_stack},
    {0},
};
