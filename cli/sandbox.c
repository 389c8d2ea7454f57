/* `siteprof sandbox`: its help. The scripts of packaging/sandbox read its arguments and do the
 * work. */
#include <unistd.h>

#include "cli/cli.h"
#include "cli/commands.h"
#include "common/base/prefix.h"
#include "common/base/text.h"

#define PREFIX_SANDBOX "libexec/siteprof/sandbox/sandbox"

static struct command_word action_at(size_t index)
{
    static const struct command_word actions[] = {
        {"up", "start a sandbox in DIR, with its data if it ran before"},
        {"env", "print shell exports: eval \"$(siteprof sandbox env DIR)\""},
        {"down", "cancel its jobs and stop it; the data stays in DIR"},
        {"stop", "stop siteprofd or PostgreSQL alone"},
        {"start", "start it again"},
        {0},
    };

    return actions[index];
}

static const struct command_option options[] = {
    {"cgroup", NULL, .help = "track jobs with proctrack/cgroup (needs root and cgroup v1)"},
    {"slurm-conf", "KEY=VALUE", .help = "add a line to slurm.conf, or replace the sandbox's own"},
    {0},
};

static int hand_over(struct command_line *line)
{
    char path[PATH_MAX];

    if (line->argc > 1 && text_is_one_of(line->argv[1], CLI_HELP_WORDS))
        return command_show_help(line);
    if (access(prefix_path(path, PREFIX_SANDBOX), F_OK) < 0)
        return cli_fail("the sandbox is not installed here: it comes with the package "
                        "siteprof-sandbox, or with a build that has the server");
    return program_become(CLI_NAME, PREFIX_SANDBOX, line->argv);
}

const struct command sandbox_command = {
    .name = "sandbox",
    .summary = "start or stop a private Slurm cluster with siteprof, to try it",
    .usage = "up [--cgroup] [--slurm-conf KEY=VALUE]... DIR\n"
             "env DIR\n"
             "down DIR\n"
             "stop|start DIR siteprofd|postgres",
    .about = "A private two-node Slurm with MUNGE, PostgreSQL and siteprofd, on loopback.",
    .examples = "siteprof sandbox up /tmp/try\n"
                "eval \"$(siteprof sandbox env /tmp/try)\"\n"
                "sbatch --profile=lite --nodes=2 --ntasks=2 job.sh\n"
                "siteprof sandbox down /tmp/try",
    .groups = {{.options = options}},
    .word_at = action_at,
    .run = hand_over,
};
