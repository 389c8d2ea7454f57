#include "analysis/export/gpu_view.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/sections/kernels/kernels.h"
#include "common/base/clock.h"
#include "common/base/vector.h"
#include "common/format/extension.h"

#define GPU_LIBRARY "[GPU]"

struct leaf {
    uint32_t process;
    uint32_t parent;
    uint32_t function; /* the catalog's */
    uint64_t us;
};

typedef VECTOR(struct leaf) leaf_list;

/* The walker's limit must hold for the leaf too. */
static uint32_t with_room_below(const NodeProfile *profile, uint32_t call)
{
    unsigned depth = 0;

    for (uint32_t outer = call; outer; outer = profile->call_parent[outer - 1])
        depth++;
    return depth > LIMIT_STACK_DEPTH ? profile->call_parent[call - 1] : call;
}

static int add_leaf(leaf_list *leaves, struct leaf leaf, uint64_t ns)
{
    leaf.us = (ns + NS_PER_US / 2) / NS_PER_US;
    return leaf.us > 0 ? vector_push(leaves, leaf) : 0;
}

static int list_leaves(const NodeProfile *profile, uint32_t process, struct catalog *catalog,
                       leaf_list *leaves)
{
    ProfileKernels *message = kernels_unpack(profile->processes[process]);
    int result = 0;

    if (!message)
        return -extension_is_present(&profile->processes[process]->base,
                                     &profile_kernels__descriptor);
    for (size_t i = 0; i < message->n_operations; i++) {
        const ProfileKernels__Operation *operation = message->operations[i];
        struct leaf leaf = {process, 0, catalog_add_function(catalog, operation->name, GPU_LIBRARY),
                            0};
        uint64_t rest_ns = operation->time_ns;

        for (size_t k = 0; k < operation->n_calls; k++) {
            leaf.parent = with_room_below(profile, operation->calls[k]);
            result |= add_leaf(leaves, leaf, operation->call_ns[k]);
            rest_ns -= operation->call_ns[k];
        }
        leaf.parent = 0;
        result |= add_leaf(leaves, leaf, rest_ns);
    }
    extension_destroy(message);
    return result;
}

/* `first` is the number of the first leaf's call. */
static ProfileProcess *make_process(const struct leaf *leaves, size_t count, uint32_t first,
                                    struct arena *arena)
{
    struct lone_thread {
        ProfileProcess process;
        ProfileThread thread;
        ProfileThread *list;
    } *made = arena_array(arena, 1, sizeof *made);
    uint32_t *steps = arena_array(arena, count, sizeof *steps);
    uint64_t *times = arena_array(arena, count, sizeof *times);

    if (!made || !steps || !times)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        steps[i] = i == 0 ? first : 1;
        times[i] = leaves[i].us;
        made->thread.wall_us = made->thread.cpu_us += leaves[i].us;
    }
    made->thread.call_step = steps;
    made->thread.call_cpu_us = times;
    made->thread.n_call_step = made->thread.n_call_cpu_us = count;
    made->list = &made->thread;
    made->process.threads = &made->list;
    made->process.n_threads = 1;
    return &made->process;
}

static bool fill_view(NodeProfile *view, const NodeProfile *profile, const leaf_list *leaves,
                      struct arena *arena)
{
    size_t old = profile->n_call_parent;

    *view =
        (NodeProfile){.n_call_parent = old + leaves->count, .n_processes = profile->n_processes};
    view->call_parent = arena_array(arena, view->n_call_parent, sizeof *view->call_parent);
    view->processes = arena_array(arena, view->n_processes, sizeof(ProfileProcess *));
    if (!view->call_parent || !view->processes)
        return false;
    for (size_t i = 0; i < old; i++)
        view->call_parent[i] = profile->call_parent[i];
    for (size_t i = 0; i < leaves->count; i++)
        view->call_parent[old + i] = leaves->items[i].parent;
    for (size_t i = 0, first = 0, end = 0; i < view->n_processes; i++, first = end) {
        while (end < leaves->count && leaves->items[end].process == i)
            end++;
        view->processes[i] = make_process(first < end ? &leaves->items[first] : NULL, end - first,
                                          (uint32_t)(old + first + 1), arena);
        if (!view->processes[i])
            return false;
    }
    return true;
}

/* A kernel is charged itself, below the call that its launch is charged to. */
static struct charged_call *charge_leaves(const NodeProfile *profile, struct catalog *catalog,
                                          const leaf_list *leaves)
{
    struct charged_call *hosts = charge_calls(profile, catalog);
    size_t first = profile->n_call_parent + 1;
    struct charged_call *calls =
        hosts ? reallocarray(hosts, first + leaves->count, sizeof *calls) : NULL;

    if (!calls) {
        free(hosts);
        return NULL;
    }
    for (size_t i = 0; i < leaves->count; i++)
        calls[first + i] = (struct charged_call){.function = leaves->items[i].function,
                                                 .charged = (uint32_t)(first + i),
                                                 .caller = calls[leaves->items[i].parent].charged};
    return calls;
}

struct charged_call *gpu_view_make(NodeProfile *view, const NodeProfile *profile,
                                   struct catalog *catalog, struct arena *arena)
{
    struct charged_call *calls = NULL;
    leaf_list leaves = {0};
    int result = 0;

    for (uint32_t i = 0; i < profile->n_processes; i++)
        result |= list_leaves(profile, i, catalog, &leaves);
    if (result == 0 && fill_view(view, profile, &leaves, arena))
        calls = charge_leaves(profile, catalog, &leaves);
    vector_release(&leaves);
    return calls;
}
