/* endings HOW SECONDS: works that long, says "worked", and then ends as told. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/support/programs/spin.h"

#define PIECE_BYTES (1 << 20)
#define PIECES_MAX 1024
#define PIECES_HELD 60

APART static void first_work(double seconds)
{
    spin(seconds);
}

APART static void second_work(double seconds)
{
    spin(seconds);
}

APART static void await_file(const char *name)
{
    while (access(name, F_OK) < 0)
        usleep(10000);
}

static void fill_memory(int pieces)
{
    for (int i = 0; i < pieces; i++)
        (void)!mmap(NULL, PIECE_BYTES, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
}

int main(int argc, char **argv)
{
    const char *how = argc > 2 ? argv[1] : "";
    double seconds = argc > 2 ? strtod(argv[2], NULL) : 0;
    volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    first_work(seconds);
    puts("worked");
    fflush(stdout);
    if (strcmp(how, "_exit") == 0)
        _exit(7);
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(how, "fault") == 0)
        *forbidden = 1;
    if (strcmp(how, "memory") == 0)
        fill_memory(PIECES_MAX);
    if (strcmp(how, "hold") == 0) {
        fill_memory(PIECES_HELD);
        puts("holds");
        fflush(stdout);
        await_file("cue");
    }
    if (strcmp(how, "on-cue") == 0) {
        await_file("cue");
        second_work(seconds);
    }
    return 0;
}
