/* Findings about ranks and threads that wait for each other. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/core/catalog.h"
#include "analysis/findings/checks.h"
#include "analysis/sections/runtimes/runtimes.h"
#include "analysis/sections/stops/stops.h"
#include "analysis/sections/threads/threads.h"

#define IMBALANCE_MAX_BALANCE 0.9
#define IMBALANCE_MIN_SHARE 0.05
#define IMBALANCE_MIN_S 0.1
#define LARGEST_RATIO_SHOWN 100
#define THREAD_IMBALANCE_MIN_SHARE 0.1
#define SERIAL_MIN_SHARE 0.2
#define SOLE_RANK_SHARE 0.95 /* of a function's time */
#define SPIN_MIN_SHARE 0.15
#define SPIN_EXPLAINED_SHARE 0.5

const struct rank_row *row_of_rank(const struct run *run, uint32_t rank)
{
    size_t i = 0;

    while (run->rank_rows[i].rank != rank)
        i++;
    return &run->rank_rows[i];
}

/* Nodes take their snapshots at different moments, which would look like uneven work. */
static bool covers_same_time(const struct run *run)
{
    bool running = false;
    double shortest_s = run->elapsed_s;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        running |= run->rank_rows[i].ending.kind == ENDING__RUNNING;
        shortest_s = fmin(shortest_s, run->rank_rows[i].elapsed_s);
    }
    return !running || shortest_s >= (1 - IMBALANCE_MIN_SHARE) * run->elapsed_s;
}

/* A rank that stops sampling for longer than the others would seem to have less work. */
static bool stops_may_explain_lead(const struct run *run)
{
    return stops_of(run)->stopped_s.max - stops_of(run)->stopped_s.min
           > (run->useful_s.max - run->useful_s.min) / 2;
}

static void describe_excess(const struct run *run, char *text, size_t size)
{
    const struct spread *useful = &run->useful_s;
    const struct rank_row *slowest = row_of_rank(run, useful->max_rank);
    const char *verb =
        slowest->activity_s[ACTIVITY_COMPUTE] >= useful->max / 2 ? "computes" : "is outside MPI";

    if (!run->uses_mpi && slowest->activity_s[ACTIVITY_COMPUTE] < useful->max / 2)
        verb = "takes";
    if (useful->max < useful->min * LARGEST_RATIO_SHOWN)
        snprintf(text, size, "Rank %u %s %.1f times as long as rank %u", useful->max_rank, verb,
                 useful->max / useful->min, useful->min_rank);
    else
        snprintf(text, size, "Rank %u %s over %d times as long as rank %u", useful->max_rank, verb,
                 LARGEST_RATIO_SHOWN, useful->min_rank);
}

static void describe_wait(const struct run *run, char *text, size_t size)
{
    const struct rank_row *fastest = row_of_rank(run, run->useful_s.min_rank);
    double lead_s = run->useful_s.max - run->useful_s.min;

    if (fastest->mpi_call && fastest->activity_s[ACTIVITY_MPI] >= lead_s / 2) {
        int length = snprintf(text, size, ", which waits in %.*s", NAME_BYTES, fastest->mpi_call);

        if (fastest->mpi_caller)
            snprintf(text + length, size - length, " (from %.*s)", NAME_BYTES, fastest->mpi_caller);
    } else if (run->waits_by_blocking && fastest->waiting_s >= lead_s / 2) {
        snprintf(text, size, ", which is blocked meanwhile");
    } else if (fastest->elapsed_s <= run->elapsed_s - lead_s / 2) {
        snprintf(text, size, ", which ends early");
    }
}

/* As in a deadlock. A main thread that waits for the rank's other threads does have more work. */
static bool lead_is_only_waiting(const struct run *run)
{
    double idle_s = row_of_rank(run, run->useful_s.max_rank)->activity_s[ACTIVITY_BLOCKED]
                    - row_of_rank(run, run->useful_s.min_rank)->activity_s[ACTIVITY_BLOCKED];

    return !run->waits_by_blocking
           && idle_s - run->other_threads_cpu_s > (run->useful_s.max - run->useful_s.min) / 2;
}

bool has_clear_imbalance(const struct run *run)
{
    double saving_s = run->imbalance.seconds;
    bool clear = saving_s > NOISE_MARGIN * run->imbalance.noise_s && saving_s >= IMBALANCE_MIN_S
                 && saving_s >= IMBALANCE_MIN_SHARE * run->time_s
                 && run->load_balance <= IMBALANCE_MAX_BALANCE;

    return clear && run->launch_size >= 2 && covers_same_time(run) && !stops_may_explain_lead(run);
}

bool check_rank_imbalance(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    double saving_s = run->imbalance.seconds;
    char excess[96];
    char wait[2 * NAME_BYTES + 32] = "";

    if (!has_clear_imbalance(run) || is_raised(assessment, FINDING_SLOW_NODE))
        return false;
    if (run->kind == RUN_TASKS) {
        finding_say(finding,
                    "In the mean launch the busiest rank works for %s, the average one for %s.",
                    phrase_duration(run->useful_s.mean + saving_s).text,
                    phrase_duration(run->useful_s.mean).text);
        finding_save_mean(finding, run, "Even work would save about", saving_s);
        finding_say(finding,
                    " Turn on the program's load balancing, or split its input more evenly.");
        return true;
    }
    describe_excess(run, excess, sizeof excess);
    describe_wait(run, wait, sizeof wait);
    finding_say(finding, "%s%s.", excess, wait);
    if (lead_is_only_waiting(run)) {
        finding_save(finding, run,
                     "The slower one is blocked, not working. Not waiting would save about",
                     saving_s);
        finding_say(finding, " `siteprof report --callers` shows where it waits.");
        return true;
    }
    finding_save(finding, run, "Even work would save about", saving_s);
    finding_say(finding, " Turn on the program's load balancing, or split its input more evenly.");
    return true;
}

/* The run's time, without what the main thread waited because another one had no core. */
static double unhindered_s(const struct run *run)
{
    const struct threads *threads = threads_of(run);
    double hindered_s = 0;

    for (size_t i = 1; i < threads->count; i++)
        hindered_s = fmax(hindered_s, threads->rows[i].core_wait_s);
    return fmax(run->time_s - fmin(run->activity_s[ACTIVITY_BLOCKED], hindered_s),
                fmax(threads->workers.max_s,
                     threads->openmp_region_count ? threads->openmp_regions->max_s : 0));
}

static bool is_uneven(const struct parallel_row *row)
{
    return row->imbalance.seconds > NOISE_MARGIN * row->imbalance.noise_s;
}

/* Nobody can change the loops of a BLAS. */
static void say_how_to_even_threads(const struct run *run, struct finding *finding)
{
    enum threading threading = runtimes_of(run)->threading;

    if (threading != THREADING_OWN && threading != THREADING_OPENMP)
        finding_say(finding, " They are the BLAS's threads: try a lower %s.",
                    threading_variable(threading));
    else if (threads_of(run)->openmp_region_count > 0)
        finding_say(finding, " Give the loop schedule(dynamic), or schedule(runtime) and "
                             "OMP_SCHEDULE=dynamic.");
    else
        finding_say(finding, " Let the threads take small pieces of work from one queue.");
}

/* Threads that take their work from one queue all stay runnable. One of them then does less only
 * because it got less of a core. */
static bool workers_stayed_runnable(const struct threads *threads)
{
    double least_s = INFINITY;
    size_t peers = 0;
    double most_s = 0;

    for (size_t i = 0; i < threads->count; i++) {
        const struct thread_row *row = &threads->rows[i];

        if (threads->workers.name && strcmp(row->function, threads->workers.name) == 0) {
            peers++;
            least_s = fmin(least_s, row->work_s.mean + fmax(0, row->core_wait_s));
            most_s = fmax(most_s, row->work_s.mean + fmax(0, row->core_wait_s));
        }
    }
    return threads->openmp_region_count == 0 && peers > 1
           && most_s - least_s < threads->workers.imbalance.seconds / 2;
}

bool check_thread_imbalance(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct threads *threads = threads_of(run);
    const struct parallel_row *rows =
        threads->openmp_region_count > 0 ? threads->openmp_regions : &threads->workers;
    const struct parallel_row *worst = NULL;
    double saving_s = 0;

    for (size_t i = 0; i < (threads->openmp_region_count > 0 ? threads->openmp_region_count : 1);
         i++) {
        if (!is_uneven(&rows[i]) || catalog_is_unnamed_generated(rows[i].name))
            continue;
        saving_s += rows[i].imbalance.seconds;
        if (!worst || rows[i].imbalance.seconds > worst->imbalance.seconds)
            worst = &rows[i];
    }
    if (!worst || saving_s < THREAD_IMBALANCE_MIN_SHARE * unhindered_s(run) || *run->gpu_library
        || workers_stayed_runnable(threads))
        return false;
    finding_say(finding, "In %s%.*s the busiest thread works for %s, the average one for %s.",
                threads->openmp_region_count > 0 ? "the OpenMP region of " : "", NAME_BYTES,
                worst->name, phrase_duration(worst->max_s).text,
                phrase_duration(worst->mean_s).text);
    finding_save_mean(finding, run, "Even work would save about", saving_s);
    say_how_to_even_threads(run, finding);
    return true;
}

/* Only the slowest rank's own functions hold the others up. */
static bool check_serial_rank(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct function_row *largest = NULL;
    double serial_s = 0;

    for (size_t i = 0; i < run->function_count; i++) {
        const struct function_row *row = &run->functions[i];

        if (row->group == GROUP_MPI || !*row->library
            || row->self_s.max_rank != run->useful_s.max_rank
            || row->self_s.max < SOLE_RANK_SHARE * row->self_s.mean * run->ranks_reported)
            continue;
        serial_s += row->self_s.max;
        largest = largest ? largest : row;
    }
    if (!largest || !is_raised(assessment, FINDING_RANK_IMBALANCE) || !run_has_ranks(run)
        || !run->uses_mpi || serial_s < SERIAL_MIN_SHARE * run->time_s || lead_is_only_waiting(run))
        return false;
    finding_say(finding, "Rank %u works alone for %s, most of all in %.*s.", run->useful_s.max_rank,
                phrase_duration(serial_s).text, NAME_BYTES, largest->name);
    finding_save(finding, run, "That part of the imbalance costs",
                 fmin(serial_s - serial_s / run->ranks_reported, run->imbalance.seconds));
    finding_say(finding, " Share that work out, or do it in a serial job of its own.");
    return true;
}

bool check_serial_phase(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct threads *threads = threads_of(run);

    if (*run->gpu_library)
        return false;
    if (threads->team_size < 2 || !(threads->serial_s > SERIAL_MIN_SHARE * unhindered_s(run)))
        return check_serial_rank(assessment, finding);
    finding_say(finding,
                "For %s one thread of %u works alone, outside OpenMP, most of all in %.*s.",
                phrase_duration(threads->serial_s).text, threads->team_size, NAME_BYTES,
                threads->serial_function);
    finding_save_mean(finding, run, "Running that in parallel would save up to",
                      threads->serial_s - threads->serial_s / threads->team_size);
    if (run->uses_mpi || run->width > 1)
        finding_say(finding, " Until then, use more %ss with fewer threads each.", row_noun(run));
    else
        finding_say(finding, " Until then, fewer threads waste less.");
    return true;
}

bool check_spinning(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct threads *threads = threads_of(run);
    enum threading threading = runtimes_of(run)->threading;
    double cause_core_s = fmax(assessment->findings[FINDING_THREAD_IMBALANCE].saving_core_s,
                               assessment->findings[FINDING_SERIAL_PHASE].saving_core_s);

    if (!(threads->spin_core_s > SPIN_MIN_SHARE * run_sampled_cpu_s(run)))
        return false;
    finding_say(finding,
                "Threads spin or synchronise in OpenMP's runtime for %s core-seconds, %.0f%% of "
                "the CPU time. Set OMP_WAIT_POLICY=passive so that waiting threads leave their "
                "cores, and try a lower %s.",
                phrase_amount(threads->spin_core_s).text,
                share_of(threads->spin_core_s, run_sampled_cpu_s(run)),
                threading_variable(threading == THREADING_MKL ? threading : THREADING_OPENMP));
    finding->saving_s = NAN;
    finding->saving_core_s = threads->spin_core_s;
    /* A symptom must not rank above its cause. */
    if (cause_core_s >= SPIN_EXPLAINED_SHARE * threads->spin_core_s)
        finding->saving_core_s = fmin(threads->spin_core_s, cause_core_s);
    return true;
}
