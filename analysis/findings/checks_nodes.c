/* The finding that an imbalance follows the bounds of one node. One run cannot tell a slow node
 * from work that happens to lie so, and the advice says how to find out. */
#include <math.h>
#include <string.h>

#include "analysis/findings/checks.h"

#define NODE_MIN_RANKS 2
#define NODE_MAX_RATIO 2 /* beyond that, uneven work is likelier than a node that still runs */
#define NODE_MIN_EXPLAINED 0.6 /* of the busiest rank's lead over the other nodes' ranks */

/* The compute time of the ranks on one node, or of all the others. */
struct rank_set {
    size_t count;
    double least_s;
    double most_s;
    double mean_s;
};

static struct rank_set measure_ranks(const struct run *run, const char *node, bool on_it)
{
    struct rank_set set = {.least_s = INFINITY};

    for (size_t i = 0; i < run->ranks_reported; i++) {
        double seconds = run->rank_rows[i].activity_s[ACTIVITY_COMPUTE];

        if ((strcmp(run->rank_rows[i].node, node) == 0) != on_it)
            continue;
        set.count++;
        set.least_s = fmin(set.least_s, seconds);
        set.most_s = fmax(set.most_s, seconds);
        set.mean_s += (seconds - set.mean_s) / (double)set.count;
    }
    return set;
}

static const char *node_of_busiest_rank(const struct run *run)
{
    size_t i = 0;

    while (run->rank_rows[i].rank != run->useful_s.max_rank)
        i++;
    return run->rank_rows[i].node;
}

static bool lags_as_a_whole(const struct run *run, struct rank_set own, struct rank_set others)
{
    double lead_s = fmax(own.most_s - others.mean_s, run->imbalance.seconds);

    return own.count >= NODE_MIN_RANKS && others.count >= NODE_MIN_RANKS
           && own.least_s > others.most_s && own.mean_s <= NODE_MAX_RATIO * others.mean_s
           && own.least_s - others.mean_s >= NODE_MIN_EXPLAINED * lead_s;
}

bool check_slow_node(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    struct rank_set own;
    struct rank_set others;
    const char *node;

    if (!run_has_ranks(run) || !run->uses_mpi || !has_clear_imbalance(run))
        return false;
    node = node_of_busiest_rank(run);
    own = measure_ranks(run, node, true);
    others = measure_ranks(run, node, false);
    if (!lags_as_a_whole(run, own, others))
        return false;
    finding_say(finding,
                "All %zu ranks on %.*s compute longer than any other, %.2f times on average: that "
                "node may be slow.",
                own.count, NAME_BYTES, node, own.mean_s / others.mean_s);
    finding_save(finding, run, "Evening that out would save about", run->imbalance.seconds);
    finding_say(finding,
                " Try --exclude=%.*s, and tell the staff if it helps. If the same ranks stay slow, "
                "their work is uneven.",
                NAME_BYTES, node);
    return true;
}
