/* The finding about programs that share one MPI world, and so wait for the slowest of them. */
#include <math.h>

#include "analysis/findings/checks.h"

#define COUPLED_MIN_SHARE 0.1 /* of the slowest program's time */

struct coupled {
    const struct run *slowest; /* these two by their busiest ranks */
    const struct run *fastest; /* the one that wastes the most core-time */
    double ranks;
    double work_s; /* of all their ranks, each as long as its program's busiest */
};

static double work_of(const struct run *run)
{
    return run->useful_s.max * run->ranks_reported;
}

static double waste_of(const struct run *run, const struct run *slowest)
{
    return (slowest->useful_s.max - run->useful_s.max) * run->ranks_reported;
}

static struct coupled survey_world(const struct run *run)
{
    struct coupled world = {run, run, run->ranks_reported, work_of(run)};

    for (const struct run *other = run->next_coupled; other && other != run;
         other = other->next_coupled) {
        if (!other->uses_mpi)
            continue;
        world.ranks += other->ranks_reported;
        world.work_s += work_of(other);
        if (other->useful_s.max > world.slowest->useful_s.max)
            world.slowest = other;
    }
    for (const struct run *other = run->next_coupled; other && other != run;
         other = other->next_coupled) {
        double more_s = waste_of(other, world.slowest) - waste_of(world.fastest, world.slowest);

        if (other->uses_mpi && (more_s > 0 || (more_s == 0 && other < world.fastest)))
            world.fastest = other;
    }
    return world;
}

double coupled_wait_s(const struct run *run)
{
    return fmax(0, fmin(survey_world(run).slowest->useful_s.max - run->useful_s.max,
                        run->activity_s[ACTIVITY_MPI]));
}

/* The time of the two programs if so many ranks moved, and each scaled perfectly. */
static double time_after_move(const struct coupled *world, uint32_t moved)
{
    return fmax(work_of(world->slowest) / (world->slowest->ranks_reported + moved),
                work_of(world->fastest) / (world->fastest->ranks_reported - moved));
}

static uint32_t ranks_to_move(const struct coupled *world)
{
    uint32_t moved = 0;

    while (moved + 1 < world->fastest->ranks_reported
           && time_after_move(world, moved + 1) < time_after_move(world, moved))
        moved++;
    return moved;
}

/* No other program gets faster, so the next slowest bounds the saving. */
static double time_of_others(const struct coupled *world)
{
    double longest_s = 0;

    for (const struct run *other = world->slowest->next_coupled; other != world->slowest;
         other = other->next_coupled) {
        if (other != world->fastest && other->uses_mpi)
            longest_s = fmax(longest_s, other->useful_s.max);
    }
    return longest_s;
}

static void advise_move(const struct coupled *world, struct finding *finding)
{
    const struct run *slow = world->slowest;
    const struct run *fast = world->fastest;
    uint32_t moved = ranks_to_move(world);
    double after_s = fmax(time_after_move(world, moved), time_of_others(world));

    if (moved > 0) {
        finding_say(finding, " Move %s from %.40s to %.40s (%u and %u).",
                    phrase_count(moved, "rank").text, fast->program, slow->program,
                    fast->ranks_reported - moved, slow->ranks_reported + moved);
    } else {
        after_s = fmax(world->work_s / world->ranks, time_of_others(world));
        finding_say(
            finding, " Move ranks to %.40s when you have more: it needs %.1f for each of %.40s's.",
            slow->program, work_of(slow) / fmax(work_of(fast), work_of(slow) / 100), fast->program);
    }
    finding_save(finding, fast, "If both scale, that would save about",
                 slow->useful_s.max - after_s);
    finding->saving_core_s = finding->saving_s * world->ranks;
}

/* It is the world's finding, and goes with the program that waits most. */
bool check_coupled_imbalance(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    struct coupled world = survey_world(run);
    double wait_s = coupled_wait_s(run);
    double noise_s = sqrt(2 * world.slowest->useful_s.max / run->quality.rate_hz);

    if (!run->uses_mpi || run != world.fastest || run == world.slowest
        || wait_s < COUPLED_MIN_SHARE * world.slowest->time_s || !(wait_s > NOISE_MARGIN * noise_s))
        return false;
    finding_say(finding, "%.40s waits for %.40s, in the same MPI launch, for %.0f%% of its time.",
                run->program, world.slowest->program, 100 * wait_s / run->time_s);
    advise_move(&world, finding);
    return true;
}
