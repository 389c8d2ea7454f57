/* Findings about tasks and workers that hold each other up. */
#include <math.h>

#include "analysis/findings/checks.h"
#include "analysis/sections/tasks/tasks.h"
#include "analysis/sections/timeline/timeline.h"

#define TAIL_MIN_SHARE 0.2 /* of the cores' time */
#define POOL_MIN_EXCESS_SHARE 0.3
#define STARVED_MIN_SHARE 0.4
#define WORKERS_BUSY_SHARE 0.8
#define STEADY_MIN_COMPUTE_PCT 5

/* A pool's workers live until its end, and are blocked once their share is done. */
static bool check_uneven_workers(const struct run *run, struct finding *finding)
{
    double mean_s = run->time_s - run->activity_s[ACTIVITY_BLOCKED];
    double most_s = 0;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const double *seconds = run->rank_rows[i].activity_s;

        most_s = fmax(most_s, activities_sum(seconds) - seconds[ACTIVITY_BLOCKED]);
    }
    if (run->width != run->ranks_reported || run->ending.kind == ENDING__RUNNING
        || most_s < run->time_s / 2 || most_s - mean_s < POOL_MIN_EXCESS_SHARE * most_s
        || run->activity_s[ACTIVITY_BLOCKED] < (most_s - mean_s) / 2)
        return false;
    finding_say(finding, "The busiest of %s works for %s, the average one for %s.",
                phrase_count(run->ranks_reported, "worker").text, phrase_duration(most_s).text,
                phrase_duration(mean_s).text);
    finding_save(finding, run, "Even work would save about", most_s - mean_s);
    finding_say(finding, " Hand out more and smaller tasks, the longest first.");
    return true;
}

bool check_stragglers(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct tasks *tasks = tasks_of(run);
    double idle_s = tasks->tail_idle_core_s / tasks->cores;

    if (run->kind == RUN_FORKED || run->kind == RUN_SPAWNED)
        return check_uneven_workers(run, finding);
    if (run->kind != RUN_TASKS || tasks->at_once < 2 || idle_s < TAIL_MIN_SHARE * run->elapsed_s
        || run->ending.kind == ENDING__RUNNING)
        return false;
    finding_say(finding, "In the last %s no task is left to start, and %s core-seconds stay idle.",
                phrase_duration(tasks->tail_s).text, phrase_amount(tasks->tail_idle_core_s).text);
    if (tasks->straggler_count > 0)
        finding_say(finding, " `%s` takes %s, the median task %s.",
                    phrase_cut(tasks->stragglers[0].command, 60).text,
                    phrase_duration(tasks->stragglers[0].elapsed_s).text,
                    phrase_duration(tasks->median_s).text);
    finding_save(finding, run, "An even end would save about", idle_s);
    finding->saving_core_s = tasks->tail_idle_core_s;
    finding_say(finding, " Start the longest tasks first, or split them.");
    return true;
}

/* A script that prepares, waits for its pool and then sums up is not held up step by step. */
static bool works_between_waits(const struct run *run)
{
    const struct timeline *timeline = timeline_of(run);
    size_t mixed = 0;

    for (size_t i = 0; i < timeline->count; i++) {
        const struct spread *shares = timeline->rows[i].activity_pct;

        mixed += shares[ACTIVITY_COMPUTE].mean >= STEADY_MIN_COMPUTE_PCT
                 && shares[ACTIVITY_BLOCKED].mean >= 100 * STARVED_MIN_SHARE;
    }
    return mixed > timeline->count / 2;
}

static const struct run *find_busy_workers(const struct job *job, const struct run *run)
{
    for (const struct run *other = job->runs; other < job->runs + job->run_count; other++) {
        if (other->parent == run && (other->kind == RUN_FORKED || other->kind == RUN_SPAWNED)
            && other->activity_s[ACTIVITY_BLOCKED] < (1 - WORKERS_BUSY_SHARE) * other->time_s
            && other->elapsed_s >= run->activity_s[ACTIVITY_BLOCKED] / 2)
            return other;
    }
    return NULL;
}

/* As a trainer waits for its data loader. */
bool check_waits_for_workers(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    double blocked_s = run->activity_s[ACTIVITY_BLOCKED];
    const struct run *workers;

    if (blocked_s < STARVED_MIN_SHARE * run->time_s || *run->gpu_library
        || is_raised(assessment, FINDING_WAITS_FOR_DATA) || !works_between_waits(run))
        return false;
    workers = find_busy_workers(assessment->job, run);
    if (!workers)
        return false;
    finding_say(finding,
                "The program waits for its %s for %.0f%% of its time, and %s busy throughout.",
                phrase_count(workers->width, "worker").text, 100 * blocked_s / run->time_s,
                workers->width == 1 ? "that is" : "they are");
    finding_save_mean(finding, run, "Twice as many, each with a core, would save about",
                      fmin(blocked_s, workers->elapsed_s / 2));
    finding_say(finding, " Start more workers%s, or make their part cheaper.",
                ran_in_library(run, "libtorch") ? " (a DataLoader's num_workers)" : "");
    return true;
}
