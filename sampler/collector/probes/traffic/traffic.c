#include "sampler/collector/probes/traffic/traffic.h"

#include "common/format/message.h"
#include "sampler/collector/probes/traffic/reader.h"
#include "sampler/traffic.h"

#define FILES_WHEN_TIGHT 8

static ProfileTraffic incomplete = {PROTOBUF_C_MESSAGE_INIT(&profile_traffic__descriptor),
                                    .incomplete = true};

static ProfileTraffic *read_watch(const struct watch *watch, struct arena *arena)
{
    ProfileTraffic *traffic = NULL;

    if (watch->header->traffic == TRAFFIC_OPEN)
        traffic = traffic_read(watch->fd, watch->row->launch_ranks, arena);
    return traffic ?: &incomplete;
}

static bool store(struct state *state, struct process_row *row, const ProfileTraffic *traffic)
{
    struct buffer packed = {0};

    if (message_pack(&traffic->base, &packed) == 0) {
        row->traffic_size = (uint32_t)packed.size;
        row->traffic = state_add_traffic(state, packed.data, packed.size);
    }
    buffer_release(&packed);
    return row->traffic != 0;
}

/* Samples come first when room is short, then the calls' counts, then names and peers. */
void traffic_keep(struct state *state, const struct watch *watch)
{
    struct arena arena = {0};
    ProfileTraffic *traffic;

    if (watch->header->traffic == TRAFFIC_UNUSED || watch->row->traffic)
        return;
    watch->row->has_traffic = true;
    traffic = read_watch(watch, &arena);
    if (!traffic->incomplete && (state_is_tight(state) || !store(state, watch->row, traffic))) {
        traffic_keep_files(traffic, FILES_WHEN_TIGHT);
        traffic_drop_peers(traffic);
        store(state, watch->row, traffic);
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

static ProfileTraffic *unpack(const struct state *state, const struct process_row *row,
                              struct arena *arena)
{
    ProtobufCAllocator allocator = {allocate_in_arena, leave_to_arena, arena};
    ProfileTraffic *traffic = NULL;

    if (row->traffic)
        traffic =
            profile_traffic__unpack(&allocator, row->traffic_size, state->traffic + row->traffic);
    return traffic ?: &incomplete;
}

void traffic_add_to_snapshot(const struct collector *collector, NodeProfile *profile,
                             struct arena *arena)
{
    const struct state *state = collector->state;

    for (size_t i = 0; i < profile->n_processes; i++) {
        if (state->processes[i + 1].has_traffic)
            profile->processes[i]->traffic = unpack(state, &state->processes[i + 1], arena);
    }
    for (size_t i = 0; i < collector->watch_count; i++) {
        const struct watch *watch = collector->watches[i];

        if (watch->row && watch->header && watch->header->traffic != TRAFFIC_UNUSED)
            profile->processes[watch->row - state->processes - 1]->traffic =
                read_watch(watch, arena);
    }
}
