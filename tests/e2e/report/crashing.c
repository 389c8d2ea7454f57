/* Ways to crash, and to look at or handle the signals of a crash. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/e2e/report/work.h"

static sigjmp_buf recovery;

NAMED static void fault(double address)
{
    *(volatile int *)(long)address = 1; /* the faulting line */
}

NAMED static void give_up(double unused)
{
    (void)unused;
    abort();
}

NAMED static void recurse(double depth) // NOLINT(misc-no-recursion)
{
    volatile char frame[4096] = "";

    if (depth >= 0)
        recurse(depth + 1 + frame[0]);
}

static void *fault_in_worker(void *address)
{
    fault(*(double *)address);
    return NULL;
}

static void fault_in_thread(double address)
{
    pthread_t thread;

    pthread_create(&thread, NULL, fault_in_worker, &address);
    pthread_join(thread, NULL);
}

static void fault_in_vfork_child(double address)
{
    int status = 0;

    if (vfork() == 0)   // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        fault(address); // NOLINT(clang-analyzer-unix.Vfork)
    wait(&status);
    printf("the child died of signal %d\n", WTERMSIG(status));
}

static void announce(int number)
{
    if (write(STDOUT_FILENO, "own handler\n", 12) < 0)
        _exit(EXIT_FAILURE);
    signal(number, SIG_DFL);
    raise(number);
}

static void handle(double number)
{
    signal((int)number, announce);
}

static void ignore(double number)
{
    signal((int)number, SIG_IGN);
}

static void send_self(double number)
{
    kill(getpid(), (int)number);
}

static void jump_back(int number)
{
    siglongjmp(recovery, number);
}

static void recover(double address)
{
    struct sigaction before;

    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = jump_back}, &before);
    if (sigsetjmp(recovery, 1) == 0)
        fault(address);
    sigaction(SIGSEGV, &before, NULL);
    puts("recovered");
}

static void show_action(double number)
{
    struct sigaction action;

    sigaction((int)number, NULL, &action);
    printf("default %d, flags %x, masks SIGINT %d; ", action.sa_handler == SIG_DFL,
           (unsigned)action.sa_flags, sigismember(&action.sa_mask, SIGINT));
    printf("signal() says default %d\n", signal((int)number, SIG_DFL) == SIG_DFL);
}

int main(int argc, char **argv)
{
    static const struct behaviour behaviours[] = {
        {"fault", fault},
        {"abort", give_up},
        {"recurse", recurse},
        {"thread", fault_in_thread},
        {"vfork", fault_in_vfork_child},
        {"handle", handle},
        {"ignore", ignore},
        {"send", send_self},
        {"recover", recover},
        {"show", show_action},
        {NULL, NULL},
    };

    setvbuf(stdout, NULL, _IONBF, 0);
    return behave(behaviours, argc, argv);
}
