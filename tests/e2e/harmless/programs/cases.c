#include "cases.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE 4096UL
#define RACE_THREADS_MAX 8

char **case_arguments;

static atomic_bool race_over;

void check_failed(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s is false (%s)\n", file, line, condition, strerror(errno));
    _exit(1);
}

static long clock_ms(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

long cpu_ms(void)
{
    return clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

__attribute__((noinline)) void compute_briefly(void)
{
    for (volatile int i = 0; i < 50000; i++)
        continue;
}

__attribute__((noinline)) void compute(long ms)
{
    long end = cpu_ms() + ms;

    while (cpu_ms() < end)
        compute_briefly();
}

pthread_t start_thread(void *(*routine)(void *), void *argument)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, routine, argument) == 0);
    return thread;
}

static void *repeat(void *action)
{
    while (!race_over)
        ((void (*)(void))action)();
    return NULL;
}

void race(void (*foreground)(void), void (*background)(void), int threads)
{
    pthread_t started[RACE_THREADS_MAX];
    long end = clock_ms(CLOCK_PROCESS_CPUTIME_ID) + 2 * WORK_MS;

    CHECK(threads <= RACE_THREADS_MAX);
    for (int i = 0; i < threads; i++)
        started[i] = start_thread(repeat, (void *)background);
    do
        foreground();
    while (clock_ms(CLOCK_PROCESS_CPUTIME_ID) < end);
    race_over = true;
    for (int i = 0; i < threads; i++)
        pthread_join(started[i], NULL);
}

int reap(pid_t child)
{
    int status;

    CHECK(child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child);
    return status;
}

int reap_any(void)
{
    int status;

    CHECK(TEMP_FAILURE_RETRY(wait4(-1, &status, 0, NULL)) > 0);
    return status;
}

stack_t map_stack(size_t size)
{
    char *memory =
        mmap(NULL, PAGE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(memory != MAP_FAILED && mprotect(memory, PAGE, PROT_NONE) == 0);
    return (stack_t){.ss_sp = memory + PAGE, .ss_size = size};
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (const struct test_case *each = cases; argc > 1 && each->name; each++) {
        if (strcmp(each->name, argv[1]) == 0) {
            case_arguments = argv + 2;
            each->run();
            puts("done");
            return 0;
        }
    }
    fputs("no such case\n", stderr);
    return 2;
}
