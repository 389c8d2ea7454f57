/* Mode full's counts as a section. */
#include "analysis/core/section.h"
#include "analysis/sections/traffic/records.h"

static int merge(struct analysis *analysis, struct run *run)
{
    struct traffic *traffic = run->sections[SECTION_TRAFFIC];

    for (size_t i = 0; i < run->ranks_reported; i++)
        traffic->wanted |= process_traffic_of(run->processes[i]) != NULL;
    if (!traffic->wanted)
        return 0;
    run->calls_counted = true;
    if (calls_merge(analysis, run) < 0)
        return -1;
    return file_io_merge(analysis, run);
}

const struct section traffic_section = {
    .name = "traffic",
    .process_size = sizeof(struct process_traffic *),
    .run_size = sizeof(struct traffic),
    .is_sound = traffic_is_sound,
    .digest = traffic_digest,
    .prepare = world_ranks_adopt,
    .merge = merge,
    .to_json = traffic_to_json,
    .text = &traffic_text,
};
