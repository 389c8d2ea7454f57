/* The subcommands that ask the questions of docs/questions.md. */
#include "analysis/report/reading.h"
#include "cli/cli.h"
#include "cli/questions/question.h"
#include "common/site/api_terms.h"

#define BUILD_ID_SHOWN 8

/* A node that could not look the user up has sent no name. */
static struct phrase user_of(const json_t *row)
{
    if (*text_at(row, "user_name"))
        return phrase("%s", text_at(row, "user_name"));
    return phrase("%lld", count_at(row, "uid"));
}

static struct phrase build_of(const json_t *row)
{
    return phrase("%.*s", BUILD_ID_SHOWN,
                  *text_at(row, "build_id") ? text_at(row, "build_id") : "n/a");
}

/* clang-format off */
#define BY_PERIOD {"by", API_PERIODS, "a row for each of these; weeks unless given", "by"}
#define CORE_HOURS {"Core-h", "core_hours", .kind = CELL_AMOUNT}
#define SHARE {"Share", "share_pct", .kind = CELL_PERCENT}
#define JOBS {"Jobs", "jobs", .kind = CELL_COUNT}
#define USERS {"Users", "users", .kind = CELL_COUNT}
#define PROGRAMS {"Programs", "programs", .kind = CELL_COUNT}
#define EXAMPLE {"Example", "examples", .kind = CELL_EXAMPLES}
#define USER {"User", "uid", .optional = true, .format = user_of}
#define PROGRAM {"Program", "program", .optional = true}
#define BUILD {"Build", "build_id", CELL_LABEL, .optional = true, .format = build_of}
/* clang-format on */

static const struct question_command questions[] = {
    {
        .name = "overview",
        .about = "Shows where the core-hours went over time, and where they were lost.",
        .examples = "  siteprof overview\n"
                    "  siteprof overview --by month --account ocean\n",
        .options = {BY_PERIOD},
        .columns = {{"From", "period", .kind = CELL_LABEL},
                    JOBS,
                    CORE_HOURS,
                    {"Compute", "compute_pct", .kind = CELL_PERCENT},
                    {"MPI", "mpi_pct", .kind = CELL_PERCENT},
                    {"I/O", "io_pct", .kind = CELL_PERCENT},
                    {"Idle", "idle_pct", .kind = CELL_PERCENT},
                    {"Imbalance", "imbalance_core_hours", .kind = CELL_AMOUNT},
                    {"Unused", "unused_core_hours", .kind = CELL_AMOUNT}},
    },
    {
        .name = "programs",
        .about = "Lists the programs that use the machine, by core-hours.",
        .examples = "  siteprof programs --since 30d\n"
                    "  siteprof programs --partition gpu --csv\n",
        .columns = {PROGRAM,
                    CORE_HOURS,
                    SHARE,
                    JOBS,
                    USERS,
                    {"Compute", "compute_pct", .kind = CELL_PERCENT},
                    {"MPI", "mpi_pct", .kind = CELL_PERCENT},
                    {"Idle", "idle_pct", .kind = CELL_PERCENT},
                    EXAMPLE},
    },
    {
        .name = "hotspots",
        .about = "Lists the functions with the most CPU time. Trend is how many points a\n"
                 "function's share has moved, from the earlier half of the time to the later.",
        .examples = "  siteprof hotspots --since now-7days\n"
                    "  siteprof hotspots --program lmp --json\n",
        .options = {{"library", "NAME", "only functions in this file, as libfftw3.so.3",
                     "library"}},
        .columns = {{"Function", "function", .kind = CELL_FUNCTION},
                    {"Library", "library", .kind = CELL_TEXT},
                    CORE_HOURS,
                    SHARE,
                    {"Trend", "trend_pct", CELL_CHANGE, .optional = true},
                    {"Progs", "programs", .kind = CELL_COUNT},
                    USERS,
                    EXAMPLE},
    },
    {
        .name = "libraries",
        .about = "Lists builds of libraries and programs, by the CPU time in their own code.",
        .examples = "  siteprof libraries --since 2026-03-01\n"
                    "  siteprof libraries --library libblas.so.3\n",
        .options = {{"library", "NAME", "only the builds of this file", "library"}},
        .columns = {{"Path", "path", .kind = CELL_PATH},
                    BUILD,
                    CORE_HOURS,
                    SHARE,
                    USERS,
                    {"Last used", "last_used", .kind = CELL_LABEL},
                    EXAMPLE},
    },
    {
        .name = "usage",
        .about = "Lists the programs, users or jobs behind one function or library.",
        .examples = "  siteprof usage --function dgemm_ --by user\n"
                    "  siteprof usage --library libblas.so.3 --since 30d\n",
        .if_empty = "None of these jobs spent time there. Names are as `siteprof hotspots` and\n"
                    "`siteprof libraries --json` give them.",
        .options = {{"function", "NAME", "this function", "function"},
                    {"library", "NAME", "this file; with --function, the one that has it",
                     "library"},
                    {"build-id", "ID", "only this build of the library", "build_id"},
                    {"by", "program|user|job", "a row for each of these; programs unless given",
                     "by"}},
        .columns = {{"Day", "day", CELL_LABEL, .optional = true},
                    USER,
                    PROGRAM,
                    {"Library", "library", .kind = CELL_TEXT},
                    BUILD,
                    CORE_HOURS,
                    JOBS,
                    EXAMPLE},
    },
    {
        .name = "imbalance",
        .about = "Shows where ranks that wait for a slower one cost the most core-hours.",
        .examples = "  siteprof imbalance --since 7d\n"
                    "  siteprof imbalance --by user\n",
        .if_empty = "No run was imbalanced beyond the noise of sampling.",
        .options = {{"by", "run|program|user", "a row for each of these; runs unless given", "by"}},
        .columns = {USER,
                    PROGRAM,
                    {"Lost core-h", "lost_core_hours", .kind = CELL_AMOUNT},
                    {"Lost", "lost_pct", .kind = CELL_PERCENT},
                    {"Function", "function", .kind = CELL_FUNCTION},
                    {"Rank", "slowest_rank", CELL_COUNT, .optional = true},
                    {"Node", "slowest_node", .optional = true},
                    {"Job", "examples", .kind = CELL_EXAMPLES}},
    },
    {
        .name = "mpi",
        .about = "Lists the MPI calls that take the most time, with their callers.",
        .examples = "  siteprof mpi --since 30d\n"
                    "  siteprof mpi --program pw.x\n",
        .if_empty = "None of these jobs spent time in MPI.",
        .columns = {PROGRAM,
                    {"Call", "call", .kind = CELL_TEXT},
                    {"Caller", "caller", .kind = CELL_FUNCTION},
                    CORE_HOURS,
                    SHARE,
                    USERS,
                    EXAMPLE},
    },
    {
        .name = "advice",
        .about = "Lists who would gain most from help, by the findings in their reports.",
        .examples = "  siteprof advice --since 30d\n"
                    "  siteprof advice --finding reference-blas\n",
        .if_empty = "The reports of these jobs have no such findings.",
        .options = {{"finding", "ID", "only this finding, as idle-cores", "finding"}},
        .columns = {USER,
                    PROGRAM,
                    {"Finding", "finding", .kind = CELL_LABEL},
                    {"Gain core-h", "gain_core_hours", .kind = CELL_AMOUNT},
                    JOBS,
                    {"Last seen", "last_seen", .kind = CELL_LABEL},
                    EXAMPLE},
    },
    {
        .name = "nodes",
        .about = "Holds each node's compute time against its peers' in the same runs. A node is\n"
                 "slow if it lags whichever ranks it holds, unclear if it lags only with some,\n"
                 "and unknown with fewer than 5 comparisons.",
        .examples = "  siteprof nodes\n"
                    "  siteprof nodes --since 2w --partition long\n",
        .if_empty = "None of these jobs ran MPI on several nodes for long enough to compare them.",
        .columns = {{"Node", "node", .kind = CELL_TEXT},
                    {"Verdict", "verdict", .kind = CELL_LABEL},
                    {"Ratio", "ratio", .kind = CELL_RATIO},
                    {"Lately", "recent_ratio", .kind = CELL_RATIO},
                    {"Compared", "comparisons", .kind = CELL_COUNT},
                    {"Slow", "slow_comparisons", .kind = CELL_COUNT},
                    PROGRAMS,
                    USERS,
                    EXAMPLE},
    },
    {
        .name = "scaling",
        .about = "Shows where a program stops scaling: the time of each workload that ran at\n"
                 "several rank counts, and its efficiency against the fewest.",
        .examples = "  siteprof scaling\n"
                    "  siteprof scaling --program lmp --limit 1\n",
        .if_empty = "No workload ended normally at two or more rank counts.",
        .columns = {PROGRAM,
                    {"Workload", "workload", .kind = CELL_TEXT},
                    {"Ranks", "ranks", .kind = CELL_COUNT},
                    {"Threads", "threads", .kind = CELL_COUNT},
                    {"Runs", "runs", .kind = CELL_COUNT},
                    {"Elapsed", "elapsed_s", .kind = CELL_DURATION},
                    {"Effic.", "efficiency_pct", .kind = CELL_PERCENT},
                    {"Scales", "scales", .kind = CELL_LABEL},
                    EXAMPLE},
    },
    {
        .name = "quality",
        .about = "Shows how far the data can be trusted: ranks that never reported, samples that\n"
                 "were dropped, time in functions without a name, and what profiling cost.",
        .examples = "  siteprof quality\n"
                    "  siteprof quality --by day --since 2w\n",
        .options = {BY_PERIOD},
        .columns = {{"From", "period", .kind = CELL_LABEL},
                    JOBS,
                    {"Incomplete", "incomplete_jobs", .kind = CELL_COUNT},
                    {"Ranks missing", "ranks_missing", .kind = CELL_COUNT},
                    {"Dropped", "samples_dropped_pct", .kind = CELL_PERCENT},
                    {"Unnamed", "unnamed_pct", .kind = CELL_PERCENT},
                    {"Overhead", "overhead_pct", .kind = CELL_PERCENT}},
    },
};

int command_question(int argc, char **argv)
{
    for (size_t i = 0; i < sizeof questions / sizeof *questions; i++)
        if (strcmp(argv[0], questions[i].name) == 0)
            return question_run(&questions[i], argc, argv);
    return cli_refuse("", "unknown command '%s'", argv[0]);
}
