#include "analysis/sections/stops/stops.h"

#include <math.h>

#include "analysis/core/section.h"
#include "analysis/report/fields.h"

struct process_stops {
    double stopped_s;
    double stopped_cpu_s;
};

static struct process_stops *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_STOPS);
}

static bool is_sound(const ProfileProcess *process, const NodeProfile *profile)
{
    (void)profile;
    return process->stopped_us <= process->end_us - process->start_us;
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileProcess *process = digestion->process;
    struct process_stops *data = data_of(digestion->record);

    (void)analysis;
    data->stopped_s = seconds_of(process->stopped_us);
    for (size_t i = 0; i < process->n_threads; i++)
        data->stopped_cpu_s += seconds_of(process->threads[i]->stopped_cpu_us);
    return 0;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct stops *stops = run->sections[SECTION_STOPS];
    struct tally stopped = {0};

    (void)analysis;
    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_stops *data = data_of(run->processes[i]);

        tally_add(&stopped, data->stopped_s, run->rank_rows[i].rank);
        stops->stopped_cpu_s += data->stopped_cpu_s;
    }
    stops->stopped_s = tally_spread(&stopped, stopped.count);
    return 0;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct stops *stops = stops_of(view->run);
    bool stopped = stops->stopped_s.max > 0;

    if (stopped)
        put_spread(object, "stopped_s", &stops->stopped_s);
    else
        put_json(object, "stopped_s", json_null());
    put_figure(object, "stopped_cpu_s", stopped ? stops->stopped_cpu_s : NAN);
}

const struct section stops_section = {
    .name = "stops",
    .process_size = sizeof(struct process_stops),
    .run_size = sizeof(struct stops),
    .is_sound = is_sound,
    .digest = digest,
    .merge = merge,
    .to_json = to_json,
    .text = &stops_text,
};
