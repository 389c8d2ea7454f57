/* The fastest message each way between two nodes bounds the difference of their clocks from both
 * sides. Nodes are placed one by one, each against one that is placed already. */
#include "cli/trace/offsets.h"

#include "cli/trace/lookup.h"

/* Sums of a few stay in range. */
#define OFFSET_NS_MAX (1LL << 61)

struct link {
    uint32_t from;
    uint32_t to;
    int64_t least_ns; /* of the transit times, as the two clocks show them */
};

struct estimate {
    VECTOR(struct link) links;
    struct lookup by_nodes;
    int64_t *offsets_ns;
    bool *placed;
};

static int add_transit(struct estimate *estimate, const struct trace *trace,
                       const struct transfer *from, const struct transfer *to)
{
    struct link link = {transfer_process(trace, from)->node, transfer_process(trace, to)->node,
                        (int64_t)(transfer_end_ns(trace, to) - transfer_start_ns(trace, from))};
    uint64_t key = lookup_pair(link.from, link.to);
    uint32_t index;

    if (link.from == link.to || llabs(link.least_ns) > OFFSET_NS_MAX)
        return 0;
    index = lookup_get(&estimate->by_nodes, key);
    if (index >= estimate->links.count) {
        if (lookup_put(&estimate->by_nodes, key, (uint32_t)estimate->links.count) < 0)
            return -1;
        return vector_push(&estimate->links, link);
    }
    if (link.least_ns < estimate->links.items[index].least_ns)
        estimate->links.items[index] = link;
    return 0;
}

/* A collective that waits for all counts as messages to and from its first member. */
static int add_transfer(struct estimate *estimate, const struct trace *trace,
                        const struct transfer *transfer)
{
    const struct meeting *meeting;
    const struct transfer *first;

    if (transfer->meeting == NO_INDEX || transfer->kind == TRANSFER_SEND)
        return 0;
    meeting = &trace->meetings.items[transfer->meeting];
    first = &trace->transfers.items[meeting->first];
    if (meeting->entries == 0)
        return 0;
    if (transfer->kind == TRANSFER_COLLECTIVE && add_transit(estimate, trace, transfer, first) < 0)
        return -1;
    return add_transit(estimate, trace, first, transfer);
}

static const struct link *find_reverse(const struct estimate *estimate, const struct link *link)
{
    uint32_t index = lookup_get(&estimate->by_nodes, lookup_pair(link->to, link->from));

    return index == NO_INDEX ? NULL : &estimate->links.items[index];
}

static void place(struct estimate *estimate, uint32_t node, int64_t offset_ns)
{
    estimate->offsets_ns[node] = llabs(offset_ns) <= OFFSET_NS_MAX ? offset_ns : 0;
    estimate->placed[node] = true;
}

/* A clock that is wrong is set so that the fastest message takes equally long both ways. */
static bool place_by_both_ways(struct estimate *estimate, const struct link *link)
{
    const struct link *reverse;
    int64_t least_ns;
    int64_t most_ns;

    if (!estimate->placed[link->from] || estimate->placed[link->to]
        || !(reverse = find_reverse(estimate, link)))
        return false;
    least_ns = estimate->offsets_ns[link->from] - link->least_ns;
    most_ns = estimate->offsets_ns[link->from] + reverse->least_ns;
    place(estimate, link->to, least_ns <= 0 && most_ns >= 0 ? 0 : least_ns / 2 + most_ns / 2);
    return true;
}

static bool place_by_one_way(struct estimate *estimate, const struct link *link)
{
    int64_t transit_ns =
        link->least_ns + estimate->offsets_ns[link->to] - estimate->offsets_ns[link->from];
    int64_t lacking_ns = transit_ns < 0 ? -transit_ns : 0;

    if (estimate->placed[link->from] == estimate->placed[link->to])
        return false;
    if (estimate->placed[link->from])
        place(estimate, link->to, lacking_ns);
    else
        place(estimate, link->from, -lacking_ns);
    return true;
}

static bool place_more(struct estimate *estimate)
{
    bool progress = false;

    for (size_t i = 0; i < estimate->links.count; i++)
        progress |= place_by_both_ways(estimate, &estimate->links.items[i]);
    for (size_t i = 0; !progress && i < estimate->links.count; i++)
        progress = place_by_one_way(estimate, &estimate->links.items[i]);
    return progress;
}

int offsets_estimate(const struct trace *trace, int64_t *offsets_ns)
{
    struct estimate estimate = {.offsets_ns = offsets_ns,
                                .placed = calloc(trace->nodes.count + 1, sizeof(bool))};
    int result = estimate.placed ? 0 : -1;

    for (size_t i = 0; result == 0 && i < trace->transfers.count; i++)
        result = add_transfer(&estimate, trace, &trace->transfers.items[i]);
    for (size_t i = 0; result == 0 && i < trace->processes.count; i++) {
        if (estimate.placed[trace->processes.items[i].node])
            continue;
        place(&estimate, trace->processes.items[i].node, 0);
        while (place_more(&estimate))
            continue;
    }
    vector_release(&estimate.links);
    lookup_release(&estimate.by_nodes);
    free(estimate.placed);
    return result;
}
