#include "common/command/flush.h"

#include "common/base/prefix.h"
#include "common/command/parse.h"
#include "common/command/program.h"

/* siteprof-node needs the word "flush" too, so its arguments begin at our own name. */
static int hand_over(struct command_line *line)
{
    return program_become(line->table->program, PREFIX_NODE_HELPER, line->argv - 1);
}

static const struct command_option options[] = {
    {"node", "NAME", "Slurm's name of the node, for %n in spool_dir (default: the host's name)",
     OPTION_INTO(struct flush_request, node)},
    {"rejected", NULL, "also send again what the server refused for good",
     OPTION_INTO(struct flush_request, rejected)},
    {0},
};

const struct command flush_command = {
    .name = "flush",
    .summary = "send the profiles that wait in this node's spool",
    .usage = "[--node NAME] [--rejected]",
    .about = "Sends the profiles that wait in this node's spool. Run it as slurmd's user, from a "
             "timer.\n"
             "It fails if any is left waiting.",
    .examples = "siteprof flush\n"
                "siteprof flush --node n017",
    .groups = {{.options = options}},
    .run = hand_over,
};

int flush_parse(int argc, char **argv, struct flush_request *request)
{
    static const struct command_table table = {.program = "siteprof", .refuses_with_help = true};
    struct command_line line = {&table, &flush_command, argc, .argv = argv};

    return command_parse_options_alone(&line, request);
}
