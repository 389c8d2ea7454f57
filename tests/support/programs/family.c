/* family SECONDS: works that long in its main thread, in a second thread, in a forked child, and
 * 300 calls deep after an exec. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/programs/spin.h"

static double seconds;

APART static void main_work(void)
{
    spin(seconds);
}

APART static void *thread_work(void *unused)
{
    spin(seconds);
    return unused;
}

APART static void child_work(void)
{
    spin(seconds);
}

APART static void deep_work(void)
{
    spin(seconds);
}

APART static void descend(long depth)
{
    if (depth == 0)
        deep_work();
    else
        descend(depth - 1);
}

APART static void after_exec(long depth)
{
    descend(depth);
}

int main(int argc, char **argv)
{
    pthread_t thread;

    seconds = argc > 1 ? strtod(argv[1], NULL) : 0.5;
    if (argc > 2) {
        after_exec(strtol(argv[2], NULL, 10));
        return 0;
    }
    main_work();
    pthread_create(&thread, NULL, thread_work, NULL);
    pthread_join(thread, NULL);
    if (fork() == 0) {
        child_work();
        _exit(0);
    }
    wait(NULL);
    execl(argv[0], argv[0], argv[1], "300", NULL);
    return 1;
}
