#include "analysis/compare/point.h"

#include <inttypes.h>

#include "analysis/compare/kernels.h"
#include "analysis/core/catalog.h"
#include "analysis/report/reading.h"
#include "common/base/hash.h"
#include "common/base/text.h"

/* A program may answer Slurm's SIGTERM with a clean exit, some time before the job is over. */
#define ENDING_JOB_S 120
#define FUNCTION_MIN_SHARE 0.005
#define POINT_KERNELS (POINT_FUNCTIONS / 2)
#define LARGEST_RUNS 100      /* among which the work that a run waits for is sought */
#define WORKERS_MIN_SHARE 0.7 /* of their script's elapsed time */

bool run_ended_normally(const json_t *run)
{
    const json_t *ending = value_at(run, "ending");

    return count_at(run, "ranks") == count_at(run, "ranks_reported")
           && text_at_is(ending, "kind", "exit") && count_at(ending, "code") == 0;
}

static bool may_have_been_cut_short(const json_t *job, const json_t *run)
{
    return !text_at_is(job, "state", "COMPLETED") && !text_at_is(job, "state", "RUNNING")
           && !text_at_is(job, "state", "FAILED")
           && figure_at(run, "start") + figure_at(run, "elapsed_s") + ENDING_JOB_S
                  > figure_at(job, "end");
}

static bool is_comparable(const json_t *job, const json_t *run)
{
    return *text_at(run, "workload") && figure_at(run, "net_elapsed_s") > 0
           && run_ended_normally(run) && !may_have_been_cut_short(job, run);
}

static bool lists_workloads(const json_t *loop)
{
    return *text_at(json_array_get(value_at(loop, "launches"), 0), "workload");
}

/* A script that is no mere dispatcher may still last only as long as its workers do. */
static bool waits_for(const json_t *owner, const json_t *run)
{
    double later_s = figure_at(run, "start") - figure_at(owner, "start");

    if (later_s < 0 || later_s >= figure_at(owner, "elapsed_s")
        || figure_at(run, "cpu_s") <= figure_at(owner, "cpu_s"))
        return false;
    return flag_at(owner, "dispatcher")
           || (text_at_is(run, "kind", "spawned")
               && text_at_is(run, "workload", text_at(owner, "workload"))
               && figure_at(run, "elapsed_s") > WORKERS_MIN_SHARE * figure_at(owner, "elapsed_s"));
}

/* A run that waits for another stands in for it only if that is in no series, as forked workers. */
static bool repeats_another_run(const json_t *report, const json_t *owner)
{
    const json_t *runs = value_at(report, "runs");

    for (size_t i = 0; i < json_array_size(runs) && i < LARGEST_RUNS; i++) {
        const json_t *run = json_array_get(runs, i);

        if (waits_for(owner, run)
            && (is_comparable(value_at(report, "job"), run) || lists_workloads(run)))
            return true;
    }
    return false;
}

bool series_of_run(const json_t *report, const json_t *run, char name[SERIES_NAME_SIZE])
{
    static const char *const texts[] = {"program", "workload", "cpu_model"};
    static const char *const counts[] = {"ranks", "threads", "nodes"};
    const json_t *job = value_at(report, "job");
    uint64_t hash = hash_text(0, text_at(job, "cluster"));

    if (!is_comparable(job, run) || repeats_another_run(report, run))
        return false;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        hash = hash_text(hash, text_at(run, texts[i]));
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        hash = hash_number(hash, (uint64_t)count_at(run, counts[i]));
    /* Workers have the name and the workload of their script. */
    if (flag_at(run, "forked"))
        hash = hash_text(hash, text_at(run, "kind"));
    snprintf(name, SERIES_NAME_SIZE, "%016" PRIx64, hash);
    return true;
}

static void add_function(struct point *point, int32_t key, double seconds)
{
    size_t place = 0;

    while (place < point->function_count && point->functions[place].key != key)
        place++;
    if (place == point->function_count) {
        if (place == POINT_FUNCTIONS || seconds < FUNCTION_MIN_SHARE * point->seconds)
            return;
        point->functions[point->function_count++].key = key;
    }
    point->functions[place].seconds += (float)seconds;
}

static int32_t key_of_row(const json_t *row)
{
    return function_key(text_at(row, "name"), text_at(row, "group"));
}

/* Where kernels were timed, they stand in for the host's calls that wait for them. */
struct point point_of_run(const json_t *run)
{
    struct point point = {.start_us = llround(figure_at(run, "start") * 1e6),
                          .seconds = figure_at(run, "net_elapsed_s")};
    const json_t *kernels = compared_kernels(run);
    const json_t *row;
    size_t i;

    json_array_foreach(kernels, i, row) {
        if (i < POINT_KERNELS)
            add_function(&point, key_of_row(row), mean_at(row, "time_s"));
    }
    json_array_foreach(value_at(run, "functions"), i, row) {
        bool stood_in_for =
            json_array_size(kernels) > 0 && text_is_one_of(text_at(row, "group"), "CUDA|NCCL");

        if (mean_at(row, "self_s") > 0 && !stood_in_for)
            add_function(&point, key_of_row(row), mean_at(row, "self_s"));
    }
    return point;
}

const json_t *point_find_row(const json_t *run, int32_t key)
{
    const json_t *lists[] = {value_at(run, "functions"), compared_kernels(run)};
    const json_t *row;
    size_t i;

    for (size_t list = 0; list < sizeof lists / sizeof(json_t *); list++) {
        json_array_foreach(lists[list], i, row) {
            if (key_of_row(row) == key)
                return row;
        }
    }
    return NULL;
}

double point_function_s(const struct point *point, int32_t key)
{
    for (size_t i = 0; i < point->function_count; i++) {
        if (point->functions[i].key == key)
            return point->functions[i].seconds;
    }
    return 0;
}

bool function_is_unnamed(const char *name)
{
    return strstr(name, "+0x") != NULL;
}

struct phrase function_lasting_name(const char *name)
{
    const char *offset = strstr(name, "+0x");
    const char *version = strstr(name, ".so.");

    if (!offset)
        return phrase("%s", name);
    return phrase("[unnamed in %.*s]", (int)((version ? version + strlen(".so") : offset) - name),
                  name);
}

int32_t function_key(const char *name, const char *group)
{
    uint64_t hash =
        hash_text(0, function_is_unnamed(name) ? function_lasting_name(name).text : name);
    int32_t key = (int32_t)((hash ^ hash >> 32) % INT32_MAX) + 1;

    return strcmp(group, "MPI") == 0 ? -key : key;
}

bool function_key_is_mpi(int32_t key)
{
    return key < 0;
}

static int32_t unplaced_key(const char *name)
{
    return function_key(name, "ETC");
}

bool function_key_is_unplaced(int32_t key)
{
    return key == unplaced_key(NAME_UNPLACED_CPU) || key == unplaced_key(NAME_UNPLACED_BLOCKED)
           || key == unplaced_key(NAME_UNPLACED_OFF_CPU);
}

double point_unplaced_wait_s(const struct point *point)
{
    return point_function_s(point, unplaced_key(NAME_UNPLACED_BLOCKED))
           + point_function_s(point, unplaced_key(NAME_UNPLACED_OFF_CPU));
}
