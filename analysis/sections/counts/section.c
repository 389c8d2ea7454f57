#include "analysis/core/section.h"
#include "analysis/sections/counts/records.h"

const struct section counts_section = {
    .name = "counts",
    .extension = &profile_counts__descriptor,
    .process_size = sizeof(struct process_counts),
    .run_size = sizeof(struct counts),
    .is_sound = counts_are_sound,
    .digest = counts_digest,
    .merge = counts_merge,
    .to_json = counts_to_json,
    .text = &counts_text,
};
