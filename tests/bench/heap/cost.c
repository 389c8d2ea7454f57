/* What a tool adds to a malloc and a free: `cost PATTERN PAIRS`. Batches take turns between the
 * functions that the program is bound to and the allocator's own, so both see the same machine.
 *
 * Prints the nanoseconds added and those of the allocator alone, as medians over the pairs of
 * batches. A batch is long enough to have its share of samples. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define BATCH 200000
#define PAIRS_MAX 1000
#define RING 1024
#define RETAINED_BYTES (1UL << 30)

struct way {
    void *(*allocate)(size_t size);
    void (*release)(void *block);
    void *ring[RING];
};

static size_t sizes[RING];

static double cpu_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Each block lives for a turn of the ring. */
static double time_batch(struct way *way)
{
    double start = cpu_ns();

    for (size_t i = 0; i < BATCH; i++) {
        way->release(way->ring[i % RING]);
        way->ring[i % RING] = way->allocate(sizes[(i + i / RING) % RING]);
    }
    return (cpu_ns() - start) / BATCH;
}

static int order(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;

    return (a > b) - (a < b);
}

static double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, order);
    return values[count / 2];
}

/* No tool here defines malloc_usable_size. */
static void find_allocator(struct way *way)
{
    Dl_info info;
    void *library;

    dladdr(dlsym(RTLD_DEFAULT, "malloc_usable_size"), &info);
    library = dlopen(info.dli_fname, RTLD_LAZY);
    way->allocate = dlsym(library, "malloc");
    way->release = dlsym(library, "free");
}

static void prepare(const char *pattern)
{
    static void *volatile retained;

    for (size_t i = 0; i < RING; i++)
        sizes[i] = strcmp(pattern, "small") == 0 ? 64 : 16 + i * 397 % 1009;
    for (size_t held = 0; strcmp(pattern, "crowded") == 0 && held < RETAINED_BYTES; held += 32768)
        retained = malloc(32768);
    (void)retained;
}

int main(int argc, char **argv)
{
    static struct way own;
    static struct way bound = {malloc, free, {0}};
    static double added[PAIRS_MAX];
    static double alone[PAIRS_MAX];
    long pairs = argc == 3 ? strtol(argv[2], NULL, 10) : 0;

    find_allocator(&own);
    if (pairs < 1 || pairs > PAIRS_MAX || own.allocate == bound.allocate) {
        fputs("cost: run `cost small|mixed|crowded PAIRS` under a heap profiler\n", stderr);
        return 2;
    }
    prepare(argv[1]);
    for (long i = 0; i < pairs; i++) {
        alone[i] = time_batch(&own);
        added[i] = time_batch(&bound) - alone[i];
    }
    printf("cost %.1f %.1f\n", median(added, (int)pairs), median(alone, (int)pairs));
    return 0;
}
