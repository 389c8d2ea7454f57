/* Starting, detaching and ending processes. */
#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cases.h"

static void work(void)
{
    compute(WORK_MS);
}

static void start_by_vfork(void)
{
    // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): that is the case.
    pid_t child = vfork();

    if (child == 0) {
        execl("/bin/true", "true", NULL);
        _exit(1);
    }
    CHECK(reap(child) == 0);
}

static void start_in_every_way(void)
{
    char *argv[] = {"true", NULL};
    pid_t child;

    start_by_vfork();
    CHECK(posix_spawnp(&child, "true", NULL, NULL, argv, environ) == 0 && reap(child) == 0);
    CHECK(posix_spawn(&child, "/no/such/program", NULL, NULL, argv, environ) == ENOENT);
    // NOLINTNEXTLINE(cert-env33-c): that is the case.
    CHECK(system("exit 3") == 3 << 8);
    compute(5);
}

static void spawn_from_threads(void)
{
    race(start_in_every_way, start_in_every_way, 1);
}

static void work_in_child(void)
{
    pid_t child = fork();

    if (child == 0) {
        work();
        _exit(5);
    }
    printf("the child gave %#x\n", reap(child));
}

static void fork_when_huge(void)
{
    const size_t size = 10UL << 30;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    CHECK(memory != MAP_FAILED);
    madvise(memory, size, MADV_NOHUGEPAGE);
    /* A page table for every 2 MiB makes the fork span several ticks. */
    for (size_t at = 0; at < size; at += 2 << 20)
        memory[at] = 1;
    work_in_child();
}

static void fork_in_handler(int number)
{
    (void)number;
    work_in_child();
}

static void *fork_from_thread(void *unused)
{
    work_in_child();
    signal(SIGUSR1, fork_in_handler);
    raise(SIGUSR1);
    return unused;
}

static void fork_from_odd_places(void)
{
    pthread_join(start_thread(fork_from_thread, NULL), NULL);
}

static void daemonise(void)
{
    int ends[2];
    char byte;

    CHECK(pipe(ends) == 0);
    if (fork() == 0) {
        umask(0777);
        CHECK(daemon(false, true) == 0);
        work();
        puts("the daemon worked");
        _exit(0);
    }
    close(ends[1]);
    CHECK(read(ends[0], &byte, 1) == 0);
}

static void close_all_then_open(void)
{
    char text[8] = "";
    int input;
    int output;

    compute(30);
    closefrom(3);
    input = memfd_create("input", 0);
    output = memfd_create("output", 0);
    CHECK(pwrite(input, "intact", 6, 0) == 6);
    work();
    CHECK(read(input, text, sizeof text) == 6);
    printf("%d holds %s, %d holds %ld bytes\n", input, text, output, lseek(output, 0, SEEK_END));
}

static void enter_user_namespace(void)
{
    compute(30);
    printf("unshare: %s\n", unshare(CLONE_NEWUSER) == 0 ? "done" : strerror(errno));
    work();
}

static void lock_memory(void)
{
    printf("mlockall: %d\n", mlockall(MCL_CURRENT | MCL_FUTURE));
    work();
}

static void make_timers(void)
{
    timer_t timer;
    int made = 0;

    work();
    while (made < 100 && timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0)
        made++;
    printf("%d timers\n", made);
}

static void confine(void)
{
    compute(WORK_MS / 2);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    for (int i = 0; i < 1000; i++)
        compute_briefly();
    CHECK(write(STDOUT_FILENO, "still alive\n", 12) == 12);
    syscall(SYS_exit, 0);
}

static void end_at_once(void)
{
    work();
    _exit(7);
}

static void end_by_signal(void)
{
    work();
    raise((int)strtol(case_arguments[0], NULL, 10));
}

const struct test_case cases[] = {
    {"work", work},
    {"spawn", spawn_from_threads},
    {"child", work_in_child},
    {"huge-fork", fork_when_huge},
    {"odd-forks", fork_from_odd_places},
    {"daemon", daemonise},
    {"closefrom", close_all_then_open},
    {"unshare", enter_user_namespace},
    {"mlockall", lock_memory},
    {"timers", make_timers},
    {"seccomp", confine},
    {"_exit", end_at_once},
    {"signal", end_by_signal},
    {0},
};
