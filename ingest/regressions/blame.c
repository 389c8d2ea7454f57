#include "ingest/regressions/blame.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/order.h"
#include "ingest/regressions/levels.h"

/* Runs further from the change may lie beyond some rename that has nothing to do with it. */
#define NEAREST_RUNS_A_SIDE 7
#define SUSPECTS_MAX (2 * NEAREST_RUNS_A_SIDE * POINT_FUNCTIONS + 1)
#define KEY_OF_THE_REST 0

/* A function must account for this much of the change to be named. */
#define BLAME_MIN_SHARE 0.2

struct suspects {
    struct blame list[SUSPECTS_MAX];
    size_t count;
};

static double seconds_in(const struct point *point, int32_t key)
{
    double rest_s = point->seconds;

    if (key != KEY_OF_THE_REST)
        return point_function_s(point, key);
    for (size_t i = 0; i < point->function_count; i++)
        rest_s -= point->functions[i].seconds;
    return rest_s;
}

static void add_suspect(struct suspects *suspects, const struct sides *sides, int direction,
                        int32_t key)
{
    struct blame suspect = {.key = key};
    double seconds[LEVELS_VALUES_MAX];

    for (size_t i = 0; i < suspects->count; i++) {
        if (suspects->list[i].key == key)
            return;
    }
    for (size_t i = 0; i < sides->count; i++)
        seconds[i] = seconds_in(&sides->points[i], key);
    suspect.before_s = median_of(seconds, sides->split);
    suspect.after_s = median_of(seconds + sides->split, sides->count - sides->split);
    suspect.net_s = direction * (suspect.after_s - suspect.before_s);
    suspects->list[suspects->count++] = suspect;
}

static int order_by_change(const void *left, const void *right)
{
    return ORDER(((const struct blame *)left)->net_s, ((const struct blame *)right)->net_s);
}

/* A function that is gone was most likely renamed to one that is new. */
static double mismatch(const struct blame *loser, const struct blame *gainer)
{
    bool renamed =
        fmin(loser->before_s, loser->after_s) == 0 && fmin(gainer->before_s, gainer->after_s) == 0;

    return fabs(log(gainer->net_s / -loser->net_s)) - renamed;
}

/* What one function lost is taken to have moved into the one that gained about as much. */
static void cancel_moves(struct suspects *suspects)
{
    struct blame *end = suspects->list + suspects->count;

    qsort(suspects->list, suspects->count, sizeof *suspects->list, order_by_change);
    for (struct blame *loser = suspects->list; loser < end && loser->net_s < 0; loser++) {
        struct blame *heir = NULL;

        for (struct blame *gainer = loser + 1; gainer < end; gainer++) {
            if (gainer->net_s > 0 && (!heir || mismatch(loser, gainer) < mismatch(loser, heir)))
                heir = gainer;
        }
        if (heir)
            heir->net_s = fmax(0, heir->net_s + loser->net_s);
    }
}

static struct sides nearest_runs(const struct sides *sides)
{
    size_t before = sides->split < NEAREST_RUNS_A_SIDE ? sides->split : NEAREST_RUNS_A_SIDE;
    size_t after = sides->count - sides->split;

    return (struct sides){sides->points + sides->split - before,
                          before + (after < NEAREST_RUNS_A_SIDE ? after : NEAREST_RUNS_A_SIDE),
                          before};
}

static void list_suspects(struct suspects *suspects, const struct sides *sides, int direction)
{
    struct sides near = nearest_runs(sides);

    add_suspect(suspects, sides, direction, KEY_OF_THE_REST);
    for (const struct point *point = near.points; point < near.points + near.count; point++) {
        for (size_t i = 0; i < point->function_count; i++)
            add_suspect(suspects, sides, direction, point->functions[i].key);
    }
    cancel_moves(suspects);
}

struct blame blame_function(const struct sides *sides, int direction, int32_t key)
{
    struct suspects suspects = {0};

    list_suspects(&suspects, sides, direction);
    for (size_t i = 0; i < suspects.count; i++) {
        if (suspects.list[i].key == key)
            return suspects.list[i];
    }
    return (struct blame){0};
}

/* When one rank of many slows down, the mean shows it mostly as the others' wait in MPI. So a
 * function outside MPI comes first, if it grew clearly and could explain the change on one rank. */
static bool could_hold_up_others(const struct blame *suspect, double change_s, long long ranks)
{
    return !function_key_is_mpi(suspect->key) && suspect->net_s * (double)ranks >= change_s / 2
           && suspect->net_s >= 0.1 * fmin(suspect->before_s, suspect->after_s);
}

struct blame blame_worst(const struct sides *sides, double change_s, long long ranks)
{
    struct suspects suspects = {0};
    struct sides near = nearest_runs(sides);
    struct blame worst = {0};
    struct blame culprit = {0};

    list_suspects(&suspects, &near, change_s < 0 ? -1 : 1);
    for (const struct blame *one = suspects.list; one < suspects.list + suspects.count; one++) {
        if (one->key == KEY_OF_THE_REST || function_key_is_unplaced(one->key))
            continue;
        if (one->net_s > worst.net_s)
            worst = *one;
        if (one->net_s > culprit.net_s && could_hold_up_others(one, fabs(change_s), ranks))
            culprit = *one;
    }
    if (function_key_is_mpi(worst.key) && culprit.key)
        return culprit;
    return worst.net_s >= BLAME_MIN_SHARE * fabs(change_s) ? worst : (struct blame){0};
}
