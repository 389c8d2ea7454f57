/* Findings about a job's memory: too little of it, and far too much. */
#include <math.h>

#include "analysis/findings/checks.h"
#include "analysis/sections/nodes/nodes.h"

#define NEAR_SHARE 0.9
#define RAISE_FACTOR 1.25

/* What is enough for a measured peak: a multiple of it, and room for the page cache and for us. */
#define HEADROOM 2
#define SPARE_MIB 256
#define ROUND_MIB 128
#define UNUSED_MIN_RATIO 2 /* of what was asked for to what is enough */
#define UNUSED_MIN_MIB 2048

/* The limit may be one that others share, and have filled. */
static bool is_nearly_full(const struct node_row *node)
{
    return node && node->limited_peak_kib >= NEAR_SHARE * node->memory_limit_kib
           && node->peak_rss_kib >= node->limited_peak_kib / 2;
}

/* Where no cgroup holds a job to its limit, Slurm looks now and then, or not at all. */
static bool is_past_limit(const struct node_row *node)
{
    return node && NEAR_SHARE * node->limited_peak_kib > node->memory_limit_kib;
}

static bool was_killed(const struct run *run)
{
    return run->ending.kind == ENDING__OUT_OF_MEMORY;
}

/* Runs share their limit, so one speaks for all: the largest that was killed, or else came near. */
static const struct run *find_short_run(const struct job *job)
{
    const struct run *near = NULL;

    for (const struct run *run = job->runs; run < job->runs + job->run_count; run++) {
        if (was_killed(run))
            return run;
        if (!near && is_nearly_full(nodes_fullest(nodes_of(run))))
            near = run;
    }
    return near;
}

/* A step may have a lower limit than its job, whose other steps must not get less than they had. */
static double highest_limit_mib(const struct assessment *assessment)
{
    const struct job *job = assessment->job;
    const Upload *script = assessment->demand->script;
    double limit_mib = script ? (double)script->memory_mib : 0;

    for (const struct run *run = job->runs; run < job->runs + job->run_count; run++) {
        for (size_t i = 0; i < nodes_of(run)->count; i++)
            limit_mib = fmax(limit_mib, nodes_of(run)->rows[i].memory_limit_kib / KIB);
    }
    return limit_mib;
}

static void say_to_raise(const struct assessment *assessment, const struct node_row *node,
                         struct finding *finding)
{
    const Upload *script = assessment->demand->script;
    double excess = is_past_limit(node) ? node->limited_peak_kib / node->memory_limit_kib : 1;
    double limit_mib = highest_limit_mib(assessment);

    if (is_past_limit(node))
        limit_mib = fmax(limit_mib, node->limited_peak_kib / KIB);
    if (script && script->memory_per_cpu && script->memory_mib > 0)
        finding_say(finding, " Ask for --mem-per-cpu=%.0fM or more",
                    ceil(RAISE_FACTOR * excess * (double)script->memory_mib));
    else if (limit_mib > 0)
        finding_say(finding, " Ask for --mem=%.0fM or more", ceil(RAISE_FACTOR * limit_mib));
    else
        finding_say(finding, " Raise --mem");
    if (assessment->demand->srun_sets_memory)
        finding_say(finding, ", and raise srun's own limit");
}

bool check_memory(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct node_row *node = nodes_fullest(nodes_of(run));
    bool killed = was_killed(run);

    if ((!killed && !is_nearly_full(node)) || run != find_short_run(assessment->job))
        return false;
    finding->saving_s = killed ? run->elapsed_s : NAN;
    finding->saving_core_s = killed ? run->elapsed_s * run->working_threads : 0;
    if (killed && run_has_ranks(run))
        finding_say(finding, "Rank %u was killed for lack of memory.", run->ending_rank);
    else if (killed)
        finding_say(finding, "A %s was killed for lack of memory.", row_noun(run));
    else
        finding_say(finding, "Memory on %.64s reached %s of the %s allowed: %s the job killed.",
                    node->name, phrase_memory(node->limited_peak_kib).text,
                    phrase_memory(node->memory_limit_kib).text,
                    is_past_limit(node) ? "that can get" : "a little more would get");
    say_to_raise(assessment, node, finding);
    if (run->width > nodes_of(run)->count)
        finding_say(finding, ", or run fewer %ss on a node", row_noun(run));
    finding_say(finding, ".");
    return true;
}

static double enough_mib(double peak_kib)
{
    return ROUND_MIB * ceil((HEADROOM * peak_kib / KIB + SPARE_MIB) / ROUND_MIB);
}

/* By how much the CPUs of a node get fewer, if the job asks for what its findings say. */
static double cpu_shrinkage(const struct assessment *assessment)
{
    const struct demand *demand = assessment->demand;
    double before = fmax(demand->script->node_cpus, ceil(demand->cpus / demand->nodes));

    return fmax(1, before / (floor((double)demand->tasks / demand->nodes) * demand->cpus_per_task));
}

double memory_per_cpu_to_keep_mib(const struct assessment *assessment)
{
    const Upload *script = assessment->demand->script;
    double shrinkage;
    double asked_mib;
    double kept_mib;

    if (!script || !script->memory_per_cpu)
        return 0;
    shrinkage = cpu_shrinkage(assessment);
    asked_mib = (double)script->memory_mib;
    kept_mib = ceil(asked_mib * shrinkage);
    if (!assessment->demand->srun_sets_memory && !assessment->job->array_job_id)
        kept_mib = fmin(kept_mib, enough_mib(assessment->demand->cpu_kib * shrinkage));
    return kept_mib > asked_mib ? kept_mib : 0;
}

/* The option is the one that the job has: steps that run side by side need --mem-per-cpu. */
bool check_unused_memory(const struct assessment *assessment, struct finding *finding)
{
    const struct demand *demand = assessment->demand;
    const Upload *script = demand->script;
    double shares; /* of the request that a node has */
    double asked_mib;
    double needed_mib;

    if (!script || !is_typical_use(assessment, script->memory_chosen) || demand->srun_sets_memory
        || job_raised(assessment->job, FINDING_MEMORY_NEAR_LIMIT))
        return false;
    shares = script->memory_per_cpu ? script->node_cpus : 1;
    asked_mib = (double)script->memory_mib;
    needed_mib = enough_mib(script->memory_per_cpu ? demand->cpu_kib * cpu_shrinkage(assessment)
                                                   : demand->node_kib);
    if (!(asked_mib >= UNUSED_MIN_RATIO * needed_mib)
        || (asked_mib - needed_mib) * shares < UNUSED_MIN_MIB)
        return false;
    finding->saving_s = NAN;
    finding_say(finding,
                "The job used at most %s of the %s that it asked for on a node, which other jobs "
                "could not use. For work of this size, ask for %s=%.0fM.",
                phrase_memory(demand->node_kib).text, phrase_memory(asked_mib * shares * KIB).text,
                script->memory_per_cpu ? "--mem-per-cpu" : "--mem", needed_mib);
    return true;
}
