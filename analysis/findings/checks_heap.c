/* The finding about a heap that keeps growing. sections/heap/growth.c decides whether it does. */
#include "analysis/findings/checks.h"
#include "analysis/sections/heap/heap.h"

#define MOST_PCT 75
#define MINUTE_S 60
#define HOUR_S 3600
#define DAY_S 86400

/* In the shortest unit of time that gives a MiB or more. */
static struct phrase phrase_rate(double bytes_per_s)
{
    if (bytes_per_s >= MIB)
        return phrase("%s a second", phrase_bytes(bytes_per_s).text);
    if (bytes_per_s * MINUTE_S >= MIB)
        return phrase("%s a minute", phrase_bytes(bytes_per_s * MINUTE_S).text);
    return phrase("%s an hour", phrase_bytes(bytes_per_s * HOUR_S).text);
}

static struct phrase phrase_forecast(double seconds)
{
    return seconds < 3 * DAY_S ? phrase_duration(seconds) : phrase("%.0f days", seconds / DAY_S);
}

static void say_growth(struct finding *finding, const struct run *run,
                       const struct heap_growth *growth)
{
    if (run->ranks_reported == 1)
        finding_say(finding, "The heap grew steadily, by ");
    else if (growth->ranks == 1)
        finding_say(finding, "The heap of %s %u grew steadily, by ", row_noun(run), growth->rank);
    else
        finding_say(finding, "The heaps of %s grew steadily, by up to ",
                    phrase_count(growth->ranks, row_noun(run)).text);
    finding_say(finding, "%s", phrase_rate(growth->steady.bytes_per_s).text);
    if (growth->function && growth->share_pct >= MOST_PCT)
        finding_say(finding, ", in %s", phrase_function(growth->function, NAME_BYTES).text);
    else if (growth->function)
        finding_say(finding, ", %.0f%% of it in %s", growth->share_pct,
                    phrase_function(growth->function, NAME_BYTES).text);
    finding_say(finding, ".");
}

static void say_limit(struct finding *finding, const struct run *run,
                      const struct heap_growth *growth)
{
    if (run->ending.kind == ENDING__OUT_OF_MEMORY)
        finding_say(finding, " That went on until the memory limit was reached, after %s.",
                    phrase_duration(growth->process->row.elapsed_s).text);
    else if (!growth->resident)
        finding_say(finding, " Resident memory has not followed, so no limit is near yet.");
    else if (growth->limit_in_s == 0)
        finding_say(finding, " The memory limit of %s has been reached.",
                    phrase_memory(growth->limit_kib).text);
    else if (growth->limit_in_s > 0)
        finding_say(finding, " At that rate the memory limit of %s would be reached after %s more.",
                    phrase_memory(growth->limit_kib).text,
                    phrase_forecast(growth->limit_in_s).text);
    else
        finding_say(finding, " No memory limit is known for it.");
}

bool check_heap_growth(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct heap_growth *growth = &heap_of(run)->growth;
    bool ended_run = run->ending.kind == ENDING__OUT_OF_MEMORY && growth->resident;

    if (!growth->process)
        return false;
    finding->saving_s = ended_run ? run->elapsed_s : NAN;
    finding->saving_core_s = ended_run ? run->elapsed_s * run->working_threads : 0;
    say_growth(finding, run, growth);
    say_limit(finding, run, growth);
    finding_say(finding,
                " Free what is no longer needed; `siteprof report --heap` lists the callers.");
    return true;
}
