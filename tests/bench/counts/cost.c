/* Prints how much longer a call of each counted function takes than one of its twin: the median,
 * and the quartiles, over rounds in which the two alternate. Its argument is the calls in a round.
 */
#include <stdio.h>
#include <stdlib.h>

#include "tests/bench/counts/empty.h"
#include "tests/support/programs/spin.h"

#define ROUNDS 101

APART static DEFINE_ROUTINE(in_program) APART static DEFINE_ROUTINE(twin_in_program)

#define DEFINE_TIMER(name)                                                                         \
    APART static double time_##name(long calls)                                                    \
    {                                                                                              \
        static const int size = 64;                                                                \
        double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);                                        \
                                                                                                   \
        for (long i = 0; i < calls; i++)                                                           \
            name("N", "N", &size, &size, &size);                                                   \
        return 1e9 * (seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) / (double)calls;                \
    }

    DEFINE_TIMER(in_program) DEFINE_TIMER(twin_in_program) DEFINE_TIMER(in_library)
        DEFINE_TIMER(twin_in_library) DEFINE_TIMER(dgemm_) DEFINE_TIMER(twin_of_dgemm)

            static int order(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;

    return (a > b) - (a < b);
}

static void compare(const char *name, double (*counted)(long), double (*twin)(long), long calls)
{
    double added_ns[ROUNDS];

    for (int round = 0; round < ROUNDS; round++)
        added_ns[round] = counted(calls) - twin(calls);
    qsort(added_ns, ROUNDS, sizeof *added_ns, order);
    printf("%s %.2f %.2f %.2f\n", name, added_ns[ROUNDS / 2], added_ns[ROUNDS / 4],
           added_ns[3 * ROUNDS / 4]);
}

int main(int argc, char **argv)
{
    long calls = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

    if (calls <= 0)
        return 2;
    compare("in_program", time_in_program, time_twin_in_program, calls);
    compare("in_library", time_in_library, time_twin_in_library, calls);
    compare("dgemm", time_dgemm_, time_twin_of_dgemm, calls);
    return 0;
}
