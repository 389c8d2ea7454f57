/* The counts of mode full on their way into a profile. A living process's are read from its segment
 * for each snapshot. When it ends they are packed into the state. */
#include "common/format/message.h"
#include "sampler/collector/core/probe.h"
#include "sampler/collector/probes/traffic/reader.h"

#define FILES_WHEN_TIGHT 8
#define PACKED_BYTES_MAX (32 * MIB)

/* Of a process that has ended. */
struct traffic_record {
    bool counted;    /* if so and the next is 0, there was no room for its counts */
    uint32_t packed; /* where in the table its packed ProfileTraffic begins */
    uint32_t packed_size;
};

static ProfileTraffic incomplete = {PROTOBUF_C_MESSAGE_INIT(&profile_traffic__descriptor),
                                    .incomplete = true};

static uint32_t area_state(const struct watch *watch)
{
    return watch->header->areas[AREA_TRAFFIC].state;
}

static ProfileTraffic *read_watch(const struct watch *watch, struct arena *arena)
{
    ProfileTraffic *traffic = NULL;

    if (area_state(watch) == AREA_OPEN)
        traffic = traffic_read(watch->fd, watch->row->launch_ranks, arena);
    return traffic ?: &incomplete;
}

static bool store(const struct active_probe *self, struct traffic_record *record,
                  const ProfileTraffic *traffic)
{
    struct buffer packed = {0};

    if (message_pack(&traffic->base, &packed) == 0) {
        record->packed_size = (uint32_t)packed.size;
        record->packed =
            state_append(self->collector->state, self->table, packed.data, packed.size);
    }
    buffer_release(&packed);
    return record->packed != 0;
}

/* Samples come first when room is short, then the calls' counts, then names and peers. */
static void keep(const struct active_probe *self, struct watch *watch)
{
    struct traffic_record *record = probe_record(self, watch->number);
    struct arena arena = {0};
    ProfileTraffic *traffic;

    if (area_state(watch) == AREA_UNUSED || record->packed)
        return;
    record->counted = true;
    traffic = read_watch(watch, &arena);
    if (!traffic->incomplete
        && (state_is_tight(self->collector->state) || !store(self, record, traffic))) {
        traffic_keep_files(traffic, FILES_WHEN_TIGHT);
        traffic_drop_peers(traffic);
        store(self, record, traffic);
    }
    arena_release(&arena);
}

static void *allocate_in_arena(void *arena, size_t size)
{
    return arena_array(arena, 1, size);
}

static void leave_to_arena(void *arena, void *memory)
{
    (void)arena;
    (void)memory;
}

static ProfileTraffic *unpack(const struct active_probe *self, const struct traffic_record *record,
                              struct arena *arena)
{
    const uint8_t *packed = state_row(self->collector->state, self->table, record->packed);
    ProtobufCAllocator allocator = {allocate_in_arena, leave_to_arena, arena};
    ProfileTraffic *traffic = NULL;

    if (record->packed)
        traffic = profile_traffic__unpack(&allocator, record->packed_size, packed);
    return traffic ?: &incomplete;
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    for (size_t i = 0; i < profile->n_processes; i++) {
        const struct traffic_record *record = probe_record(self, i + 1);

        if (record->counted)
            profile->processes[i]->traffic = unpack(self, record, arena);
    }
    for (size_t i = 0; i < self->collector->watch_count; i++) {
        const struct watch *watch = self->collector->watches[i];

        if (watch->row && watch->header && area_state(watch) != AREA_UNUSED)
            profile->processes[watch->number - 1]->traffic = read_watch(watch, arena);
    }
    return true;
}

const struct probe traffic_probe = {
    .record_bytes = sizeof(struct traffic_record),
    .tables = {{1, PACKED_BYTES_MAX, NULL}},
    .on_end = keep,
    .to_snapshot = describe,
};
