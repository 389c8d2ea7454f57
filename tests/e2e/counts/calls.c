/* Makes a known number of calls, in the way that its argument names. */
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/programs/spin.h"

#define OWN_FUNCTION __attribute__((noinline))

#define THREAD_CALLS 100000
#define THREADS_AT_ONCE 300 /* more than have rows of their own */

/* Of library.c. */
int in_library(int value);
int library_loop(int times);

static volatile int sink;
static jmp_buf way_back;
static pthread_barrier_t all_started;
static volatile sig_atomic_t handled;

OWN_FUNCTION static void tick(void)
{
    sink += 1;
}

/* Without optimization, its third instruction is a call. */
OWN_FUNCTION static void outer(void)
{
    tick();
    sink += 2;
}

OWN_FUNCTION void never_called(void);
void never_called(void)
{
    sink += 3;
}

OWN_FUNCTION static void leap(void)
{
    sink += 4;
    longjmp(way_back, 1);
}

OWN_FUNCTION static double weigh(double a, double b, double c, double d, double e, double f)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f;
}

OWN_FUNCTION static void slow_step(void)
{
    spin(0.002);
    sink += 5;
}

/* gcc makes a copy of it for the constant. */
OWN_FUNCTION static int scaled(int value, int factor)
{
    sink += factor;
    return value * factor;
}

static inline int sometimes_inlined(int value)
{
    return sink + 7 * value;
}

static void repeat(void (*function)(void), int times)
{
    for (int i = 0; i < times; i++)
        function();
}

static void plain(void)
{
    int (*volatile by_pointer)(int) = sometimes_inlined;
    volatile double volume = 27;

    repeat(outer, 1000);
    repeat(tick, 234);
    for (volatile int i = 0; i < 50; i++) {
        if (!setjmp(way_back))
            leap();
    }
    for (int i = 0; i < 40; i++) {
        sink = scaled(i, 3) + sometimes_inlined(i) + by_pointer(i) + in_library(i);
        sink = (int)(cbrt(volume) + cos(volume));
    }
    library_loop(7);
}

static void timed(void)
{
    double before = seconds_on(CLOCK_THREAD_CPUTIME_ID);

    repeat(slow_step, 200);
    printf("%f\n", seconds_on(CLOCK_THREAD_CPUTIME_ID) - before);
}

/* Enough for a verdict. */
static void long_enough(void)
{
    repeat(slow_step, 550);
}

/* Most of its samples fall in the stub and the gate. */
static void hot(void)
{
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.4;
    long calls = 0;

    for (; seconds_on(CLOCK_THREAD_CPUTIME_ID) < end; calls += 1000000)
        repeat(tick, 1000000);
    printf("%ld\n", calls);
}

static void *call_often(void *unused)
{
    repeat(tick, THREAD_CALLS);
    return unused;
}

static void *call_with_the_rest(void *unused)
{
    tick();
    pthread_barrier_wait(&all_started);
    repeat(tick, 999);
    return unused;
}

static void run_threads(void *(*routine)(void *), int count)
{
    pthread_t threads[THREADS_AT_ONCE];

    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, routine, NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void threads(void)
{
    for (int round = 0; round < 25; round++)
        run_threads(call_often, 4);
    pthread_barrier_init(&all_started, NULL, THREADS_AT_ONCE);
    run_threads(call_with_the_rest, THREADS_AT_ONCE);
}

static void tick_in_handler(int number)
{
    (void)number;
    tick();
    handled++;
}

static void interrupted(void)
{
    struct itimerval often = {{0, 100}, {0, 100}};

    signal(SIGALRM, tick_in_handler);
    setitimer(ITIMER_REAL, &often, NULL);
    repeat(tick, 20000000);
    signal(SIGALRM, SIG_IGN);
    printf("%d\n", 20000000 + handled);
}

/* A child's first counted call opens its counts, and must keep its arguments. */
static void forks(void)
{
    volatile double one = 1;
    int status;

    repeat(tick, 10);
    for (int child = 0; child < 3; child++) {
        if (fork() != 0)
            continue;
        if (child > 0 && weigh(one, one + 1, one, one + 2, one, one + 3) != 49)
            abort();
        repeat(tick, 100 * child);
        spin(0.1);
        _exit(0);
    }
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
        repeat(tick, 1000);
        syscall(SYS_exit, 0);
    }
    while (wait(&status) > 0) {
        if (status != 0)
            abort();
    }
    repeat(tick, 10);
}

static void killed(void)
{
    repeat(tick, 4321);
    raise(SIGKILL);
}

static void call_plugin(void *plugin)
{
    int (*function)(int) = plugin ? (int (*)(int))dlsym(plugin, "in_library") : NULL;

    if (!function)
        abort();
    for (int i = 0; i < 10; i++)
        function(i);
}

static void plugins(void)
{
    for (int round = 0; round < 200; round++) {
        void *plugin = dlopen("libplugin.so", RTLD_NOW | RTLD_DEEPBIND);

        call_plugin(plugin);
        dlclose(plugin);
    }
}

static void other_namespace(void)
{
    call_plugin(dlmopen(LM_ID_NEWLM, "liblibrary.so", RTLD_NOW));
}

/* The counts have the only large mapping that is shared. */
static void take_counters_away(int (*take)(void *start, size_t size))
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char access[5];
    char *start;
    char *end;

    tick();
    while (fscanf(maps, "%p-%p %4s%*[^\n]", (void **)&start, (void **)&end, access) == 3) {
        if (strcmp(access, "rw-s") == 0 && end - start > 10000000)
            take(start, (size_t)(end - start));
    }
    fclose(maps);
    repeat(tick, 10);
}

static void block_signals(void)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
}

static void unmapped(void)
{
    block_signals();
    take_counters_away(munmap);
}

static int unmap_raw(void *start, size_t size)
{
    return (int)syscall(SYS_munmap, start, size);
}

static void unmapped_raw(void)
{
    take_counters_away(unmap_raw);
}

static int map_over_raw(void *start, size_t size)
{
    return syscall(SYS_mmap, start, size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0)
           == -1;
}

static void replaced_raw(void)
{
    block_signals();
    take_counters_away(map_over_raw);
}

/* As a library does that hooks a function: this makes it return at once. */
static void rewritten(void)
{
    unsigned char *code = (unsigned char *)tick;
    uintptr_t page = (uintptr_t)code & -4096UL;

    repeat(tick, 10);
    mprotect((void *)page, (uintptr_t)code + 16 - page, PROT_READ | PROT_WRITE | PROT_EXEC);
    memset(code, 0xc3, 5);
    repeat(tick, 10);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        {"plain", plain},
        {"timed", timed},
        {"hot", hot},
        {"threads", threads},
        {"forks", forks},
        {"interrupted", interrupted},
        {"killed", killed},
        {"plugins", plugins},
        {"unmapped", unmapped},
        {"namespace", other_namespace},
        {"long", long_enough},
        {"rewritten", rewritten},
        {"unmapped-raw", unmapped_raw},
        {"replaced-raw", replaced_raw},
    };

    spin(0.06);
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
