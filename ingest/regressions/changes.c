#include "ingest/regressions/changes.h"

#include <math.h>

/* A change must be both large and likely. Sizes are logarithms of ratios of times, and the
 * likelihood ratio is that of two levels to one. `make bench-regressions` gives the error rates;
 * these were tuned on its first set of seeds. */
struct threshold {
    double size;
    double log_likelihood_ratio;
};

static const struct threshold time_threshold = {0.055, 8.5};
static const struct threshold function_threshold = {0.1, 15};

/* The few runs since a recent change can never give a high likelihood ratio, so its undoing needs
 * less. */
static const struct threshold undoing_threshold = {0.05, 6};
#define RECENT_RUNS 16

/* Starting a process varies by more than a small share of a short run. */
#define SHIFT_MIN_S 0.1
#define FUNCTION_MIN_SHARE 0.03

/* Keeps the logarithm of a function's seconds calm where they are few. */
#define FUNCTION_OFFSET_SHARE 0.02

struct track {
    double values[CHANGE_WINDOW];
    double offset_s;
};

static void lay_track(struct track *track, const struct sides *sides, int32_t key)
{
    track->offset_s = key ? FUNCTION_OFFSET_SHARE * sides->points[sides->count - 1].seconds : 0;
    for (size_t i = 0; i < sides->count; i++) {
        const struct point *point = &sides->points[i];

        track->values[i] =
            log((key ? point_function_s(point, key) : point->seconds) + track->offset_s);
    }
}

/* Spares most arrivals the fitting: the latest runs are like the earliest. */
static bool looks_steady(const struct track *track, size_t count, const struct threshold *threshold)
{
    size_t earliest = count < 2 * CHANGE_AFTER_MAX ? count / 2 : CHANGE_AFTER_MAX;

    return fabs(median_of(track->values + count - CHANGE_SIDE_MIN, CHANGE_SIDE_MIN)
                - median_of(track->values, earliest))
           < threshold->size / 2;
}

/* Splits too near an end are tried as well, or they would be mistaken for the nearest one allowed.
 * Runs that began at the same time stay together. */
static struct levels fit_best_split(const struct track *track, struct sides *sides)
{
    size_t first = sides->count > CHANGE_AFTER_MAX ? sides->count - CHANGE_AFTER_MAX : 1;
    struct levels best = {.log_likelihood = -INFINITY};

    for (size_t split = first; split < sides->count; split++) {
        struct levels levels;

        if (sides->points[split].start_us == sides->points[split - 1].start_us)
            continue;
        levels = levels_fit(track->values, sides->count, split);
        if (levels.log_likelihood > best.log_likelihood) {
            best = levels;
            sides->split = split;
        }
    }
    return best;
}

/* Three slow runs and a normal one fit a slow level well, and are still only three. */
static size_t count_changed_runs(const struct track *track, const struct sides *sides,
                                 const struct levels *levels)
{
    size_t count = 0;

    for (size_t i = sides->split; i < sides->count; i++)
        count += (track->values[i] - levels->before) / (levels->after - levels->before) > 0.25;
    return count;
}

/* Returns the direction of a change in the track and sets `sides->split`, or returns 0. */
static int test_track(struct sides *sides, int32_t key, int undoing)
{
    const struct threshold *threshold = key ? &function_threshold : &time_threshold;
    struct track track;
    struct levels levels;
    struct levels one_level;
    double log_likelihood_ratio;
    int direction;

    lay_track(&track, sides, key);
    if (looks_steady(&track, sides->count, threshold))
        return 0;
    sides->split = 0;
    levels = fit_best_split(&track, sides);
    direction = levels.after > levels.before ? 1 : -1;
    if (direction == undoing)
        threshold = &undoing_threshold;
    if (sides->split < CHANGE_SIDE_MIN || fabs(levels.after - levels.before) < threshold->size
        || count_changed_runs(&track, sides, &levels) < CHANGE_SIDE_MIN
        || fabs(exp(levels.after) - exp(levels.before)) < SHIFT_MIN_S)
        return 0;
    one_level = levels_fit(track.values, sides->count, sides->count);
    log_likelihood_ratio = levels.log_likelihood - one_level.log_likelihood;
    return log_likelihood_ratio >= threshold->log_likelihood_ratio ? direction : 0;
}

static struct levels fit_times(const struct sides *sides)
{
    struct track track;

    lay_track(&track, sides, 0);
    return levels_fit(track.values, sides->count, sides->split);
}

/* Not if the time only moved there, from another function or from a wait. */
static bool changes_the_run(const struct sides *sides, int direction, const struct blame *blame)
{
    struct levels times = fit_times(sides);
    double shift_s = fabs(blame->after_s - blame->before_s);

    return fmin(blame->before_s, blame->after_s) > 0 && blame->net_s >= shift_s / 2
           && blame->net_s >= FUNCTION_MIN_SHARE * exp(times.before)
           && direction * (exp(times.after) - exp(times.before)) >= shift_s / 2
           && blame_worst(sides, direction * shift_s, 1).key == blame->key;
}

/* A function's steady seconds can show what the noise of I/O or of the network hides in the sum. */
static int test_functions(struct sides *sides, const struct change *recent, int32_t *key)
{
    const struct point *latest = &sides->points[sides->count - 1];

    for (size_t i = 0; i < latest->function_count; i++) {
        bool found_recent = recent && recent->found_by == latest->functions[i].key;
        struct blame blame;
        int direction;

        *key = latest->functions[i].key;
        if (latest->functions[i].seconds < FUNCTION_MIN_SHARE * latest->seconds && !found_recent)
            continue;
        direction = test_track(sides, *key, found_recent ? -recent->direction : 0);
        if (!direction)
            continue;
        blame = blame_function(sides, direction, *key);
        if (changes_the_run(sides, direction, &blame))
            return direction;
    }
    return 0;
}

bool change_find(const struct point *points, size_t latest, const struct change *previous,
                 struct change *found)
{
    size_t begin = latest >= CHANGE_WINDOW ? latest + 1 - CHANGE_WINDOW : 0;
    const struct change *recent = previous && latest - previous->at < RECENT_RUNS ? previous : NULL;
    struct sides sides;

    if (previous && previous->at > begin)
        begin = previous->at;
    sides = (struct sides){.points = points + begin, .count = latest + 1 - begin};
    if (sides.count < 2 * CHANGE_SIDE_MIN)
        return false;
    *found = (struct change){.found_at = latest};
    found->direction = test_track(&sides, 0, recent ? -recent->direction : 0);
    if (!found->direction)
        found->direction = test_functions(&sides, recent, &found->found_by);
    found->at = begin + sides.split;
    return found->direction != 0;
}

struct sides change_sides(const struct point *points, size_t begin, size_t at, size_t end)
{
    if (at - begin > CHANGE_WINDOW - CHANGE_AFTER_MAX)
        begin = at - (CHANGE_WINDOW - CHANGE_AFTER_MAX);
    if (end - at > CHANGE_AFTER_MAX)
        end = at + CHANGE_AFTER_MAX;
    return (struct sides){points + begin, end - begin, at - begin};
}

static bool is_only_unplaced_waits(const struct sides *sides, const struct change_size *size)
{
    double waits_s[CHANGE_WINDOW];
    double rest_s;

    for (size_t i = 0; i < sides->count; i++)
        waits_s[i] = point_unplaced_wait_s(&sides->points[i]);
    rest_s = size->shift_s - median_of(waits_s + sides->split, sides->count - sides->split)
             + median_of(waits_s, sides->split);
    return rest_s / size->shift_s < 0.5
           && fabs(rest_s) < fmax(SHIFT_MIN_S, time_threshold.size * size->before_s);
}

struct change_size change_measure(const struct change *change, const struct sides *sides,
                                  long long ranks)
{
    struct levels times = fit_times(sides);
    double error = levels_error(&times, sides->count, sides->split);
    struct change_size size = {
        .before_s = exp(times.before),
        .after_s = exp(times.after),
        .low_pct = 100 * expm1(times.after - times.before - error),
        .high_pct = 100 * expm1(times.after - times.before + error),
    };

    size.shift_s = size.after_s - size.before_s;
    size.lasted = change->direction * size.shift_s > 0;
    if (change->found_by) {
        size.blame = blame_function(sides, change->direction, change->found_by);
        size.shift_s = size.blame.after_s - size.blame.before_s;
    } else {
        size.blame = blame_worst(sides, size.shift_s, ranks);
        size.unplaced = is_only_unplaced_waits(sides, &size);
    }
    size.lasted &= change->direction * size.shift_s >= time_threshold.size / 2 * size.before_s;
    return size;
}
