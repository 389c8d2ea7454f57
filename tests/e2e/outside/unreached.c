/* unreached STEP SECONDS...: takes each step for that long. `exec PROGRAM` goes on as that program,
 * and `run PROGRAM` waits for it. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/programs/spin.h"

#define BRIEF_THREAD_S 0.004

APART static void relax(double seconds)
{
    spin(seconds);
}

APART static void smooth(double seconds)
{
    spin(seconds);
}

APART static void hoard(double seconds)
{
    volatile char scratch[40 * 1024];

    scratch[0] = 0;
    relax(seconds);
    scratch[1] = scratch[0];
}

APART static void *worker(void *seconds)
{
    spin(*(double *)seconds);
    return NULL;
}

APART static void delegate(double seconds)
{
    pthread_t thread;

    pthread_create(&thread, NULL, worker, &seconds);
    pthread_join(thread, NULL);
}

APART static void churn(double seconds)
{
    for (int i = 0; i < seconds / BRIEF_THREAD_S; i++)
        delegate(BRIEF_THREAD_S);
}

APART static void slurp(double seconds)
{
    static char bytes[1 << 20];
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
    int fd = open("/dev/urandom", O_RDONLY);

    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end && read(fd, bytes, sizeof bytes) > 0)
        continue;
    close(fd);
}

static void crash(double seconds)
{
    spin(seconds);
    raise(SIGSEGV);
}

APART static void doze(double seconds)
{
    usleep((useconds_t)(seconds * 1e6));
}

/* The sampler's signal is blocked behind its back meanwhile. */
APART static void deafened(double seconds)
{
    uint64_t all = UINT64_MAX;
    uint64_t before;

    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    spin(seconds);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
}

#ifdef LOADS
/* With the flags that Julia has for every library. */
APART static void deep_bound(double seconds)
{
    void *library = dlopen("libslow_start.so", RTLD_LAZY | RTLD_DEEPBIND);

    ((void (*)(double))dlsym(library, "start_own_threads"))(seconds);
}
#endif

static const struct {
    const char *name;
    void (*take)(double seconds);
} steps[] = {
    {"relax", relax},           {"smooth", smooth}, {"delegate", delegate},
    {"churn", churn},           {"slurp", slurp},   {"doze", doze},
    {"deafened", deafened},     {"hoard", hoard},   {"crash", crash},
#ifdef LOADS
    {"deep_bound", deep_bound},
#endif
};

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        if (strcmp(argv[i], "exec") == 0)
            return execv(argv[i + 1], argv + i + 1);
        if (strcmp(argv[i], "run") == 0)
            return fork() == 0 ? execvp(argv[i + 1], argv + i + 1) : wait(NULL) < 0;
        for (size_t k = 0; k < sizeof steps / sizeof *steps; k++) {
            if (strcmp(argv[i], steps[k].name) == 0)
                steps[k].take(strtod(argv[i + 1], NULL));
        }
    }
    return 0;
}
