/* Computes, sleeps and computes again, beside a thread that waits for all that and then computes.
 * Prints how long each wait took. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/support/programs/spin.h"

static sem_t turn;

APART static void first_work(void)
{
    spin(0.2);
}

APART static void nap(void)
{
    usleep(600000);
}

APART static void second_work(void)
{
    spin(0.2);
}

APART static void await_turn(void)
{
    sem_wait(&turn);
}

APART static void late_work(void)
{
    spin(0.2);
}

static void time_wait(const char *name, void (*wait)(void))
{
    double start = seconds_on(CLOCK_MONOTONIC);

    wait();
    printf("%s %.3f\n", name, seconds_on(CLOCK_MONOTONIC) - start);
}

APART static void *help(void *unused)
{
    time_wait("await_turn", await_turn);
    late_work();
    return unused;
}

int main(void)
{
    pthread_t helper;

    sem_init(&turn, 0, 0);
    pthread_create(&helper, NULL, help, NULL);
    first_work();
    time_wait("nap", nap);
    second_work();
    sem_post(&turn);
    return pthread_join(helper, NULL);
}
