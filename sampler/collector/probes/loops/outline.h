/* What is kept of a decoded function: its loops, and for each address its loop and kind of work. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_LOOPS_OUTLINE_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_LOOPS_OUTLINE_H

#include "sampler/collector/probes/loops/flow_graph.h"

#define LOOP_BRANCHES_MAX 6

/* Loops are numbered from 1, and 0 means none. Offsets count from the function's start. */
struct loop {
    uint32_t offset; /* of its head */
    uint16_t outer;
    bool innermost;
    bool on_arrays;

    /* Some of those that repeat it or leave it. Their lines are its condition's. */
    uint32_t branch_count;
    uint32_t branches[LOOP_BRANCHES_MAX];
};

/* It ends where the next one begins. */
struct code_stretch {
    uint32_t offset;
    uint16_t loop; /* the innermost */
    uint8_t work;
};

/* Start from {0}. */
struct outline {
    uint32_t size;
    VECTOR(struct code_stretch) stretches;
    VECTOR(struct loop) loops;
    bool has_avx;

    /* Signs of -O0. The first alone proves nothing, but code without it is optimized. */
    bool may_be_unoptimized;
    bool is_unoptimized;
};

/* Fails for what is no sound code, is too tangled, or for lack of memory; it is then empty. */
int outline_make(struct outline *outline, const struct machine_code *code,
                 const struct surroundings *surroundings);
void outline_release(struct outline *outline);

/* NULL beyond the function. */
const struct code_stretch *outline_stretch_at(const struct outline *outline, uint64_t offset);

/* Whether the loop `inner` is `outer` or lies in it. */
bool outline_is_within(const struct outline *outline, uint16_t inner, uint16_t outer);

static inline struct loop *outline_loop(const struct outline *outline, uint16_t number)
{
    return &outline->loops.items[number - 1];
}

#endif
