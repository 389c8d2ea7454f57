/* Turns a run, and what the user says of the next allocation, into a problem to plan for. */
#ifndef SITEPROF_CLI_RANK_ORDER_SETTING_H
#define SITEPROF_CLI_RANK_ORDER_SETTING_H

#include "cli/rank_order/plan.h"
#include "common/base/arena.h"

struct wishes {
    uint32_t ranks_per_node; /* 0 for the run's own layout */
    const char *node_list;   /* names between commas or white space; NULL for the run's own */
};

/* It points into the run. */
struct setting {
    const struct run *run;
    struct problem problem;
    const char **node_names; /* NULL if the layout has more nodes than the run had */
    struct arena arena;
};

/* Fails, with the reason, for a run that cannot be planned for. Call setting_release() even then.
 */
int setting_init(struct setting *setting, const struct run *run, const struct wishes *wishes,
                 struct error *err);
void setting_release(struct setting *setting);

#endif
