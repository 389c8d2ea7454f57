/* The functions that took many of the node's samples, each decoded once. All of it is the
 * collector's own memory, so one that takes over decodes them again. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_LOOPS_HOT_CODE_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_LOOPS_HOT_CODE_H

#include "sampler/collector/probes/lines/look_up.h"
#include "sampler/collector/probes/loops/outline.h"

/* The texts are the state's. */
struct loop_place {
    bool looked_up;
    uint32_t file;
    uint32_t line;
    uint32_t last_line;
    uint32_t inlined;
    uint32_t call_file;
    uint32_t call_line;
};

struct hot_function {
    uint32_t function;
    struct outline outline; /* empty if it could not be decoded */
    struct loop_place
        *places; /* by a loop's number; the first only says that `compiler` is known */
    uint32_t compiler;
};

struct hot_module {
    bool examined : 1;
    bool is_users_own : 1;
    bool searched : 1;
    bool has_only_sse : 1;
};

/* The probe's memory for the node. */
struct hot_code {
    VECTOR(struct hot_function) functions;
    struct map by_function; /* to an index plus one */
    struct hot_module modules[LIMIT_MODULES + 1];
    uint64_t decoded_bytes;
    uint64_t kept_bytes;
    uint64_t due_cpu_ns; /* the job's CPU time at which to look for new ones */
};

/* The one row of the probe's table. */
struct stored_decoding {
    uint32_t begun; /* and not finished: each one ended a collector */
};

/* The sampled addresses of the probe `lines`, numbered from 1 to `count`. */
struct addresses {
    const struct stored_address *rows;
    uint32_t count;
};

struct addresses hot_code_addresses(const struct active_probe *self);

/* Decodes those that have become hot, as far as its budget goes. */
void hot_code_update(const struct active_probe *self);

/* Searches the user's files whose SSE loops are hot for signs of anything wider. */
void hot_code_search_files(const struct active_probe *self);

/* NULL unless an attempt was made to decode it. */
struct hot_function *hot_code_find(const struct hot_code *code, uint32_t function);

/* NULL if the address is in no decoded function. */
const struct code_stretch *hot_code_stretch(const struct active_probe *self,
                                            const struct stored_address *sampled);

/* The group of the function's file. */
enum group hot_code_group(const struct active_probe *self, uint32_t function);

void hot_code_release(const struct active_probe *self);

#endif
