/* A serial program with one habit for each pair of arguments. */
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include "tests/e2e/report/work.h"

#define MIB (1L << 20)

NAMED static void kernel(double seconds)
{
    burn(seconds); /* the hot call */
}

NAMED static void heavy_caller(double seconds)
{
    kernel(seconds);
}

NAMED static void light_caller(double seconds)
{
    kernel(seconds);
}

static void compute(double seconds)
{
    heavy_caller(0.75 * seconds);
    light_caller(0.25 * seconds);
}

static void doze(double seconds)
{
    usleep((useconds_t)(seconds * 1e6));
}

NAMED static void churn(double seconds)
{
    static void *volatile blocks[1000];

    for (double until = cpu_seconds() + seconds; cpu_seconds() < until;) {
        for (size_t i = 0; i < 1000; i++)
            blocks[i] = malloc(200 + i);
        for (size_t i = 0; i < 1000; i++)
            free(blocks[i]);
    }
}

/* glibc gives such blocks back to the kernel each time. */
NAMED static void regrow(double rounds)
{
    static void *volatile blocks[200];

    for (long round = 0; round < (long)rounds; round++) {
        for (size_t i = 0; i < 200; i++)
            blocks[i] = malloc(12000);
        for (size_t i = 0; i < 200; i++)
            free(blocks[i]);
    }
}

static void write_blocks(long count, size_t size)
{
    static char block[MIB];
    int fd = open("output", O_WRONLY | O_CREAT, 0600);

    for (long i = 0; i < count; i++) {
        if (pwrite(fd, block, size, 0) < 0)
            abort();
    }
    close(fd);
}

static void dribble(double seconds)
{
    for (double until = cpu_seconds() + seconds; cpu_seconds() < until;)
        write_blocks(1000, 16);
}

static void save(double mib)
{
    write_blocks((long)mib, MIB);
}

static void hold(double mib)
{
    static char *volatile memory;

    memory = malloc((size_t)mib * MIB);
    memset(memory, 1, (size_t)mib * MIB);
}

static void *load_library(void)
{
    void *library = dlopen(getenv("LIBRARY"), RTLD_NOW);

    if (!library)
        abort();
    return library;
}

static void load(double unused)
{
    (void)unused;
    load_library();
}

static void multiply(double seconds)
{
    enum {
        SIDE = 200
    };
    static double a[SIDE * SIDE];
    static double product[SIDE * SIDE];
    void (*dgemm)(const char *, const char *, const int *, const int *, const int *, const double *,
                  const double *, const int *, const double *, const int *, const double *,
                  double *, const int *) = dlsym(load_library(), "dgemm_");
    const int side = SIDE;
    const double one = 1;

    for (int i = 0; i < SIDE * SIDE; i++)
        a[i] = 1;
    for (double until = cpu_seconds() + seconds; cpu_seconds() < until;)
        dgemm("N", "N", &side, &side, &side, &one, a, &side, a, &side, &one, product, &side);
}

int main(int argc, char **argv)
{
    static const struct behaviour behaviours[] = {
        {"compute", compute}, {"doze", doze}, {"churn", churn}, {"dribble", dribble},
        {"save", save},       {"hold", hold}, {"load", load},   {"multiply", multiply},
        {"regrow", regrow},   {NULL, NULL},
    };

    return behave(behaviours, argc, argv);
}
