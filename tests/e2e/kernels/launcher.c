/* Gives the simulated driver work of known times. Its arguments are its steps, in order. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/e2e/kernels/driver.h"

#define APART __attribute__((noinline))
#define US 1000UL
#define STENCIL "_ZN4heat7stencilEPdi"

static void *profiler;

static inline __attribute__((always_inline)) void submit(int times, struct work work)
{
    for (int i = 0; i < times; i++)
        cuSubmit(&work);
}

APART static void predict(int times)
{
    submit(times, (struct work){WORK_KERNEL, STENCIL, 10 * US, 0});
}

APART static void correct(int times)
{
    submit(times, (struct work){WORK_KERNEL, STENCIL, 30 * US, 0});
}

APART static void exchange(void)
{
    submit(4, (struct work){WORK_TO_DEVICE, NULL, 5000 * US, 1 << 20});
    submit(2, (struct work){WORK_TO_PEER, NULL, 4000 * US, 3 << 20});
    submit(1, (struct work){WORK_MEMSET, NULL, 2000 * US, 4096});
    submit(5, (struct work){WORK_KERNEL, "_Z31ncclDevKernel_AllReduce_Sum_f32v", 20000 * US, 0});
}

APART static void replay(void)
{
    submit(10, (struct work){WORK_GRAPH, "fused", 1000 * US, 0});
}

APART static void *solve(void *unused)
{
    for (int step = 0; step < 5000; step++) {
        predict(5);
        correct(5);
    }
    return unused;
}

static void solve_in_threads(void)
{
    pthread_t threads[4];

    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, solve, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void lose_records(void)
{
    submit(3, (struct work){WORK_KERNEL, "untimed", 0, 0});
    submit(4, (struct work){WORK_KERNEL, "overflow", US, 0});
    submit(5, (struct work){WORK_REFUSED, STENCIL, US, 0});
}

static void fork_and_exit(void)
{
    if (fork() == 0)
        exit(0);
    wait(NULL);
}

static void call_profiler(const char *name)
{
    profiler = profiler ?: dlopen("libprofiler.so", RTLD_LAZY);
    ((void (*)(void))dlsym(profiler, name))();
}

/* The host waits for as long as the kernel takes. */
APART static void wait_for_kernel(long ms)
{
    submit(1, (struct work){WORK_KERNEL, "slow", (uint64_t)ms * 1000 * US, 0});
    cuWait((int)ms);
}

static void take_step(const char *step)
{
    if (strcmp(step, "init") == 0 && cuStart(0) != 0)
        exit(1);
    if (strcmp(step, "solve") == 0)
        solve(NULL);
    if (strcmp(step, "threads") == 0)
        solve_in_threads();
    if (strcmp(step, "exchange") == 0)
        exchange();
    if (strcmp(step, "replay") == 0)
        replay();
    if (strcmp(step, "lose") == 0)
        lose_records();
    if (strcmp(step, "fork") == 0)
        fork_and_exit();
    if (strstr(step, "_profiler"))
        call_profiler(step);
    if (strcmp(step, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(step, "wait") == 0)
        wait_for_kernel(strtol(getenv("KERNEL_MS") ?: "0", NULL, 10));
    if (strtol(step, NULL, 10) > 0)
        wait_for_kernel(strtol(step, NULL, 10));
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        take_step(argv[i]);
    usleep(300000); /* a briefer program is not reported */
    return 0;
}
