/* `begin`: prepares a step's folder, and says how its tasks are to be sampled. */
#include <stdio.h>

#include "common/base/prefix.h"
#include "common/inject/arguments.h"
#include "common/inject/injection.h"
#include "spank/node/policy.h"
#include "spank/node/runtime.h"

int command_begin(struct node *node, struct error *err)
{
    struct mode mode = mode_parse(argument_text(node->argv, "mode"));
    char collector[PATH_MAX];
    char folder[2 * PATH_MAX];

    if (policy_declines(node))
        return 0;
    if (injection_check(argument_text(node->argv, "sampler"), mode,
                        prefix_path(collector, PREFIX_COLLECTOR), err)
            < 0
        || runtime_add_step(node, folder, err) < 0)
        return -1;
    printf("%s\n%u\n%s\n%d\n", folder, node->config->rate_hz, node->config->exclude,
           sampling_is_outside_alone(node->config->sampling, mode));
    return 0;
}
