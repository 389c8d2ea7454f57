#include "analysis/sections/gpus/records.h"

const struct section gpus_section = {
    .name = "gpus",
    .process_size = sizeof(struct process_gpus),
    .run_size = sizeof(struct run_gpus),
    .is_sound = gpus_are_sound,
    .digest_node = gpus_digest,
    .prepare = gpus_list_devices,
    .merge = gpus_merge,
    .finish = gpus_judge,
    .job_to_json = gpus_job_to_json,
    .to_json = gpus_to_json,
    .text = &gpus_text,
};
