/* Loops that may and may not run in threads. Each function's name is in its loop's comment. The
 * program spends a moment in each, and then prints the results of one more call. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

#define SIZE 40000
#define SIDE 200
#define TURNS 12

static double first[SIZE + 1];
static double second[SIZE + 1];
static double grid[SIDE][SIDE];
static int places[SIZE];
static double total;
static long calls;

APART static double proved(double *restrict to, const double *restrict from, int count)
{
    double sum = 0;
    double square;

    for (int i = 0; i < count; i++) { /* proved */
        square = from[i] * from[i];
        to[i] = square + 1;
        sum += square;
    }
    return sum;
}

APART static void nested(int count)
{
    int x;

    for (int y = 0; y < count; y++) /* nested */
        for (x = 0; x < count; x++)
            grid[y][x] = grid[y][x] / 2 + x + y;
}

APART static void recurrence(double *restrict values, int count)
{
    for (int i = 1; i < count; i++) /* recurrence */
        values[i] = values[i - 1] / 2 + 1;
}

APART static void aliasing(double *to, const double *from, int count)
{
    for (int i = 0; i < count; i++) /* aliasing */
        to[i] = from[i] / 2 + 1;
}

APART static void count_call(void)
{
    calls++;
}

APART static void calling(double *restrict values, int count)
{
    for (int i = 0; i < count; i++) { /* calling */
        values[i] = values[i] / 3 / (i + 1) + 1;
        count_call();
    }
}

APART static void indirect(double *restrict to, const int *restrict at, int count)
{
    for (int i = 0; i < count; i++) /* indirect */
        to[at[i]] += 1;
}

/* gcc could run the next four in threads, by changing what a directive cannot. */
APART static void global_sum(int count)
{
    for (int i = 0; i < count; i++) /* global_sum */
        total += first[i];
}

APART static void second_index(double *restrict to, int count)
{
    int next = 0;

    for (int i = 0; i < count; i++) { /* second_index */
        to[next] = i / 3.0;
        next += 1;
    }
}

APART static void scratch(double *restrict to, const double *restrict from, int count)
{
    double pair[2];

    for (int i = 0; i < count; i++) { /* scratch */
        pair[0] = from[i] / 3;
        pair[1] = from[i] + 1;
        to[i] = pair[0] * pair[1];
    }
}

APART static double last_value(double *restrict to, int count)
{
    double last = 0;

    for (int i = 0; i < count; i++) { /* last_value */
        last = i / 3.0;
        to[i] = last;
    }
    return last;
}

APART static double no_reduction(const double *from, int count)
{
    double sum = 0;

    for (int i = 0; i < count; i++) /* no_reduction */
        sum = sum * 0.5 + from[i];
    return sum;
}

APART static int leaving(const double *from, int count)
{
    int found = 0;

    for (int i = 0; i < count; i++) { /* leaving */
        if (from[i] / 3 < 0)
            break;
        found++;
    }
    return found;
}

/* Each gets the same time, or a quick one might take no sample. */
#define TAKE_TURN(call)                                                                            \
    for (clock_t end = clock() + turn; clock() < end;)                                             \
    call

static void call_all(clock_t turn)
{
    TAKE_TURN(total = proved(first, second, SIZE));
    TAKE_TURN(nested(SIDE));
    TAKE_TURN(recurrence(first, SIZE));
    TAKE_TURN(aliasing(first + 1, first, SIZE));
    TAKE_TURN(calling(first, SIZE));
    TAKE_TURN(indirect(first, places, SIZE));
    TAKE_TURN(global_sum(SIZE));
    TAKE_TURN(second_index(first, SIZE));
    TAKE_TURN(scratch(first, second, SIZE));
    TAKE_TURN(total += last_value(first, SIZE));
    TAKE_TURN(total += no_reduction(first, SIZE));
    TAKE_TURN(total += leaving(first, SIZE));
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 0;

    for (int i = 0; i < SIZE; i++)
        second[i] = i % 17;
    call_all((clock_t)(seconds * CLOCKS_PER_SEC / TURNS));
    printf("%.17g\n", proved(first, second, SIZE));
    nested(SIDE);
    for (int i = 0; i < SIZE; i++)
        printf("%.17g %.17g\n", first[i], grid[i / SIDE][i % SIDE]);
    return 0;
}
