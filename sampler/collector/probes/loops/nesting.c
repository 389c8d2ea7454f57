#include "sampler/collector/probes/loops/nesting.h"

#define STEPS_MAX 4000000

struct visit {
    bool seen;
    uint32_t depth; /* on the search's present path, from 1; else 0 */
    uint32_t next_edge;
};

struct search {
    const struct flow_graph *graph;
    struct nested_block *blocks;
    struct visit *visits;
    uint32_t *path;
    uint32_t depth;
    size_t steps;
};

/* Weaves `head` into the block's chain of heads, which stays ordered from the inside out. */
static void put_in_loop(struct search *search, uint32_t block, uint32_t head)
{
    while (head != NO_BLOCK && head != block) {
        uint32_t known = search->blocks[block].head;

        search->steps++;
        if (known == NO_BLOCK || search->visits[known].depth < search->visits[head].depth) {
            search->blocks[block].head = head;
            block = head;
            head = known;
        } else {
            block = known;
        }
    }
}

static void enter(struct search *search, uint32_t block)
{
    search->path[search->depth++] = block;
    search->visits[block] =
        (struct visit){true, search->depth, search->graph->blocks.items[block].first_edge};
}

static void leave(struct search *search, uint32_t block)
{
    search->visits[block].depth = 0;
    search->depth--;
    if (search->depth > 0)
        put_in_loop(search, search->path[search->depth - 1], search->blocks[block].head);
}

static void follow_edge(struct search *search, uint32_t from, uint32_t to)
{
    if (!search->visits[to].seen) {
        enter(search, to);
        return;
    }
    if (search->visits[to].depth > 0)
        search->blocks[to].is_head = true;
    /* An edge into a loop that was left already joins the nearest one that is still open. */
    for (; to != NO_BLOCK && search->visits[to].depth == 0; search->steps++)
        to = search->blocks[to].head;
    put_in_loop(search, from, to);
}

static void search_from(struct search *search, uint32_t root)
{
    const struct flow_graph *graph = search->graph;

    enter(search, root);
    while (search->depth > 0 && search->steps < STEPS_MAX) {
        uint32_t block = search->path[search->depth - 1];
        struct visit *visit = &search->visits[block];

        if (visit->next_edge < graph->blocks.items[block].end_edge)
            follow_edge(search, block, graph->edges.items[visit->next_edge++]);
        else
            leave(search, block);
    }
}

struct nested_block *nesting_find(const struct flow_graph *graph)
{
    size_t count = graph->blocks.count;
    struct search search = {.graph = graph,
                            .blocks = calloc(count, sizeof *search.blocks),
                            .visits = calloc(count, sizeof *search.visits),
                            .path = calloc(count, sizeof *search.path)};
    bool sound = search.blocks && search.visits && search.path;

    for (size_t i = 0; sound && i < count; i++)
        search.blocks[i].head = NO_BLOCK;
    /* Exception handlers and the targets of unknown jumps are not reached from the entry. */
    for (uint32_t i = 0; sound && i < count; i++) {
        if (!search.visits[i].seen)
            search_from(&search, i);
        sound = search.steps < STEPS_MAX;
    }
    free(search.visits);
    free(search.path);
    if (sound)
        return search.blocks;
    free(search.blocks);
    return NULL;
}
