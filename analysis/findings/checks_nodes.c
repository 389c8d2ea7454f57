/* The finding that an imbalance follows the bounds of one node. One run cannot tell a slow node
 * from work that happens to lie so, and the advice says how to find out. */
#include <math.h>
#include <string.h>

#include "analysis/findings/checks.h"

#define NODE_MIN_RANKS 2
#define NODE_MAX_RATIO 2      /* beyond that, uneven work is likelier than a node that still runs */
#define ALONE_MIN_PEERS 3     /* other nodes, taken to be filled as the fastest rank's is */
#define ALONE_MAX_RATIO 5     /* of a CPU at its lowest clock */
#define ALONE_MAX_SPREAD 0.25 /* among the others, of the node's lead */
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

static bool lags_as_a_whole(const struct run *run, struct rank_set own, struct rank_set others)
{
    double lead_s = fmax(own.most_s - others.mean_s, run->imbalance.seconds);

    return others.count >= NODE_MIN_RANKS && own.least_s > others.most_s
           && own.least_s - others.mean_s >= NODE_MIN_EXPLAINED * lead_s;
}

/* One rank, or a large lag, points at a node only where several others are even. Rank 0 often has
 * work of its own. */
static bool points_at_node(const struct run *run, struct rank_set own, struct rank_set others)
{
    struct rank_set peer = measure_ranks(run, row_of_rank(run, run->useful_s.min_rank)->node, true);
    double ratio = own.mean_s / others.mean_s;

    if (own.count >= NODE_MIN_RANKS && ratio <= NODE_MAX_RATIO)
        return true;
    return others.count >= ALONE_MIN_PEERS * peer.count && ratio <= ALONE_MAX_RATIO
           && (own.count >= NODE_MIN_RANKS || run->useful_s.max_rank != 0)
           && others.most_s - others.least_s <= ALONE_MAX_SPREAD * (own.least_s - others.mean_s);
}

bool check_slow_node(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    struct rank_set own;
    struct rank_set others;
    const char *node;

    if (!run_has_ranks(run) || !run->uses_mpi || !has_clear_imbalance(run))
        return false;
    node = row_of_rank(run, run->useful_s.max_rank)->node;
    own = measure_ranks(run, node, true);
    others = measure_ranks(run, node, false);
    if (!lags_as_a_whole(run, own, others) || !points_at_node(run, own, others))
        return false;
    if (own.count == 1)
        finding_say(finding, "Rank %u, alone on %.*s, computes %.2f times as long as the others:",
                    run->useful_s.max_rank, NAME_BYTES, node, own.mean_s / others.mean_s);
    else
        finding_say(finding,
                    "All %zu ranks on %.*s compute longer than any other, %.2f times on average:",
                    own.count, NAME_BYTES, node, own.mean_s / others.mean_s);
    finding_say(finding, " that node may be slow.");
    finding_save(finding, run, "Evening that out would save about", run->imbalance.seconds);
    finding_say(finding,
                " Try --exclude=%.*s, and tell the staff if it helps. If the same ranks stay slow, "
                "their work is uneven.",
                NAME_BYTES, node);
    return true;
}
