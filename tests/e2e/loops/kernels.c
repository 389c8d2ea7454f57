/* Loops of known shapes. Each argument pair names a kernel and the CPU seconds to spend in it.
 * The tests find a loop's line by the name in its comment. */
#include "tests/e2e/report/work.h"

#define SIZE 1024
#define ROUNDS 200

double left[SIZE];
double right[SIZE];
int codes[SIZE];
int size = SIZE;
volatile double result;

#ifdef DISPATCHED
__attribute__((target_clones("fma4", "default")))
#else
NAMED
#endif
void scale(double *restrict to, const double *restrict from, int count, int rounds)
{
    for (int round = 0; round < rounds; round++) { /* rounds */
        for (int i = 0; i < count; i++)            /* scale */
            to[i] = to[i] * 0.5 + from[i];
        __asm__ volatile("" ::: "memory");
    }
}

NAMED double chain(double value, int count)
{
    for (int i = 0; i < count; i++) /* chain */
        value = value * 0.5 + 1;
    return value;
}

NAMED unsigned interpret(const int *program, int count, unsigned state)
{
    for (int i = 0; i < count; i++) { /* interpret */
        switch (program[i]) {
        case 0:
            state = state / 7 + 1;
            break;
        case 1:
            state = state % 1000003 * 31;
            break;
        case 2:
            state ^= state / (i + 1U);
            break;
        case 3:
            state += state / (i + 3U);
            break;
        case 4:
            state -= state % (i + 5U);
            break;
        case 5:
            state |= state / (i + 7U);
            break;
        default:
            abort();
        }
    }
    return state;
}

static void run_scale(double seconds)
{
    for (int i = 0; i < SIZE; i++)
        right[i] = i + 1;
    for (double until = cpu_seconds() + seconds; cpu_seconds() < until;)
        scale(left, right, size, ROUNDS);
}

static void run_chain(double seconds)
{
    for (double until = cpu_seconds() + seconds; cpu_seconds() < until;)
        result = chain(result, size * ROUNDS);
}

static void run_interpret(double seconds)
{
    for (int i = 0; i < SIZE; i++)
        codes[i] = i % 6;
    for (double until = cpu_seconds() + seconds; cpu_seconds() < until;) {
        for (int round = 0; round < ROUNDS; round++)
            result = interpret(codes, size, (unsigned)round);
    }
}

int main(int argc, char **argv)
{
    static const struct behaviour behaviours[] = {
        {"scale", run_scale}, {"chain", run_chain}, {"interpret", run_interpret}, {0}};

    return behave(behaviours, argc, argv);
}
