/* What a process takes of its node: memory, I/O, energy, and whether it has loaded a GPU's runtime.
 */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_RESOURCES_RESOURCES_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_RESOURCES_RESOURCES_H

#include "sampler/collector/core/probe.h"

struct resources_record {
    uint32_t gpu_library;
    uint32_t job_nodes;
    uint32_t job_cpus;

    bool io_known;
    uint64_t read_bytes;
    uint64_t written_bytes;
    uint64_t io_calls;

    /* Of the last reading in its life. */
    uint64_t reading_ns;
    uint64_t reading_node_kib;
    uint64_t reading_peak_kib; /* its own */

    uint64_t node_peak_kib;
    uint64_t memory_limit_kib;
    uint64_t limited_peak_kib;
    uint64_t energy_uj;
    uint64_t energy_ns; /* during which that was drawn */
};

struct resources_memory {
    uint64_t rss_kib;
    uint64_t peak_kib;
    uint64_t code_kib; /* of its libraries, when they were last listed for us */
    uint64_t code_age_ns;
    char *memory_cgroup; /* the folder of the one whose limit binds, or NULL */
};

extern const struct probe resources_probe;

#endif
