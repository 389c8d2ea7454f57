#include "sampler/collector/probes/resources/node.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "sampler/collector/core/procfs.h"

#define NO_LIMIT_BYTES (1ULL << 58) /* version 1 writes "no limit" as nearly 2^63 */
#define UJ_PER_J 1000000

static bool read_in(const char *folder, const char *name, char *text, size_t size)
{
    char path[PATH_MAX];

    return snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path
           && procfs_read(AT_FDCWD, path, text, size);
}

static bool read_number(const char *folder, const char *name, uint64_t *number)
{
    char text[64];
    char *end = text;

    if (read_in(folder, name, text, sizeof text))
        *number = strtoull(text, &end, 10);
    return end > text;
}

char *node_memory_cgroup(const char *cgroups, const char *membership, uint64_t *limit_kib)
{
    const char *version_1 = strstr(membership, ":memory:");
    const char *own = version_1 ? version_1 + strlen(":memory:") : procfs_field(membership, "0::");
    uint64_t lowest_bytes = NO_LIMIT_BYTES;
    char *tightest = NULL;
    char folder[PATH_MAX];

    if (!own)
        return NULL;
    snprintf(folder, sizeof folder, "%s%s%.*s", cgroups, version_1 ? "/memory" : "",
             (int)strcspn(own, "\n"), own);
    for (; strlen(folder) >= strlen(cgroups); *strrchr(folder, '/') = '\0') {
        uint64_t bytes = 0;

        /* Of equal limits the outer one is reached first, since it counts more. */
        if (read_number(folder, version_1 ? "memory.limit_in_bytes" : "memory.max", &bytes)
            && bytes <= lowest_bytes) {
            free(tightest);
            tightest = strdup(folder);
            lowest_bytes = bytes;
            *limit_kib = bytes / KIB;
        }
    }
    return tightest;
}

uint64_t node_cgroup_held_kib(const char *folder)
{
    char text[8192];
    const char *anonymous;
    const char *shared;

    if (!read_in(folder, "memory.stat", text, sizeof text))
        return 0;
    anonymous = procfs_field(text, "total_rss ") ?: procfs_field(text, "anon ") ?: "0";
    shared = procfs_field(text, "total_shmem ") ?: procfs_field(text, "shmem ") ?: "0";
    return (strtoull(anonymous, NULL, 10) + strtoull(shared, NULL, 10)) / KIB;
}

static const char *meter_file(const struct energy *energy)
{
    return energy->whole_node ? "energy" : "energy_uj";
}

static void add_meter(struct energy *energy, const char *folder)
{
    struct energy_meter *meter = &energy->meters[energy->count];

    if (energy->count < ENERGY_METERS_MAX
        && snprintf(meter->path, sizeof meter->path, "%s", folder) < (int)sizeof meter->path
        && read_number(folder, meter_file(energy), &meter->reading)) {
        read_number(folder, "max_energy_range_uj", &meter->wraps_at);
        energy->count++;
    }
}

/* Cray's meter, or else RAPL's. A package's other zones are parts of it, but its memory is not. */
static void find_meters(struct energy *energy, const char *sysfs)
{
    char path[PATH_MAX];
    glob_t zones = {0};

    energy->searched = energy->whole_node = true;
    snprintf(path, sizeof path, "%s/cray/pm_counters", sysfs);
    add_meter(energy, path);
    if (energy->count > 0)
        return;
    energy->whole_node = false;
    snprintf(path, sizeof path, "%s/class/powercap/intel-rapl:*", sysfs);
    glob(path, 0, NULL, &zones);
    for (size_t i = 0; i < zones.gl_pathc; i++) {
        char name[32];

        if (read_in(zones.gl_pathv[i], "name", name, sizeof name)
            && (text_starts_with(name, "package") || text_starts_with(name, "dram")))
            add_meter(energy, zones.gl_pathv[i]);
    }
    globfree(&zones);
}

struct energy_step node_energy_step(struct energy *energy, const char *sysfs, uint64_t now_ns)
{
    struct energy_step step = {0, now_ns - energy->read_ns};
    bool known = energy->searched && energy->count > 0;

    if (!energy->searched)
        find_meters(energy, sysfs);
    for (unsigned i = 0; i < energy->count; i++) {
        struct energy_meter *meter = &energy->meters[i];
        uint64_t before = meter->reading;

        known &= read_number(meter->path, meter_file(energy), &meter->reading)
                 && (meter->reading >= before || meter->wraps_at >= before);
        step.uj += meter->reading - before + (meter->reading < before ? meter->wraps_at : 0);
    }
    energy->read_ns = now_ns;
    step.uj *= energy->whole_node ? UJ_PER_J : 1;
    return known ? step : (struct energy_step){0, 0};
}

uint32_t node_threads_per_core(const char *sysfs)
{
    char mask[1024];
    uint32_t threads = 0;

    if (!read_in(sysfs, "devices/system/cpu/cpu0/topology/thread_siblings", mask, sizeof mask))
        return 0;
    for (const char *digit = mask; *digit; digit++)
        threads += (uint32_t)__builtin_popcountl(strtoul((char[]){*digit, '\0'}, NULL, 16));
    return threads;
}

/* Moves `*text` past the number. Returns 0 if there is none, or one that no job can have. */
static uint64_t take_count(const char **text)
{
    size_t digits = strspn(*text, "0123456789");
    uint64_t count = digits > 0 ? strtoull(*text, NULL, 10) : 0;

    *text += digits;
    return count <= LIMIT_RANKS ? count : 0;
}

uint32_t node_list_cpus(const char *list)
{
    uint64_t sum = 0;

    for (; list; list++) {
        uint64_t cpus = take_count(&list);

        if (text_starts_with(list, "(x")) {
            list += strlen("(x");
            cpus *= take_count(&list);
            if (*list++ != ')')
                return 0;
        }
        sum += cpus;
        if (cpus == 0 || sum > UINT32_MAX)
            return 0;
        if (*list != ',')
            return *list ? 0 : (uint32_t)sum;
    }
    return 0;
}
