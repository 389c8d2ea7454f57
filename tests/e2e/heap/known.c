/* Allocates known amounts in functions of known names. `known CASE`; it fails if a call does not
 * behave as it should. It is not optimised, so each function has its frame. */
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KIB 1024UL
#define MIB (1024 * KIB)
#define COUNT(array) (sizeof(array) / sizeof *(array))

#define THREADS 4
#define HANDED_BLOCKS 20000
#define SHAPE_S 2.5

static void *volatile latest;

void __libc_free(void *block);

static void *keep(void *block)
{
    assert(block && block != MAP_FAILED);
    latest = block;
    return block;
}

static void *xmalloc(size_t size)
{
    return keep(malloc(size));
}

static void *large_table(void)
{
    return keep(malloc(48 * MIB));
}

static void small_nodes(void)
{
    keep(xmalloc(128));
}

static void pages(void)
{
    keep(calloc(3, 128));
}

static void short_lived(void)
{
    free(keep(malloc(200)));
}

static void late_block(void)
{
    keep(malloc(16 * MIB));
}

/* The three small sizes take turns, which a sampler with a fixed step would fall in with. */
static void callers(void)
{
    void *table = large_table();

    for (size_t i = 0; i < 64 * MIB / 512; i++) {
        small_nodes();
        pages();
        short_lived();
    }
    free(table);
    late_block();
}

__attribute__((always_inline)) static inline void *map(void *place, size_t size, int access,
                                                       int flags)
{
    return keep(mmap(place, size, access, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0));
}

__attribute__((always_inline)) static inline void *aligned(size_t size)
{
    void *block = NULL;

    assert(posix_memalign(&block, 256, size) == 0);
    return block;
}

#define BY(name, call)                                                                             \
    static void *by_##name(void)                                                                   \
    {                                                                                              \
        return keep(call);                                                                         \
    }

BY(malloc, malloc(1 * MIB))
BY(calloc, calloc(2, MIB))
BY(realloc, realloc(by_malloc(), 3 * MIB))
BY(reallocarray, reallocarray(by_calloc(), 4, MIB))
BY(posix_memalign, aligned(5 * MIB))
BY(aligned_alloc, aligned_alloc(64, 6 * MIB))
BY(memalign, memalign(4096, 7 * MIB))
BY(valloc, valloc(8 * MIB))

static void kin(void)
{
    void *blocks[] = {by_malloc(),         by_calloc(),        by_realloc(),  by_reallocarray(),
                      by_posix_memalign(), by_aligned_alloc(), by_memalign(), by_valloc()};
    void *mapping = map(NULL, 9 * MIB, PROT_READ | PROT_WRITE, 0);

    for (size_t i = 0; i < COUNT(blocks); i++)
        free(blocks[i]);
    munmap(mapping, 9 * MIB);
}

BY(holes, map(NULL, 32 * MIB, PROT_READ | PROT_WRITE, 0))
BY(remapping, mremap(map(NULL, 4 * KIB, PROT_WRITE, 0), 4 * KIB, 20 * MIB, MREMAP_MAYMOVE))
BY(reserving, map(NULL, 1024 * MIB, PROT_NONE, 0))
BY(committing, map(by_reserving(), 10 * MIB, PROT_READ | PROT_WRITE, MAP_FIXED))

static void mappings(void)
{
    char *holed = by_holes();

    by_remapping();
    by_committing();
    munmap(holed + 8 * MIB, 4 * MIB);
    munmap(holed + 30 * MIB, 2 * MIB);
    map(holed, 1 * MIB, PROT_NONE, MAP_FIXED);
}

/* MPI libraries patch what they find so. */
static void looked_up(void)
{
    static const char *const names[] = {"mmap", "mmap64", "mremap", "munmap"};
    Dl_info info;

    for (size_t i = 0; i < COUNT(names); i++) {
        assert(dladdr(dlsym(RTLD_DEFAULT, names[i]), &info));
        puts(info.dli_fname);
    }
}

static void assert_refused(void *block)
{
    assert(!block && errno == ENOMEM);
    errno = 0;
}

static void failures(void)
{
    volatile size_t huge = 1UL << 60;
    void *volatile block = large_table();
    void *unset = NULL;

    assert_refused(malloc(huge));
    assert_refused(calloc(huge, huge));
    assert_refused(realloc(block, huge));
    assert_refused(reallocarray(block, huge, huge));
    assert(posix_memalign(&unset, 3, MIB) == EINVAL && !unset);
    assert(mmap(NULL, huge, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED);
    for (int i = 0; i < 200; i++) {
        errno = EDOM;
        free(keep(malloc(100 * KIB)));
        assert(errno == EDOM);
    }
    assert(!realloc(by_memalign(), 0));
}

/* Blocks that are freed out of our sight, and an array that grows by one element at a time. */
static void odd_ways(void)
{
    void *array = NULL;

    for (int i = 0; i < 100; i++)
        __libc_free(by_malloc());
    for (size_t size = 8; size <= 8 * MIB; size += 8)
        array = keep(realloc(array, size));
}

static void *_Atomic handed[THREADS][HANDED_BLOCKS];
static pthread_barrier_t all_there;

static void produce(size_t thread)
{
    for (size_t i = 0; i < HANDED_BLOCKS; i++)
        handed[thread][i] = keep(malloc(KIB));
}

static void *hand_over(void *argument)
{
    size_t thread = (uintptr_t)argument;

    for (int round = 0; round < 5; round++) {
        produce(thread);
        pthread_barrier_wait(&all_there);
        for (size_t i = 0; i < HANDED_BLOCKS; i++)
            free(keep(realloc(handed[(thread + 1) % THREADS][i], 16)));
        pthread_barrier_wait(&all_there);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t started[THREADS];
    pthread_attr_t small_stack;

    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 16 * KIB);
    pthread_barrier_init(&all_there, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++)
        assert(pthread_create(&started[i], &small_stack, hand_over, (void *)i) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(started[i], NULL);
}

static double seconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Long enough to be listed as a run. */
static void work(void)
{
    double start = seconds(CLOCK_PROCESS_CPUTIME_ID);

    while (seconds(CLOCK_PROCESS_CPUTIME_ID) - start < 0.15)
        continue;
}

static void family(void)
{
    void *inherited = large_table();
    int status;

    if (fork() == 0) {
        free(inherited);
        late_block();
        work();
        exit(0);
    }
    assert(wait(&status) > 0 && status == 0);
    work();
    execl("/proc/self/exe", "known", "after-exec", NULL);
}

static void after_exec(void)
{
    by_valloc();
    work();
}

static void map_in_handler(int number)
{
    (void)number;
    munmap(map(NULL, MIB, PROT_READ | PROT_WRITE, 0), MIB);
}

static void *churn(void *argument)
{
    for (;;) {
        munmap(map(NULL, MIB, PROT_READ | PROT_WRITE, 0), MIB);
        free(keep(malloc(64 * MIB)));
    }
    return argument;
}

/* Forks and signals come while another thread is in the middle of recording. */
static void races(void)
{
    pthread_t thread;
    int status;

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = map_in_handler}, NULL);
    assert(pthread_create(&thread, NULL, churn, NULL) == 0);
    for (int i = 0; i < 100; i++) {
        pthread_kill(thread, SIGUSR1);
        if (fork() == 0) {
            free(by_valloc());
            _exit(0);
        }
        assert(wait(&status) > 0 && status == 0);
    }
}

static void *branch(unsigned path, int depth)
{
    if (depth == 0)
        return keep(malloc(40 * MIB));
    if (path & 1)
        return keep(branch(path >> 1, depth - 1));
    return branch(path >> 1, depth - 1);
}

/* More different stacks than there is room for. */
static void many_stacks(void)
{
    for (unsigned path = 0; path < 6000; path++)
        free(branch(path, 13));
    large_table();
    large_table();
}

static void killed(void)
{
    large_table();
    work();
    late_block();
    raise(SIGKILL);
}

static void confined(void)
{
    void *table = large_table();

    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    free(table);
}

static void *remember_step(void)
{
    return memset(keep(malloc(16 * KIB)), 1, 16 * KIB);
}

/* Follows the clock, so that a busy machine does not change the shape. `level` gives MiB for a part
 * of the whole time. */
static void follow(double (*level)(double part))
{
    static void *held[16384];
    double start = seconds(CLOCK_MONOTONIC);
    size_t count = 0;
    double part;

    memset(by_valloc(), 1, 8 * MIB);
    while ((part = (seconds(CLOCK_MONOTONIC) - start) / SHAPE_S) < 1) {
        size_t wanted = (size_t)(level(part) * 64);

        while (count < wanted)
            held[count++] = remember_step();
        while (count > wanted)
            free(held[--count]);
        usleep(5000);
    }
}

static double rising(double part)
{
    return 100 * part;
}

static double levelling(double part)
{
    return part < 0.6 ? 100 * part : 60;
}

static double sawing(double part)
{
    return 60 * (4 * part - (int)(4 * part));
}

static void leak(void)
{
    follow(rising);
}

static void plateau(void)
{
    follow(levelling);
}

static void sawtooth(void)
{
    follow(sawing);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        {"callers", callers},   {"kin", kin},
        {"mappings", mappings}, {"failures", failures},
        {"odd-ways", odd_ways}, {"threads", threads},
        {"family", family},     {"after-exec", after_exec},
        {"races", races},       {"many-stacks", many_stacks},
        {"killed", killed},     {"confined", confined},
        {"leak", leak},         {"plateau", plateau},
        {"sawtooth", sawtooth}, {"looked-up", looked_up},
    };

    for (size_t i = 0; argc == 2 && i < COUNT(cases); i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    fputs("known: no such case\n", stderr);
    return 2;
}
