/* How many of a run's processes ran at once. */
#include <math.h>
#include <stdlib.h>

#include "analysis/core/records.h"

/* One task's end and the next one's start may seem to overlap. So a width counts only if this much
 * of the processes' lives was spent at it or above. */
#define WIDTH_MIN_SHARE 0.1

/* Brief tasks count only in the mean width, which an overlap of their clocks may raise a little. */
#define WIDTH_SLACK 0.05

struct change {
    uint64_t at_us;
    double processes; /* more, or fewer */
};

struct stretch {
    double processes;
    double lives_s;
};

static int order_changes(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;

    return ORDER(a->at_us, b->at_us) ?: ORDER(a->processes, b->processes);
}

static int order_widest_first(const void *left, const void *right)
{
    return ORDER(((const struct stretch *)right)->processes,
                 ((const struct stretch *)left)->processes);
}

/* Both lists have two places for each process. */
static double find_width(const struct run *run, struct change *changes, struct stretch *stretches)
{
    size_t count = 2UL * run->ranks_reported;
    double processes = 0;
    double lives_s = 0;
    double wider_s = 0;
    double mean_width;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_record *process = run->processes[i];
        double width = process->tasks == 1;

        changes[2 * i] = (struct change){process->start_us, width};
        changes[2 * i + 1] = (struct change){process->end_us, -width};
        lives_s += process->lives_s;
    }
    mean_width = run->elapsed_s > 0 ? lives_s / run->elapsed_s : 1;
    qsort(changes, count, sizeof *changes, order_changes);
    for (size_t i = 0; i + 1 < count; i++) {
        processes += changes[i].processes;
        stretches[i].processes = processes;
        stretches[i].lives_s = processes * seconds_of(changes[i + 1].at_us - changes[i].at_us);
    }
    qsort(stretches, count, sizeof *stretches, order_widest_first);
    for (size_t i = 0; i < count; i++) {
        wider_s += stretches[i].lives_s;
        if (wider_s >= WIDTH_MIN_SHARE * lives_s)
            return fmax(stretches[i].processes, mean_width);
    }
    return mean_width;
}

int concurrency_measure(struct run *run)
{
    struct change *changes;
    struct stretch *stretches;
    int result;

    run->width = run->ranks_reported;
    if (run_has_ranks(run))
        return 0;
    changes = calloc(2UL * run->ranks_reported, sizeof *changes);
    stretches = calloc(2UL * run->ranks_reported, sizeof *stretches);
    result = changes && stretches ? 0 : -1;
    if (result == 0) {
        double width = ceil(find_width(run, changes, stretches) - WIDTH_SLACK);

        run->width = (uint32_t)fmin(fmax(width, run->launch_size), LIMIT_RANKS);
    }
    free(changes);
    free(stretches);
    return result;
}
