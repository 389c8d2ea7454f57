/* What the node tells of its memory limits, its energy and its cores. The folders are arguments so
 * that tests can lay out machines that they do not have. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_RESOURCES_NODE_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_RESOURCES_NODE_H

#include <stdbool.h>
#include <stdint.h>

#define NODE_SYSFS "/sys"
#define NODE_CGROUPS "/sys/fs/cgroup"
#define ENERGY_METERS_MAX 32

/* `membership` is the text of /proc/PID/cgroup. Returns the folder of the cgroup, from that one
 * upwards, with the lowest memory limit, for the caller to free; or NULL if none has a limit. */
char *node_memory_cgroup(const char *cgroups, const char *membership, uint64_t *limit_kib);

/* Leaves out the page cache, which the kernel takes back when it needs to. */
uint64_t node_cgroup_held_kib(const char *folder);

/* Start from {0}. */
struct energy {
    bool searched;
    bool whole_node; /* else the processors and their memory */
    unsigned count;
    struct energy_meter {
        char path[160];
        uint64_t wraps_at;
        uint64_t reading;
    } meters[ENERGY_METERS_MAX];
    uint64_t read_ns;
};

struct energy_step {
    uint64_t uj;
    uint64_t ns;
};

/* What was drawn since the last call; {0, 0} if that is not known. */
struct energy_step node_energy_step(struct energy *energy, const char *sysfs, uint64_t now_ns);

/* Hardware threads; 0 if not known. */
uint32_t node_threads_per_core(const char *sysfs);

/* The sum of Slurm's list of each node's CPUs, such as "4(x2),2". 0 for NULL and any other text. */
uint32_t node_list_cpus(const char *list);

#endif
