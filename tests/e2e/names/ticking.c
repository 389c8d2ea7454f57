/* Has a timer of CPU time of its own, whose signal comes at the very ticks that bring samples. */
#include <signal.h>
#include <stddef.h>
#include <unistd.h>

#include "tests/support/programs/spin.h"

static volatile int ticks;

static void count_tick(int number)
{
    ticks += number;
}

APART static void relax(void)
{
    spin(0.3);
}

int main(int argc, char **argv)
{
    struct sigaction action = {.sa_handler = count_tick, .sa_flags = argc > 1 ? SA_ONSTACK : 0};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    struct itimerspec often = {{0, 1000000}, {0, 1000000}};
    timer_t timer;

    (void)argv;
    event._sigev_un._tid = getpid();
    sigaction(SIGUSR1, &action, NULL);
    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer);
    timer_settime(timer, 0, &often, NULL);
    relax();
    return 0;
}
