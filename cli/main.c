/* The `siteprof` command: finds the subcommand and hands over to it. */
#include <string.h>

#include "cli/cli.h"
#include "cli/commands.h"
#include "common/base/text.h"
#include "common/command/describe.h"
#include "common/command/flush.h"
#include "common/command/help.h"

static const struct command *const before_questions[] = {
    &report_command, &stacks_command,     &annotate_command, &loops_command,
    &export_command, &rank_order_command, &jobs_command,     NULL,
};

static const struct command *const after_questions[] = {
    &digest_command, &acknowledge_command, &remerge_command, &compare_command, &run_command,
    &login_command,  &sandbox_command,     &doctor_command,  &flush_command,   NULL,
};

static const struct command *command_at(size_t index)
{
    for (size_t i = 0; before_questions[i]; i++, index--) {
        if (index == 0)
            return before_questions[i];
    }
    for (size_t i = 0; question_command_at(i); i++, index--) {
        if (index == 0)
            return question_command_at(i);
    }
    return after_questions[index];
}

static const struct command overview = {
    .name = "",
    .summary = "show where the time of Slurm jobs goes",
    .usage = "COMMAND [ARGUMENT...]",
    .examples = "sbatch --profile=lite job.sh      profile a job; its output ends with the report\n"
                "siteprof jobs                     list your profiled jobs\n"
                "siteprof report 12345             print a job's report again\n"
                "siteprof run -o prof -- ./solver  profile a command, with no Slurm or server\n"
                "siteprof report prof --json       that profile as JSON",
};

static const struct command_table table = {
    .program = CLI_NAME,
    .tagline = "siteprof shows where the time of Slurm jobs goes.",
    .manual_section = 1,
    .overview = &overview,
    .command_at = command_at,
};

int main(int argc, char **argv)
{
    struct command_line line = {&table, &overview, argc - 1, .argv = argv + 1};
    int status = describe_if_asked(&table, argc, argv);
    const struct command *command;

    if (status != KEEP_GOING)
        return status;
    if (argc < 2) {
        help_print(&table, &overview, stderr);
        return EXIT_USAGE;
    }
    if (text_is_one_of(argv[1], CLI_HELP_WORDS))
        return command_show_help(&line);
    if (strcmp(argv[1], "--version") == 0)
        return program_print_version(CLI_NAME);
    command = command_find(&table, argv[1]);
    if (!command)
        return command_refuse(&line, "unknown command '%s'", argv[1]);
    if (argc > 2 && strcmp(argv[2], "--version") == 0)
        return program_print_version(CLI_NAME);
    line.command = command;
    return command->run(&line);
}
