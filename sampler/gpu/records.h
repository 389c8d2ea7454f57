/* The process's side of kernels_area.h. Any thread may call these. */
#ifndef SITEPROF_SAMPLER_GPU_RECORDS_H
#define SITEPROF_SAMPLER_GPU_RECORDS_H

#include "sampler/kernels_area.h"

/* Where a launch came from. It stands for `weight` launches. */
struct launch_site {
    uint32_t stack; /* 0 if not known */
    float weight;
};

struct operation {
    enum operation_kind kind;
    const char *symbol;
    uint64_t ns;
    uint64_t bytes;
    struct launch_site site;
};

/* Fails if the process is not sampled. The others may be called only after it. */
bool records_open(void);

void records_set_state(enum tracing_state state, uint32_t code);
void records_count_launch(void);
void records_count_kernel(void);
void records_count_dropped(uint64_t count);

/* Returns the stack's offset, or 0 if there is no room. */
uint32_t records_add_stack(const uint64_t *frames, unsigned depth);

void records_add_operation(const struct operation *operation);

#endif
