/* starts COUNT: forks and runs /bin/true that often, as a shell would, and prints the mean
 * milliseconds for each. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"

int main(int argc, char **argv)
{
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);

    for (long i = 0; i < count; i++) {
        int status = -1;

        if (fork() == 0) {
            execl("/bin/true", "true", NULL);
            _exit(EXIT_FAILURE);
        }
        if (wait(&status) < 0 || status != 0)
            return EXIT_FAILURE;
    }
    printf("%.4f\n", (double)(clock_ns(CLOCK_MONOTONIC) - start_ns) / 1e6 / (double)count);
    return EXIT_SUCCESS;
}
