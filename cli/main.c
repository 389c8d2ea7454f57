/* The `siteprof` command: finds the subcommand and hands over to it. */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "common/base/prefix.h"

#define PREFIX_SANDBOX "libexec/siteprof/sandbox/sandbox"

struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
};

static int command_sandbox(int argc, char **argv)
{
    (void)argc;
    return cli_become(PREFIX_SANDBOX, argv);
}

/* The helper needs the word "flush" too, so its arguments begin at our own name. */
static int command_flush(int argc, char **argv)
{
    (void)argc;
    return cli_become(PREFIX_NODE_HELPER, argv - 1);
}

static const struct command commands[] = {
    {"report", command_report, "print the report of a job, or of a folder that `run` wrote"},
    {"stacks", command_stacks, "show where the ranks of a hung or crashed job were"},
    {"annotate", command_annotate, "print a run's hot lines beside their source"},
    {"export", command_export, "write a profile for pprof, flame graphs or TAU"},
    {"rank-order", command_rank_order, "place a job's ranks so that fewer bytes cross nodes"},
    {"jobs", command_jobs, "list profiled jobs"},
    {"overview", command_question, "show where core-hours went over time, and were lost"},
    {"programs", command_question, "list the programs that use the machine"},
    {"hotspots", command_question, "list the hottest functions across jobs"},
    {"libraries", command_question, "list the library builds in use"},
    {"usage", command_question, "list who is behind a function or library"},
    {"imbalance", command_question, "show where imbalance costs most"},
    {"mpi", command_question, "list the MPI calls that dominate"},
    {"advice", command_question, "list who would gain most from help"},
    {"nodes", command_question, "find nodes that are slower than their peers"},
    {"scaling", command_question, "show where a program stops scaling"},
    {"quality", command_question, "show how far the data can be trusted"},
    {"regressions", command_regressions, "list what has got slower, when and why"},
    {"site-events", command_site_events, "list the causes that slowed several workloads"},
    {"acknowledge", command_acknowledge, "mark a regression as known"},
    {"compare", command_compare, "explain why one job took longer than another"},
    {"run", command_run, "profile a command here, with no Slurm and no server"},
    {"login", command_login, "print a short-lived link that opens the pages as you"},
    {"sandbox", command_sandbox, "start or stop a private Slurm cluster with siteprof, to try it"},
    {"doctor", command_doctor, "check this node or server, and say how to cure what is wrong"},
    {"flush", command_flush, "send the profiles that wait in this node's spool"},
};

#define COMMAND_COUNT (sizeof commands / sizeof *commands)

static void print_help(FILE *out)
{
    fputs("siteprof shows where the time of Slurm jobs goes.\n\n"
          "Usage: siteprof COMMAND [ARGUMENT...]\n\n",
          out);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        fprintf(out, "  %-11s %s\n", commands[i].name, commands[i].summary);
    fputs("\nExamples:\n"
          "  sbatch --profile=lite job.sh      profile a job; its output ends with the report\n"
          "  siteprof jobs                     list your profiled jobs\n"
          "  siteprof report 12345             print a job's report again\n"
          "  siteprof run -o prof -- ./solver  profile a command, with no Slurm or server\n"
          "  siteprof report prof --json       that profile as JSON\n\n"
          "`siteprof COMMAND --help` tells more, and `siteprof --version` the release.\n",
          out);
}

static int print_version(void)
{
    puts("siteprof " SITEPROF_VERSION);
    return cli_finish_output();
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0
        || strcmp(argv[1], "help") == 0) {
        print_help(stdout);
        return cli_finish_output();
    }
    if (strcmp(argv[1], "--version") == 0)
        return print_version();
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(argv[1], commands[i].name) != 0)
            continue;
        if (argc > 2 && strcmp(argv[2], "--version") == 0)
            return print_version();
        return commands[i].run(argc - 1, argv + 1);
    }
    return cli_refuse("", "unknown command '%s'", argv[1]);
}
