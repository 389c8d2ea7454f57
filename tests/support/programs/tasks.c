/* tasks one MS [STATUS] | tasks threads|forks COUNT MS | tasks pool SECONDS
 *
 * Each task spends a quarter of its time in prepare() and the rest in score(), and prints how long
 * each took by its own CPU clock. A negative STATUS is a signal to die of. A pool's two threads do
 * one long task each, while the main thread only joins them. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/programs/spin.h"

static double task_s;

/* Like spin(), in steps that are small beside a millisecond. Returns the time that it took. */
__attribute__((always_inline)) static inline double work(double seconds)
{
    double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    volatile double sum = 0;

    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < start + seconds) {
        for (int i = 0; i < 20000; i++)
            sum = sum + i;
    }
    return seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
}

APART static double prepare(void)
{
    return work(task_s / 4);
}

APART static double score(void)
{
    return work(task_s * 3 / 4);
}

APART static void *task(void *unused)
{
    double prepare_s = prepare();

    dprintf(STDOUT_FILENO, "%f %f\n", prepare_s, score());
    return unused;
}

static void run_threads(long at_once)
{
    pthread_t threads[2];

    for (long i = 0; i < at_once; i++)
        pthread_create(&threads[i], NULL, task, NULL);
    for (long i = 0; i < at_once; i++)
        pthread_join(threads[i], NULL);
}

static void run_fork(void)
{
    if (fork() == 0) {
        task(NULL);
        _exit(EXIT_SUCCESS);
    }
    wait(NULL);
}

static int run_one(int status)
{
    task(NULL);
    if (status < 0)
        raise(-status);
    return status;
}

int main(int argc, char **argv)
{
    long last = strtol(argv[argc - 1], NULL, 10);

    if (strcmp(argv[1], "one") == 0) {
        task_s = strtod(argv[2], NULL) / 1000;
        return run_one(argc > 3 ? (int)last : 0);
    }
    if (strcmp(argv[1], "pool") == 0) {
        task_s = strtod(argv[2], NULL);
        run_threads(2);
        return EXIT_SUCCESS;
    }
    task_s = (double)last / 1000;
    for (long count = strtol(argv[2], NULL, 10); count > 0; count--) {
        if (strcmp(argv[1], "forks") == 0)
            run_fork();
        else
            run_threads(1);
    }
    return EXIT_SUCCESS;
}
