/* Whether a run is bound by its GPUs, or they wait for it; and its part of the job's GPU time. */
#include <fnmatch.h>
#include <string.h>

#include "analysis/sections/callers/callers.h"
#include "analysis/sections/gpus/records.h"
#include "analysis/sections/stops/stops.h"
#include "common/base/bounds.h"

#define BOUND_MIN_BUSY (2.0 / 3)
#define WAITING_MAX_BUSY 0.5
#define COVERED_MIN_SHARE 0.5 /* of the run, by readings */
#define READINGS_MIN 5
#define READER_START_S 1.0

/* Another run on the device makes its figures ambiguous if it has this much of the run's. */
#define RIVAL_MIN_OVERLAP 0.1
#define RIVAL_MIN_CPU 0.1
#define RIVALS_COMPARED 1000

/* Runs that were on a device together divide its time between them. */
static double part_of(double own, double claimed, double whole)
{
    return claimed > whole ? own * whole / claimed : own;
}

static struct gpu_time part_of_device(const struct run_gpu *row)
{
    const struct gpu_device *device = row->device;
    struct gpu_time whole = gpu_sum_time(&device->sum, device->held_s);
    double busy_s = part_of(row->claim.busy_s, device->claimed.busy_s, whole.busy_s);
    double idle_s = part_of(row->claim.idle_s, device->claimed.idle_s, whole.idle_s);

    return (struct gpu_time){part_of(row->claim.held_s, device->claimed.held_s, whole.held_s),
                             busy_s, idle_s};
}

static bool has_rival(const struct run *run, const struct run_gpu *row)
{
    double overlap_s = 0;
    size_t compared = 0;

    for (const struct gpu_claim *claim = row->device->claims; claim; claim = claim->next) {
        if (++compared > RIVALS_COMPARED)
            return true;
        if (claim->row != row && claim->cpu_s >= RIVAL_MIN_CPU * run->cpu_s)
            overlap_s += seconds_of(excess(lesser(claim->end_us, run->end_us),
                                           greater(claim->start_us, run->start_us)));
    }
    return overlap_s > RIVAL_MIN_OVERLAP * run->elapsed_s;
}

static bool is_covered(const struct run *run, const struct run_gpu *row)
{
    return row->sum.weights_s[GPU_BUSY] >= COVERED_MIN_SHARE * run->elapsed_s
           && row->sum.readings >= READINGS_MIN;
}

/* Of a run that was on no device, that counts only if all those of its ranks were watched. */
static bool are_telling(const struct run *run, const struct run_gpus *gpus)
{
    for (size_t i = 0; i < gpus->count; i++) {
        const struct run_gpu *row = &gpus->rows[i];

        if (row->used ? row->device->shared || !is_covered(run, row) || has_rival(run, row)
                      : gpus->used == 0 && !is_covered(run, row))
            return false;
    }
    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct step_gpus *step = process_gpus_of(run->processes[i])->step;

        if (step && *step->problem)
            return false;
    }
    return gpus->count > 0;
}

static void find_extremes(struct run_gpus *gpus)
{
    for (size_t i = 0; i < gpus->count; i++) {
        const struct run_gpu *row = &gpus->rows[i];

        if (!run_gpu_works(row))
            continue;
        if (gpus->working == 0 || run_gpu_busy(row) > run_gpu_busy(gpus->busiest))
            gpus->busiest = row;
        if (gpus->working == 0 || run_gpu_busy(row) < run_gpu_busy(gpus->least_busy))
            gpus->least_busy = row;
        gpus->working++;
    }
}

static bool calls_gpu(const struct function_row *row)
{
    return group_calls_gpu(row->group)
           || ((row->group == GROUP_BLAS || row->group == GROUP_FFT)
               && fnmatch("lib@(cu|roc|hip)*", row->library, FNM_EXTMATCH) == 0);
}

/* A call that waits for the device or for other ranks is not what the device waits for. Any other
 * call to it may wait too, as a copy does, for as long as the rank's devices are busy. */
static double unhidden_s(const struct function_row *row, double busy_s)
{
    if (row->group == GROUP_NCCL || row->name[0] == '[')
        return 0;
    if (!calls_gpu(row))
        return row->self_s.mean;
    if (fnmatch("*@(Synchronize|Query|wait|+0x|-driver)*", row->name, FNM_EXTMATCH) == 0)
        return 0;
    return fmax(0, row->self_s.mean - busy_s);
}

static const char *find_caller(const struct run *run, const struct function_row *function)
{
    const struct callers *callers = callers_of(run);

    for (const struct call_row *call = callers->calls; call < callers->calls + callers->count;
         call++) {
        if (strcmp(call->callee, function->name) == 0)
            return call->from_interpreter ? NULL : call->caller;
    }
    return NULL;
}

static struct gpu_wait find_wait(const struct run *run, const struct run_gpus *gpus)
{
    double devices_each = fmax(1, (double)gpus->working / run->width);
    double life_s = run->time_s + fmax(0, run->core_wait_s);
    double busy_s = run_gpu_busy(gpus->busiest) * devices_each * life_s;
    struct gpu_wait wait = {0};
    double most_s = 0;

    for (const struct function_row *row = run->functions;
         row < run->functions + run->function_count; row++) {
        double seconds = unhidden_s(row, busy_s);

        wait.all_s += seconds;
        if (seconds > most_s) {
            most_s = seconds;
            wait.function = row;
        }
    }
    if (wait.function)
        wait.caller = find_caller(run, wait.function);
    return wait;
}

void gpus_judge(struct run *run)
{
    struct run_gpus *gpus = run->sections[SECTION_GPUS];

    if (gpus->count == 0)
        return;
    for (size_t i = 0; i < gpus->count; i++)
        gpu_time_add(&gpus->time, part_of_device(&gpus->rows[i]));
    for (size_t i = 0; i < run->function_count; i++)
        gpus->calls_s += calls_gpu(&run->functions[i]) ? run->functions[i].self_s.mean : 0;
    gpus->telling = are_telling(run, gpus);
    if (!gpus->telling)
        return;
    find_extremes(gpus);
    /* The devices' figures go on while sampling is stopped. */
    if (gpus->working > 0 && !gpus_bound_run(run) && !(stops_of(run)->stopped_s.max > 0))
        gpus->wait = find_wait(run, gpus);
}

/* A device that Slurm did not give is read only once the program has opened it. It did none of the
 * run's work in what went before, however long that was. */
static double least_busy_share(const struct run *run, const struct run_gpu *row)
{
    double known_s = row->sum.weights_s[GPU_BUSY] + READER_START_S;

    return run_gpu_busy(row) * (row->device->allocated ? 1 : fmin(1, known_s / run->elapsed_s));
}

bool gpus_bound_run(const struct run *run)
{
    const struct run_gpus *gpus = gpus_of(run);

    return gpus->working > 0 && least_busy_share(run, gpus->busiest) >= BOUND_MIN_BUSY;
}

/* Devices that take turns on one model are idle too, while the host only waits for them. */
bool gpus_wait_for_host(const struct run *run)
{
    const struct run_gpus *gpus = gpus_of(run);

    return gpus->wait.function && run_gpu_busy(gpus->busiest) <= WAITING_MAX_BUSY
           && gpus->wait.all_s >= (1 - run_gpu_busy(gpus->busiest)) * run->time_s / 2;
}

bool gpus_did_nothing(const struct run *run)
{
    const struct run_gpus *gpus = gpus_of(run);

    return gpus->telling && gpus->working == 0 && gpus->calls_s < run->time_s / 10;
}
