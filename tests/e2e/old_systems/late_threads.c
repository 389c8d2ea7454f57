/* A program that links libc alone, and then loads a library with threads, as glibc's own name
 * service may. Built with -DLIBRARY, it is that library. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/programs/spin.h"

#define SECONDS 0.2
#define THREADS 3

#ifdef LIBRARY

APART static void *work_in_thread(void *unused)
{
    spin(SECONDS / THREADS);
    return unused;
}

/* As programs ask whether they may use what only later glibcs have. */
static void ask_for_new_calls(void)
{
    int (*close_some)(unsigned, unsigned, int) = dlsym(RTLD_DEFAULT, "close_range");
    void (*close_all)(int) = dlsym(RTLD_DEFAULT, "closefrom");

    printf("close_range %d\n", close_some && (close_some(100, 101, 0) == 0 || errno != ENOSYS));
    printf("closefrom %d\n", close_all != NULL);
}

__attribute__((constructor)) static void run_threads(void)
{
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;

        printf("thread %d\n", pthread_create(&thread, NULL, work_in_thread, NULL));
        pthread_join(thread, NULL);
    }
    printf("dlclose %d\n", dlclose(dlopen("libm.so.6", RTLD_NOW)));
    ask_for_new_calls();
}

#else

void *__libc_dlopen_mode(const char *path, int flags);
__typeof__(posix_spawn) old_spawn;
__asm__(".symver old_spawn, posix_spawn@GLIBC_2.2.5");

APART static void work_alone(void)
{
    spin(SECONDS);
}

static void block_a_signal(void)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    printf("block %d\n", sigprocmask(SIG_BLOCK, &set, NULL));
    sigemptyset(&set);
    sigprocmask(SIG_BLOCK, NULL, &set);
    printf("blocked %d\n", sigismember(&set, SIGUSR1));
    errno = 0;
    printf("nonsense %d", sigprocmask(-1, &set, NULL));
    printf(" %s\n", strerror(errno));
}

/* Only the old version gives a file that names no interpreter to the shell. */
static void spawn_script(__typeof__(posix_spawn) *spawn, char *script)
{
    char *argv[] = {script, NULL};
    int status = 0;
    pid_t child;

    if (spawn(&child, script, NULL, NULL, argv, environ) == 0)
        waitpid(child, &status, 0);
    printf("ran the script %d\n", WEXITSTATUS(status) == 3);
}

/* late_threads LIBRARY SCRIPT */
int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    block_a_signal();
    spawn_script(posix_spawn, argv[2]);
    spawn_script(old_spawn, argv[2]);
    work_alone();
    return __libc_dlopen_mode(argv[1], RTLD_NOW) == NULL;
}

#endif
