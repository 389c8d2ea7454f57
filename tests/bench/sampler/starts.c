/* starts COUNT: forks and runs /bin/true that often, as a shell would, and prints the median
 * milliseconds that one took. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"

#define COUNT_MAX 10000

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right)
           - (*(const double *)left < *(const double *)right);
}

int main(int argc, char **argv)
{
    static double took_ms[COUNT_MAX];
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;

    if (count == 0 || count > COUNT_MAX)
        return EXIT_FAILURE;
    for (size_t i = 0; i < count; i++) {
        uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
        int status = -1;

        if (fork() == 0) {
            execl("/bin/true", "true", NULL);
            _exit(EXIT_FAILURE);
        }
        if (wait(&status) < 0 || status != 0)
            return EXIT_FAILURE;
        took_ms[i] = (double)(clock_ns(CLOCK_MONOTONIC) - start_ns) / 1e6;
    }
    qsort(took_ms, count, sizeof *took_ms, compare);
    printf("%.4f\n", took_ms[count / 2]);
    return EXIT_SUCCESS;
}
