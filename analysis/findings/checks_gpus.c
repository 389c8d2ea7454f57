/* Findings about GPUs. None rests on a shared device, whose figures are not the job's. */
#include <math.h>

#include "analysis/core/stats.h"
#include "analysis/findings/checks.h"
#include "analysis/sections/gpus/gpus.h"

#define MEASURED_MIN_S 1.5
#define MEASURED_MIN_SHARE 0.8 /* of the time for which steps had it, less their start */
#define READER_START_S 1.5

#define UNEVEN_MIN_BUSY 0.5
#define UNEVEN_MAX_BALANCE 0.8
#define SLOWED_MIN_SHARE 0.1

#define MEMORY_HEADROOM 2      /* a peak between two readings is not seen */
#define SMALLER_MAX_SHARE 0.52 /* of the device's memory; a "40 GB" one has a little less */
#define SMALLER_MAX_LOAD 0.5

static void say_gpu_saving(struct finding *finding, const char *remedy, double seconds)
{
    finding->saving_gpu_s = seconds;
    finding_say(finding, " %s %s.", remedy, phrase_gpu_time(seconds).text);
}

static struct phrase name_of(const struct gpu_device *device)
{
    return phrase("%s on %.*s", phrase_gpu_uuid(device->uuid).text, NAME_BYTES, device->node);
}

/* What a run does with the devices of one node. */
struct node_use {
    const struct run_gpu *fullest; /* the working one with the most ranks, or NULL */
    double working;
    double idle;
};

/* Takes the rows at `*next` that have its node. */
static struct node_use take_node(const struct run_gpu **next, const struct run_gpu *end)
{
    const char *node = (*next)->device->node;
    struct node_use use = {0};

    for (; *next < end && (*next)->device->node == node; ++*next) {
        const struct run_gpu *row = *next;

        use.idle += row->device->allocated && !row->device->shared && gpu_sum_is_idle(&row->sum);
        if (!run_gpu_works(row))
            continue;
        use.working++;
        if (!use.fullest || row->ranks > use.fullest->ranks)
            use.fullest = row;
    }
    return use;
}

/* The idle devices for which there would be a rank. Tasks that take turns crowd nothing. */
static double count_wanted(const struct run *run, struct node_use use)
{
    if (!use.fullest || round(use.fullest->ranks / run_turns(run)) < 2)
        return 0;
    return fmax(0, fmin(use.idle, round(use.fullest->node_ranks / run_turns(run)) - use.working));
}

bool check_gpu_crowded(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct run_gpus *gpus = gpus_of(run);
    const struct run_gpu *fullest = NULL;
    const struct run_gpu *end;
    double wanted = 0;

    if (!gpus->telling || gpus->count == 0)
        return false;
    end = gpus->rows + gpus->count;
    for (const struct run_gpu *next = gpus->rows; next < end;) {
        struct node_use use = take_node(&next, end);

        if (count_wanted(run, use) > 0 && (!fullest || use.fullest->ranks > fullest->ranks))
            fullest = use.fullest;
        wanted += count_wanted(run, use);
    }
    if (!fullest)
        return false;
    finding->saving_s = NAN;
    finding_say(finding, "As many as %.0f %ss share %s, while %.0f of the allocated GPUs %s idle.",
                fullest->ranks / run_turns(run), row_noun(run), name_of(fullest->device).text,
                wanted, wanted == 1 ? "stays" : "stay");
    say_gpu_saving(finding, "That wastes", wanted * run->elapsed_s);
    finding_say(finding, " Let each choose its GPU by its number on the node%s.",
                run->processes[0]->launcher == LAUNCHER__SLURM
                    ? " (SLURM_LOCALID), or use srun --gpus-per-task=1"
                    : "");
    return true;
}

static const char *cure_for_starving(const struct function_row *function)
{
    if (function->group == GROUP_IO)
        return "Read and write while kernels run, in other threads or processes, or use the node's "
               "own disk.";
    if (group_calls_gpu(function->group))
        return "Make fewer and larger calls, and keep data and buffers on the device.";
    return "Do that work while kernels run, in more threads or processes, or move it to the GPU or "
           "to a job without one.";
}

bool check_gpu_starved(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct run_gpus *gpus = gpus_of(run);
    const struct function_row *function = gpus->wait.function;
    double idle_share;

    if ((run->verdict != VERDICT_HOST && run->verdict != VERDICT_IO) || !gpus_wait_for_host(run))
        return false;
    idle_share = fmin(1 - run_gpu_busy(gpus->busiest), gpus->wait.all_s / run->time_s);
    finding_say(finding, "%s busy for %s%.0f%% of the time, and %s for %s, most of all in %.*s",
                gpus->working == 1 ? "The GPU is" : "The GPUs are",
                gpus->working == 1 ? "" : "at most ", 100 * run_gpu_busy(gpus->busiest),
                gpus->working == 1 ? "waits" : "wait",
                run->verdict == VERDICT_IO ? "I/O" : "the host", NAME_BYTES, function->name);
    if (gpus->wait.caller)
        finding_say(finding, " (from %.*s)", NAME_BYTES, gpus->wait.caller);
    finding_say(finding, ". %s", cure_for_starving(function));
    finding->saving_s = idle_share * run->elapsed_s;
    finding->saving_core_s = finding->saving_s * run->working_threads;
    say_gpu_saving(finding, "That would save up to", finding->saving_s * (double)gpus->working);
    return true;
}

/* A reading may find a device busy or idle by chance, and this is the most that can make of it. */
static double noise_between(const struct run_gpu *one, const struct run_gpu *other)
{
    return 0.5 * sqrt(1 / one->sum.readings + 1 / other->sum.readings);
}

bool check_gpu_imbalance(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct run_gpus *gpus = gpus_of(run);
    double most = gpus->working >= 2 ? run_gpu_busy(gpus->busiest) : 0;
    double mean = 0;

    if (most < UNEVEN_MIN_BUSY)
        return false;
    for (size_t i = 0; i < gpus->count; i++) {
        if (run_gpu_works(&gpus->rows[i]))
            mean += run_gpu_busy(&gpus->rows[i]) / (double)gpus->working;
    }
    if (mean > UNEVEN_MAX_BALANCE * most
        || most - run_gpu_busy(gpus->least_busy)
               < NOISE_MARGIN * noise_between(gpus->busiest, gpus->least_busy))
        return false;
    finding_say(finding, "%s is busy for %.0f%% of the time, and %s for %.0f%%.",
                name_of(gpus->busiest->device).text, 100 * most,
                name_of(gpus->least_busy->device).text, 100 * run_gpu_busy(gpus->least_busy));
    finding->saving_s = (most - mean) * run->elapsed_s;
    finding->saving_core_s = finding->saving_s * run->working_threads;
    say_gpu_saving(finding, "Even work would save about",
                   finding->saving_s * (double)gpus->working);
    if (gpu_sum_figure(&gpus->busiest->sum, GPU_SLOWED) >= SLOWED_MIN_SHARE)
        finding_say(finding, " Heat or its power supply slows the first: tell the staff.");
    else
        finding_say(finding, " Split the work more evenly between the GPUs.");
    return true;
}

/* Away from the script's node a device is read only while a profiled step has it. */
static bool is_fully_seen(const struct gpu_device *device, enum sight sight)
{
    double unread_s =
        READER_START_S * (device->watched_by_script ? 1 : (double)device->series_count);

    return device->allocated && !device->shared && device->sum.measured_s >= MEASURED_MIN_S
           && device->sum.measured_s >= MEASURED_MIN_SHARE * (device->watched_s - unread_s)
           && device->sum.measured_s >= device->watched_s / 2
           && (device->watched_by_script || sight != SIGHT_GAPS);
}

/* Of an instance of MIG, only who is on it may be known. */
static bool was_unused(const struct gpu_device *device)
{
    if (device->sum.weights_s[GPU_BUSY] > 0)
        return gpu_sum_is_idle(&device->sum);
    return device->processes_known && !device->occupied;
}

/* A job that worked on a device which does not seem its own may have been misread. */
static bool strays(const struct job_gpus *gpus)
{
    for (size_t i = 0; i < gpus->count; i++) {
        if (!gpus->devices[i].allocated)
            return true;
    }
    return false;
}

static void say_gpus_to_ask(const struct assessment *assessment, size_t rest,
                            struct finding *finding)
{
    enum sight sight = assessment->demand->sight;

    if (sight == SIGHT_SO_FAR || sight == SIGHT_STEPS)
        finding_say(finding, " Ask for fewer if the rest of the job needs no more.");
    else if (sight == SIGHT_STOPPED)
        finding_say(finding, " Part of the job failed: ask for fewer if a good run needs no more.");
    else if (rest > 0 && assessment->job->nodes_allocated <= 1)
        finding_say(finding, " Ask for %s, or let the program use them all.",
                    phrase_count((long long)rest, "GPU").text);
    else if (rest > 0)
        finding_say(finding, " Ask for fewer, or let the program use them all.");
    else if (assessment->demand->uses_gpu)
        finding_say(finding, " Check that the program is told to use a GPU, or ask for none.");
    else
        finding_say(finding, " No program loaded CUDA or HIP: use a build for GPUs, or ask for "
                             "none.");
}

bool check_gpu_unused(const struct assessment *assessment, struct finding *finding)
{
    const struct job_gpus *gpus = job_gpus_of(assessment->job);
    size_t all = gpus ? gpus->count + gpus->not_found : 0;
    size_t unused = 0;
    double held_s = 0;

    if (!gpus || strays(gpus) || job_raised(assessment->job, FINDING_GPU_CROWDED))
        return false;
    for (size_t i = 0; i < gpus->count; i++) {
        const struct gpu_device *device = &gpus->devices[i];

        if (is_fully_seen(device, assessment->demand->sight) && was_unused(device)) {
            unused++;
            held_s += device->held_s;
        }
    }
    if (unused == 0)
        return false;
    if (all == 1)
        finding_say(finding, "No work ran on the job's GPU.");
    else
        finding_say(finding, "No work ran on %zu of the job's %zu GPUs.", unused, all);
    finding->saving_s = NAN;
    say_gpu_saving(finding, "That wastes", held_s);
    say_gpus_to_ask(assessment, all - unused, finding);
    return true;
}

/* The least of the usual sizes of GPUs and their instances that would do, in GiB; or NAN. */
static double smaller_gib(double peak_mib, double memory_mib)
{
    static const double sizes_gib[] = {10, 16, 24, 40};

    for (size_t i = 0; i < sizeof sizes_gib / sizeof *sizes_gib; i++) {
        double size_mib = sizes_gib[i] * KIB;

        if (size_mib >= MEMORY_HEADROOM * peak_mib && size_mib <= SMALLER_MAX_SHARE * memory_mib)
            return sizes_gib[i];
    }
    return NAN;
}

/* A job that keeps a large GPU's multiprocessors busy would be slower on a small one. */
static bool has_light_load(const struct gpu_sum *sum)
{
    double sm = gpu_sum_figure(sum, GPU_SM);

    return (isnan(sm) ? gpu_sum_figure(sum, GPU_BUSY) : sm) <= SMALLER_MAX_LOAD;
}

static bool has_heavy_run(const struct job *job)
{
    for (const struct run *run = job->runs; run < job->runs + job->run_count; run++) {
        if (gpus_of(run)->working > 0 && !has_light_load(&gpus_of(run)->busiest->sum))
            return true;
    }
    return false;
}

bool check_gpu_oversized(const struct assessment *assessment, struct finding *finding)
{
    const struct job_gpus *gpus = job_gpus_of(assessment->job);
    double memory_mib = INFINITY;
    double held_s = 0;
    double peak_mib;
    double size_gib;

    if (!gpus || gpus->not_found > 0 || assessment->demand->sight != SIGHT_WHOLE
        || has_heavy_run(assessment->job))
        return false;
    for (size_t i = 0; i < gpus->count; i++) {
        const struct gpu_device *device = &gpus->devices[i];

        if (!is_fully_seen(device, SIGHT_WHOLE) || device->instance || isnan(device->memory_mib)
            || !has_light_load(&device->sum))
            return false;
        memory_mib = fmin(memory_mib, device->memory_mib);
        held_s += gpu_sum_works(&device->sum) ? device->held_s : 0;
    }
    peak_mib = gpu_sum_figure(&gpus->sum, GPU_MEMORY);
    size_gib = smaller_gib(peak_mib, memory_mib);
    if (held_s == 0 || isnan(size_gib))
        return false;
    finding->saving_s = NAN;
    finding_say(finding,
                "The job never has more than %s of a GPU's %s in use, and leaves most of its "
                "compute idle. A GPU or an instance of MIG with %.0f GiB would hold it, or try "
                "larger batches.",
                phrase_memory(peak_mib * KIB).text, phrase_memory(memory_mib * KIB).text, size_gib);
    say_gpu_saving(finding, "The smaller one would free up to",
                   held_s * (1 - size_gib * KIB / memory_mib));
    return true;
}
