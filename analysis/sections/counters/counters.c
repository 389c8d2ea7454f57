#include "analysis/sections/counters/counters.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/core/section.h"
#include "analysis/report/fields.h"

struct process_counters {
    const struct event_counts *counts; /* or NULL */
    NoCounters no_counters;
};

static struct process_counters *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_COUNTERS);
}

static bool is_sound(const ProfileProcess *process, const NodeProfile *profile)
{
    (void)profile;
    return process->n_counts <= LIMIT_COUNTERS;
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileProcess *process = digestion->process;
    struct process_counters *data = data_of(digestion->record);
    const char *names = process->counter_names;
    struct event_counts *counts;

    data->no_counters = process->no_counters;
    if (process->n_counts == 0 || process->counted_us == 0)
        return 0;
    data->counts = counts = arena_array(&analysis->arena, 1, sizeof *counts);
    if (!counts)
        return -1;
    counts->seconds = seconds_of(process->counted_us);
    for (; counts->count < process->n_counts && *names; names += strspn(names, ",")) {
        char name[LIMIT_TEXT_BYTES + 1];
        int length = (int)strcspn(names, ",");

        snprintf(name, sizeof name, "%.*s", length, names);
        counts->names[counts->count] = catalog_text(analysis->catalog, name);
        counts->values[counts->count] = (double)process->counts[counts->count];
        counts->count++;
        names += length;
    }
    return 0;
}

/* The sums are of the ranks that counted the same events as the first one that counted any. */
static void add_counts(struct counters *sum, const struct process_counters *process)
{
    const struct event_counts *counts = process->counts;

    if (sum->no_counters == NO_COUNTERS__COUNTED)
        sum->no_counters = process->no_counters;
    if (!counts)
        return;
    if (sum->ranks_counted == 0) {
        sum->counts.count = counts->count;
        memcpy(sum->counts.names, counts->names, sizeof counts->names);
    }
    if (memcmp(sum->counts.names, counts->names, sizeof counts->names) != 0)
        return;
    for (size_t i = 0; i < counts->count; i++)
        sum->counts.values[i] += counts->values[i];
    sum->counts.seconds += (counts->seconds - sum->counts.seconds) / ++sum->ranks_counted;
}

static int merge(struct analysis *analysis, struct run *run)
{
    (void)analysis;
    for (size_t i = 0; i < run->ranks_reported; i++)
        add_counts(run->sections[SECTION_COUNTERS], data_of(run->processes[i]));
    return 0;
}

static double count_of(const struct event_counts *counts, const char *name)
{
    for (size_t i = 0; counts && i < counts->count; i++) {
        if (strcmp(counts->names[i], name) == 0)
            return counts->values[i];
    }
    return NAN;
}

static double counts_ipc(const struct event_counts *counts)
{
    return fmax(count_of(counts, "PAPI_TOT_INS"), count_of(counts, "perf::INSTRUCTIONS"))
           / fmax(count_of(counts, "PAPI_TOT_CYC"), count_of(counts, "perf::CYCLES"));
}

static double counts_gflops(const struct event_counts *counts)
{
    double operations = fmax(count_of(counts, "PAPI_FP_OPS"), count_of(counts, "PAPI_DP_OPS"));

    return counts ? operations / counts->seconds / 1e9 : NAN;
}

static json_t *counts_to_json(const struct event_counts *counts)
{
    struct fields fields;
    struct fields events;

    if (!counts || counts->count == 0)
        return json_null();
    fields.json = json_object();
    events.json = json_object();
    for (size_t i = 0; i < counts->count; i++)
        put_amount(&events, counts->names[i], counts->values[i]);
    put_json(&fields, "events", events.json);
    put_figure(&fields, "counted_s", counts->seconds);
    put_figure(&fields, "ipc", counts_ipc(counts));
    put_figure(&fields, "gflops", counts_gflops(counts));
    return fields.json;
}

static const char *no_counters_name(NoCounters reason)
{
    static const char *const names[] = {
        [NO_COUNTERS__COUNTED] = "too_brief",     [NO_COUNTERS__NO_PMU] = "no_pmu",
        [NO_COUNTERS__FORBIDDEN] = "forbidden",   [NO_COUNTERS__NO_PAPI] = "no_papi",
        [NO_COUNTERS__NO_EVENTS] = "no_events",   [NO_COUNTERS__IN_USE] = "in_use",
        [NO_COUNTERS__TURNED_OFF] = "turned_off", [NO_COUNTERS__REFUSED] = "refused",
    };

    return (size_t)reason < sizeof names / sizeof *names ? names[reason] : "refused";
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct counters *counters = counters_of(view->run);

    put_json(object, "counters", counts_to_json(&counters->counts));
    put_count(object, "ranks_counted", counters->ranks_counted);
    put_text(object, "no_counters",
             counters->ranks_counted ? NULL : no_counters_name(counters->no_counters));
}

static void rank_to_json(struct fields *object, const struct process_record *process)
{
    put_json(object, "counters", counts_to_json(data_of(process)->counts));
}

const struct section counters_section = {
    .name = "counters",
    .process_size = sizeof(struct process_counters),
    .run_size = sizeof(struct counters),
    .is_sound = is_sound,
    .digest = digest,
    .merge = merge,
    .to_json = to_json,
    .rank_to_json = rank_to_json,
    .text = &counters_text,
};
