#include "tests/support/histories.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/hash.h"

#define RUN_S 100.0
#define HOUR_US 3600000000LL
#define RUNS_AFTER_SHIFT 5
#define RENAMED 100 /* is added to a key */

static const double shares[HISTORY_FUNCTIONS] = {0.4, 0.25, 0.15, 0.12, 0.08};

struct story {
    double noise;
    double shift;
    size_t slowed;
    size_t renamed;
    size_t renamed_at;
    size_t inlined_at; /* the last function, into the first */
};

static size_t below(size_t limit)
{
    return (size_t)(drand48() * (double)limit);
}

static double normal(void)
{
    return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

/* Its deviation is 1. */
static double heavy_tailed(void)
{
    double chi_squared = -2 * log((1 - drand48()) * (1 - drand48()));

    return normal() / sqrt(chi_squared / 4) / M_SQRT2;
}

static int32_t key_at(const struct story *story, size_t function, size_t run)
{
    return (int32_t)function + 1
           + (function == story->renamed && run >= story->renamed_at ? RENAMED : 0);
}

static void simulate_run(struct point *point, const struct story *story, size_t run, bool shifted,
                         double pace)
{
    for (size_t i = 0; i < HISTORY_FUNCTIONS; i++) {
        double seconds =
            RUN_S * pace * (shares[i] + (shifted && i == story->slowed) * story->shift);
        /* As sampling at 100 Hz would see it. */
        float seen_s = (float)(seconds + normal() * sqrt(seconds / 100));

        point->seconds += seconds;
        if (i == HISTORY_FUNCTIONS - 1 && run >= story->inlined_at)
            point->functions[0].seconds += seen_s;
        else
            point->functions[point->function_count++] =
                (struct point_function){key_at(story, i, run), seen_s};
    }
}

void history_simulate(struct history *history, unsigned seed, double noise, double shift)
{
    struct story story = {.noise = noise, .shift = shift};
    bool after_outlier = false;
    int64_t start_us = 0;

    srand48((long)(hash_number(0, seed) >> 24));
    *history = (struct history){.shift_at = shift ? 10 + below(51) : HISTORY_RUNS};
    history->count = shift ? history->shift_at + RUNS_AFTER_SHIFT : HISTORY_RUNS;
    story.slowed = below(HISTORY_FUNCTIONS - 1);
    story.renamed = below(HISTORY_FUNCTIONS - 1);
    story.renamed_at = below(history->count);
    story.inlined_at = below(history->count);
    history->slowed = (int32_t)story.slowed + 1;
    for (size_t run = 0; run < history->count; run++) {
        bool outlier = !after_outlier && drand48() < 0.02;
        double pace = exp(noise * heavy_tailed()) * (outlier ? 1.2 + 1.8 * drand48() : 1);

        start_us += HOUR_US * (drand48() < 0.1 ? 2 + (int64_t)below(2000) : 1);
        history->points[run].start_us = start_us;
        simulate_run(&history->points[run], &story, run, run >= history->shift_at, pace);
        after_outlier = outlier;
    }
}

size_t history_replay(const struct point *points, size_t count, struct change found[HISTORY_RUNS])
{
    size_t changes = 0;

    for (size_t latest = 0; latest < count; latest++)
        changes +=
            change_find(points, latest, changes ? &found[changes - 1] : NULL, &found[changes]);
    return changes;
}

static void judge(struct rates *rates, const struct history *history, double shift)
{
    struct change found[HISTORY_RUNS];
    size_t changes = history_replay(history->points, history->count, found);
    const struct change *last = changes ? &found[changes - 1] : NULL;
    struct change_size size;
    struct sides sides;
    bool flagged = false;

    for (size_t i = 0; i < changes; i++)
        flagged |= found[i].direction > 0;
    rates->flagged += flagged;
    if (!last || last->direction < 0 || labs((long)last->at - (long)history->shift_at) > 2)
        return;
    sides = change_sides(history->points, changes > 1 ? last[-1].at : 0, last->at, history->count);
    size = change_measure(last, &sides, 1);
    rates->found += size.lasted;
    rates->blamed += size.lasted && size.blame.key % RENAMED == history->slowed;
    rates->covered += size.lasted && size.low_pct <= 100 * shift && 100 * shift <= size.high_pct;
}

struct rates history_rates(unsigned first_seed, unsigned series, double noise, double shift)
{
    struct rates rates = {0};
    struct history history;

    for (unsigned i = 0; i < series; i++) {
        history_simulate(&history, first_seed + i, noise, shift);
        judge(&rates, &history, shift);
    }
    return (struct rates){rates.flagged / series, rates.found / series, rates.blamed / rates.found,
                          rates.covered / rates.found};
}
