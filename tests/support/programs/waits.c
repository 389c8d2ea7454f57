/* Waits in several ways, and prints how long each took, less its time on or waiting for a CPU. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/programs/spin.h"

#define HOLD_US 600000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t locked;
static int channel[2];

static double seconds_blocked(void)
{
    int fd = open("/proc/thread-self/schedstat", O_RDONLY);
    char text[80] = "";
    char *rest;

    (void)!read(fd, text, sizeof text - 1);
    close(fd);
    strtod(text, &rest);
    return seconds_on(CLOCK_MONOTONIC) - seconds_on(CLOCK_THREAD_CPUTIME_ID)
           - strtod(rest, NULL) / 1e9;
}

APART static void *holder(void *unused)
{
    pthread_mutex_lock(&lock);
    pthread_barrier_wait(&locked);
    usleep(HOLD_US);
    pthread_mutex_unlock(&lock);
    usleep(HOLD_US);
    (void)!write(channel[1], "", 1);
    return unused;
}

APART static void wait_for_lock(void)
{
    pthread_mutex_lock(&lock);
}

APART static void wait_for_input(void)
{
    char input[200];

    (void)!read(channel[0], input, sizeof input);
}

APART static void long_nap(void)
{
    usleep(15000);
}

APART static void short_nap(void)
{
    usleep(5000);
}

APART static void compute(void)
{
    spin(0.005);
}

static double timed(void (*function)(void))
{
    double before = seconds_blocked();

    function();
    return seconds_blocked() - before;
}

int main(void)
{
    double long_naps = 0;
    double short_naps = 0;
    pthread_t thread;

    if (pipe(channel) < 0)
        return 1;
    pthread_barrier_init(&locked, NULL, 2);
    pthread_create(&thread, NULL, holder, NULL);
    pthread_barrier_wait(&locked);
    printf("wait_for_lock %.3f\n", timed(wait_for_lock));
    printf("wait_for_input %.3f\n", timed(wait_for_input));
    for (int i = 0; i < 100; i++) {
        long_naps += timed(long_nap);
        compute();
        short_naps += timed(short_nap);
    }
    printf("long_nap %.3f\nshort_nap %.3f\n", long_naps, short_naps);
    return 0;
}
