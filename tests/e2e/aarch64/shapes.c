/* shapes SECONDS: goes round frames of many shapes, each below a caller of its own name. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/programs/spin.h"

#define ROUND_S 0.02
#define SIDE 96

typedef void multiplier(int layout, int transpose_a, int transpose_b, int rows, int columns,
                        int inner, double alpha, const double *a, int a_stride, const double *b,
                        int b_stride, double beta, double *c, int c_stride);

static volatile size_t sink;

APART static void leaf(size_t number)
{
    for (size_t i = 0; i < 5; i++)
        sink += number * i;
}

APART static void large_frame(void)
{
    volatile char room[6000];

    room[sink % sizeof room] = 1;
    leaf(room[0]);
}

APART static void variable_frame(void)
{
    volatile char room[sink % 512 + 16];

    room[0] = 1;
    sink += room[0];
    large_frame();
}

APART static void recurse(int depth)
{
    if (depth > 0)
        recurse(depth - 1);
    else
        variable_frame();
}

APART static void call_briefly(void)
{
    for (int i = 0; i < 1000; i++)
        recurse(i % 7);
}

APART static void call_through_stubs(void)
{
    static char *volatile text = "12";

    for (int i = 0; i < 1000; i++)
        sink += strlen(text) + (strchr(text, '2') != NULL);
}

APART static void ask_vdso(void)
{
    struct timespec now;

    for (int i = 0; i < 100; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
}

APART static void handle(int number)
{
    (void)number;
    call_briefly();
}

APART static void take_signal(void)
{
    raise(SIGUSR1);
}

/* OpenBLAS's kernels have no unwind rules. */
APART static void multiply(void)
{
    static double a[SIDE * SIDE];
    static double c[SIDE * SIDE];
    static multiplier *dgemm;

    if (!dgemm)
        dgemm = (multiplier *)dlsym(dlopen(getenv("BLAS"), RTLD_NOW), "cblas_dgemm");
    dgemm(101, 111, 111, SIDE, SIDE, SIDE, 1, a, SIDE, a, SIDE, 0, c, SIDE);
}

APART static void repeat(void (*shape)(void))
{
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + ROUND_S;

    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end)
        shape();
}

int main(int argc, char **argv)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle}, NULL);
    while (argc > 1 && seconds_on(CLOCK_THREAD_CPUTIME_ID) < strtod(argv[1], NULL)) {
        repeat(call_briefly);
        repeat(call_through_stubs);
        repeat(ask_vdso);
        repeat(take_signal);
        if (getenv("BLAS"))
            repeat(multiply);
    }
    return 0;
}
