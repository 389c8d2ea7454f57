#include "analysis/core/led_stacks.h"

#include <string.h>

struct adder {
    const struct node_digestion *digestion;
    const struct known_function *functions;
    uint32_t *followers;    /* from each process to the next with the same leader, or to 0 */
    uint32_t *places;       /* by call: its index in sums, plus one */
    struct stack_sum *sums; /* of the leader at hand, with room for every call */
    uint32_t count;
};

static void link_followers(const NodeProfile *profile, uint32_t *followers)
{
    for (uint32_t i = (uint32_t)profile->n_processes; i-- > 0;) {
        uint32_t leader = profile->processes[i]->leader;

        if (leader) {
            followers[i] = followers[leader - 1];
            followers[leader - 1] = i;
        }
    }
}

static struct stack_sum *sum_for(struct adder *adder, uint32_t call)
{
    if (!adder->places[call]) {
        adder->sums[adder->count++] = (struct stack_sum){.call = call};
        adder->places[call] = adder->count;
    }
    return &adder->sums[adder->places[call] - 1];
}

static void add_process(struct adder *adder, uint32_t index)
{
    const struct node_digestion *digestion = adder->digestion;
    const struct delegation *delegation = &digestion->node->processes[index].delegation;
    struct threads_view view = {digestion->profile->processes[index], digestion->calls,
                                adder->functions};

    for (size_t i = 0; i < view.process->n_threads; i++) {
        bool counts = delegation_counts_thread(delegation, view.process, i);

        for_each_sample(sample, view.process->threads[i]) {
            struct stack_sum *sum = sum_for(adder, sample.call);

            sum->cpu_us += sample.values[METRIC_CPU];
            sum->wall_us += sample_wall_us(&sample);
            if (counts) {
                struct sample weighed = delegation_weigh(delegation, &view, i, sample);

                sum->rank_us += sample_wall_us(&weighed);
            }
        }
    }
}

static int add_leader(struct adder *adder, struct arena *arena, struct led_stacks *stacks)
{
    uint32_t index = stacks->leader->row.process;
    struct stack_sum *kept;

    adder->count = 0;
    do {
        add_process(adder, index);
        index = adder->followers[index];
    } while (index);
    for (uint32_t i = 0; i < adder->count; i++)
        adder->places[adder->sums[i].call] = 0;
    kept = arena_array(arena, adder->count, sizeof *kept);
    if (!kept)
        return -1;
    stacks->sums = memcpy(kept, adder->sums, adder->count * sizeof *kept);
    stacks->count = adder->count;
    return 0;
}

int led_stacks_list(struct node_digestion *digestion, const struct known_function *functions,
                    struct arena *arena)
{
    const NodeProfile *profile = digestion->profile;
    struct led_stacks *leaders = arena_array(arena, profile->n_processes, sizeof *leaders);
    struct adder adder = {
        .digestion = digestion,
        .functions = functions,
        .followers = arena_array(arena, profile->n_processes, sizeof *adder.followers),
        .places = arena_array(arena, profile->n_call_parent + 1, sizeof *adder.places),
        .sums = arena_array(arena, profile->n_call_parent, sizeof *adder.sums),
    };

    if (!leaders || !adder.followers || !adder.places || !adder.sums)
        return -1;
    link_followers(profile, adder.followers);
    digestion->leaders = leaders;
    for (size_t i = 0; i < profile->n_processes; i++) {
        const struct process_record *record = &digestion->node->processes[i];

        if (record->leader != record || record->plumbing)
            continue;
        leaders[digestion->leader_count].leader = record;
        if (add_leader(&adder, arena, &leaders[digestion->leader_count++]) < 0)
            return -1;
    }
    return 0;
}
