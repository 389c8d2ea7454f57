#include "sampler/gpu/launches.h"

#include <pthread.h>
#include <string.h>

#include "common/base/hash.h"
#include "common/base/text.h"
#include "sampler/gpu/rough_clock.h"

#define CALL_IDS 2048
#define PENDING_PLACES 16384

/* Of a thread's launches in about the last second, so many have their stacks taken. */
#define STACKS_PER_SECOND 200.0

/* A kernel's first launches are always taken, so that a rare one has a stack too. */
#define FIRST_LAUNCHES 2
#define KERNEL_PLACES 4096

struct pace {
    double launches; /* each fades in about a second */
    uint64_t launched_ns;
    uint64_t random;
};

struct taken_stack {
    unsigned depth;
    uint64_t frames[LIMIT_STACK_DEPTH + 1];
};

static bool is_kernel_launch[CALL_IDS];
static _Atomic uint8_t launches_seen[KERNEL_PLACES];
static __thread __attribute__((tls_model("initial-exec"))) struct pace pace;

/* Launches with a stack, until later ones take their places. */
static pthread_mutex_t pending_lock = PTHREAD_MUTEX_INITIALIZER;
static struct pending {
    uint32_t correlation;
    struct launch_site site;
} pending[PENDING_PLACES];

static bool launches_kernel(const char *name)
{
    return text_starts_with(name, "cuLaunchKernel")
           || (text_starts_with(name, "cuLaunchCooperativeKernel") && !strstr(name, "MultiDevice"));
}

/* By name, since each release of CUDA adds forms of these calls. The runtime goes through them too.
 */
void launches_follow(void *subscriber)
{
    const char *name;

    for (uint32_t id = 1; id < CALL_IDS; id++) {
        if (cupti.GetCallbackName(TRACER_DRIVER_DOMAIN, id, &name) != TRACER_SUCCESS || !name)
            continue;
        is_kernel_launch[id] = launches_kernel(name);
        if (is_kernel_launch[id] || text_starts_with(name, "cuGraphLaunch")
            || text_starts_with(name, "cuMemcpy") || text_starts_with(name, "cuMemset"))
            cupti.EnableCallback(1, subscriber, TRACER_DRIVER_DOMAIN, id);
    }
}

static void count_launch(void)
{
    uint64_t now_ns = rough_clock_ns();

    pace.launches = 1 + pace.launches / (1 + (double)(now_ns - pace.launched_ns) / NS_PER_S);
    pace.launched_ns = now_ns;
    pace.random = hash_number(pace.random, now_ns);
}

/* The chance is settled before the draw, so its inverse is an unbiased weight. 0 for no stack. */
static double draw_weight(uint32_t id, const struct traced_call *call)
{
    uintptr_t kernel = is_kernel_launch[id] ? (uintptr_t)call->symbol : id;
    _Atomic uint8_t *seen = &launches_seen[hash_number(0, kernel) % KERNEL_PLACES];
    double weight;

    count_launch();
    if (*seen < FIRST_LAUNCHES) {
        ++*seen;
        return 1;
    }
    weight = pace.launches > STACKS_PER_SECOND ? pace.launches / STACKS_PER_SECOND : 1;
    return (double)(pace.random >> 32) * weight < (double)(1ULL << 32) ? weight : 0;
}

static void copy_stack(const uint64_t *frames, unsigned depth, void *argument)
{
    struct taken_stack *stack = argument;

    for (stack->depth = 0; stack->depth < depth; stack->depth++)
        stack->frames[stack->depth] = frames[stack->depth];
}

static struct pending *place_of(uint32_t correlation)
{
    return &pending[hash_number(0, correlation) % PENDING_PLACES];
}

__attribute__((noinline)) static void note_site(uint32_t correlation, double weight)
{
    struct taken_stack stack;
    struct launch_site site = {.weight = (float)weight};

    if (!siteprof_sampler_services.with_stack(copy_stack, &stack))
        return;
    site.stack = records_add_stack(stack.frames, stack.depth);
    pthread_mutex_lock(&pending_lock);
    *place_of(correlation) = (struct pending){correlation, site};
    pthread_mutex_unlock(&pending_lock);
}

void launches_see_call(void *argument, int domain, uint32_t id, const struct traced_call *call)
{
    double weight;

    (void)argument;
    if (domain != TRACER_DRIVER_DOMAIN || id >= CALL_IDS)
        return;
    if (call->site != TRACER_CALL_ENTERED) {
        if (is_kernel_launch[id] && call->result && *call->result == TRACER_SUCCESS)
            records_count_launch();
        return;
    }
    weight = draw_weight(id, call);
    if (weight > 0)
        note_site(call->correlation, weight);
}

struct launch_site launches_find_site(uint32_t correlation)
{
    struct pending found;

    pthread_mutex_lock(&pending_lock);
    found = *place_of(correlation);
    pthread_mutex_unlock(&pending_lock);
    return found.correlation == correlation ? found.site : (struct launch_site){0};
}
