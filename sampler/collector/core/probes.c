#include "sampler/collector/core/probes.h"

#include <errno.h>
#include <fcntl.h>

#include "common/base/files.h"
#include "sampler/collector/outside/remote.h"

#define ENVIRONMENT_BYTES_MAX MIB

/* Calls that hook of each probe that has it. */
#define CALL_PROBES(collector, hook, ...)                                                          \
    do {                                                                                           \
        for (size_t i_ = 0; i_ < (collector)->probes.count; i_++) {                                \
            const struct active_probe *self_ = &(collector)->probes.items[i_];                     \
                                                                                                   \
            if (self_->probe->hook)                                                                \
                self_->probe->hook(self_, ##__VA_ARGS__);                                          \
        }                                                                                          \
    } while (0)

static size_t aligned(size_t bytes, size_t alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

static int add_tables(struct state_layout *layout, const struct probe *probe)
{
    for (size_t i = 0; i < PROBE_TABLES_MAX && probe->tables[i].row_bytes > 0; i++) {
        if (CORE_TABLES + layout->table_count == TABLES_MAX) {
            errno = E2BIG;
            return -1;
        }
        layout->tables[layout->table_count++] = probe->tables[i];
    }
    return 0;
}

static int activate(struct collector *collector, const struct probe *probe,
                    struct state_layout *layout)
{
    struct active_probe active = {
        .probe = probe,
        .collector = collector,
        .node = calloc(1, greater(probe->node_bytes, 1)),
        .table = (enum state_table)(CORE_TABLES + layout->table_count),
        .memory_offset = collector->probe_memory_bytes,
        .record_offset = layout->record_bytes,
    };

    if (!active.node || vector_push(&collector->probes, active) < 0) {
        free(active.node);
        return -1;
    }
    collector->probe_memory_bytes += aligned(probe->process_bytes, _Alignof(max_align_t));
    layout->record_bytes += aligned(probe->record_bytes, _Alignof(struct stored_process));
    return add_tables(layout, probe);
}

int probes_create(struct collector *collector, struct state_layout *layout)
{
    for (size_t i = 0; probe_table[i]; i++) {
        if (activate(collector, probe_table[i], layout) < 0)
            return -1;
    }
    for (size_t i = 0; i < collector->probes.count; i++) {
        const struct active_probe *active = &collector->probes.items[i];

        if (active->probe->on_sample && vector_push(&collector->sample_probes, active) < 0)
            return -1;
    }
    return 0;
}

void probes_release(struct collector *collector)
{
    CALL_PROBES(collector, release);
    for (size_t i = 0; i < collector->probes.count; i++)
        free(collector->probes.items[i].node);
    vector_release(&collector->sample_probes);
    vector_release(&collector->probes);
}

void probes_add_sample(const struct collector *collector, struct watch *watch,
                       const struct cpu_sample *sample)
{
    for (size_t i = 0; i < collector->sample_probes.count; i++) {
        const struct active_probe *self = collector->sample_probes.items[i];

        if (!watch->summed || self->probe->sums_samples)
            self->probe->on_sample(self, watch, sample);
    }
}

void probes_add_blocked(const struct collector *collector, struct watch *watch,
                        const struct looks *looks)
{
    CALL_PROBES(collector, on_blocked, watch, looks);
}

static void meet_process(const struct collector *collector, struct watch *watch)
{
    int fd = openat(watch->loader.process_fd, "environ", O_RDONLY | O_CLOEXEC);
    struct buffer environment = {0};

    watch->met = true;
    if (fd >= 0)
        buffer_read_fd(&environment, fd, ENVIRONMENT_BYTES_MAX);
    close_if_open(fd);
    CALL_PROBES(collector, on_start, watch, &environment);
    buffer_release(&environment);
}

static void visit_living(const struct collector *collector, struct watch *watch)
{
    if (!watch->met)
        meet_process(collector, watch);
    if (probe_poll_is_due(collector, watch->probed_ns, watch->info.start_ns)) {
        watch->probed_ns = collector->now_ns;
        CALL_PROBES(collector, on_poll, watch);
    }
    if (watch->images_seen != remote_generation(watch->remote)) {
        watch->images_seen = remote_generation(watch->remote);
        CALL_PROBES(collector, on_libraries, watch);
    }
}

void probes_update(const struct collector *collector, struct watch *watch)
{
    if (watch->thread_count > 0 && watch->remote && !watch->ended)
        visit_living(collector, watch);
    if (watch->thread_count > 0)
        CALL_PROBES(collector, on_update, watch);
    if (watch->ended || collector->answering)
        CALL_PROBES(collector, on_settle, watch);
    if (watch->ended)
        CALL_PROBES(collector, on_end, watch);
}

void probes_release_process(const struct collector *collector, struct watch *watch)
{
    CALL_PROBES(collector, release_process, watch);
}

void probes_after_round(const struct collector *collector)
{
    CALL_PROBES(collector, after_round);
}

void probes_glance(const struct collector *collector)
{
    CALL_PROBES(collector, on_glance);
}

void probes_before_snapshot(const struct collector *collector)
{
    CALL_PROBES(collector, before_snapshot);
}

bool probes_to_snapshot(const struct collector *collector, NodeProfile *profile,
                        struct arena *arena)
{
    for (size_t i = 0; i < collector->probes.count; i++) {
        const struct active_probe *self = &collector->probes.items[i];

        if (self->probe->to_snapshot && !self->probe->to_snapshot(self, profile, arena))
            return false;
    }
    return true;
}
