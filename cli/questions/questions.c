/* The subcommands that ask the questions of docs/questions.md. */
#include "analysis/compare/build.h"
#include "cli/commands.h"
#include "cli/questions/cells.h"
#include "cli/questions/question.h"
#include "cli/questions/regressions.h"
#include "common/site/answer.h"

#define BUILD_ID_SHOWN 8

static struct phrase build_of(const json_t *row)
{
    return build_shortened(*answer_text(row, "build_id") ? answer_text(row, "build_id") : "n/a",
                           BUILD_ID_SHOWN);
}

/* clang-format off */
#define CORE_HOURS {"Core-h", "core_hours", .kind = CELL_AMOUNT}
#define SHARE {"Share", "share_pct", .kind = CELL_PERCENT}
#define JOBS {"Jobs", "jobs", .kind = CELL_COUNT}
#define USERS {"Users", "users", .kind = CELL_COUNT}
#define PROGRAMS {"Programs", "programs", .kind = CELL_COUNT}
#define EXAMPLE {"Example", "examples", CELL_LABEL, .format = example_of}
#define USER {"User", "uid", .optional = true, .format = user_of}
#define PROGRAM {"Program", "program", .optional = true}
#define BUILD {"Build", "build_id", CELL_LABEL, .optional = true, .format = build_of}
#define GPU_USED {"GPU-h used", "gpu_used_hours", CELL_AMOUNT, .optional = true}
#define GPU_LOST {"GPU-h lost", "gpu_lost_hours", CELL_AMOUNT, .optional = true}
/* clang-format on */

static const struct question_command questions[] = {
    {
        .name = "overview",
        .summary = "show where core-hours went over time, and were lost",
        .about = "Shows where the core-hours went over time, and where they were lost.",
        .examples = "siteprof overview\n"
                    "siteprof overview --by month --account ocean",
        .columns = {{"From", "period", .kind = CELL_LABEL},
                    JOBS,
                    CORE_HOURS,
                    {"Compute", "compute_pct", .kind = CELL_PERCENT},
                    {"MPI", "mpi_pct", .kind = CELL_PERCENT},
                    {"I/O", "io_pct", .kind = CELL_PERCENT},
                    {"Blocked", "idle_pct", .kind = CELL_PERCENT},
                    {"Imbalance", "imbalance_core_hours", .kind = CELL_AMOUNT},
                    {"Unused", "unused_core_hours", .kind = CELL_AMOUNT},
                    GPU_USED,
                    GPU_LOST},
    },
    {
        .name = "programs",
        .summary = "list the programs that use the machine",
        .about = "Lists the programs that use the machine, by core-hours.",
        .examples = "siteprof programs --since 30d\n"
                    "siteprof programs --order gpus --csv",
        .columns = {PROGRAM,
                    CORE_HOURS,
                    SHARE,
                    JOBS,
                    USERS,
                    {"Compute", "compute_pct", .kind = CELL_PERCENT},
                    {"MPI", "mpi_pct", .kind = CELL_PERCENT},
                    {"Blocked", "idle_pct", .kind = CELL_PERCENT},
                    GPU_USED,
                    GPU_LOST,
                    EXAMPLE},
    },
    {
        .name = "hotspots",
        .summary = "list the hottest functions across jobs",
        .about = "Lists the functions with the most CPU time. Change is how many points a\n"
                 "function's share has moved, from the earlier half of the time to the later.",
        .examples = "siteprof hotspots --since now-7days\n"
                    "siteprof hotspots --program lmp --json",
        .if_empty = "No such function has time. Time inside a library counts for the call that\n"
                    "the program made, which may be another's: see `siteprof libraries`.",
        .columns = {{"Function", "function", .kind = CELL_FUNCTION},
                    {"Library", "library", .kind = CELL_TEXT},
                    CORE_HOURS,
                    SHARE,
                    {"Change", "trend_pct", CELL_CHANGE, .optional = true},
                    {"Progs", "programs", .kind = CELL_COUNT},
                    USERS,
                    EXAMPLE},
    },
    {
        .name = "libraries",
        .summary = "list the library builds in use",
        .about = "Lists builds of libraries and programs, by the CPU time in their own code.",
        .examples = "siteprof libraries --since 2026-03-01\n"
                    "siteprof libraries --library libblas.so.3",
        .columns = {{"Path", "path", .kind = CELL_PATH},
                    BUILD,
                    CORE_HOURS,
                    SHARE,
                    USERS,
                    {"Last used", "last_used", .kind = CELL_LABEL},
                    EXAMPLE},
    },
    {
        .name = "packages",
        .summary = "list the Python packages and versions in use",
        .about = "Lists Python's packages by the CPU time in them, and each release of Python\n"
                 "itself by that of all its runs.",
        .examples = "siteprof packages --since 30d\n"
                    "siteprof packages --package numpy --by user",
        .if_empty = "No such package or interpreter was on a sampled stack of these jobs.",
        .columns = {{"Package", "package", .kind = CELL_TEXT},
                    {"Version", "version", .optional = true},
                    USER,
                    CORE_HOURS,
                    SHARE,
                    JOBS,
                    USERS,
                    {"Last used", "last_used", CELL_LABEL, .optional = true},
                    EXAMPLE},
    },
    {
        .name = "usage",
        .summary = "list who is behind a function or library",
        .about = "Lists the programs, users or jobs behind one function or library.",
        .examples = "siteprof usage --function dgemm_ --by user\n"
                    "siteprof usage --library libblas.so.3 --since 30d",
        .if_empty = "No time of these jobs is counted for it. Names are as `siteprof hotspots`\n"
                    "and `siteprof libraries --json` give them.",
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
        .summary = "show where imbalance costs most",
        .about = "Shows where ranks that wait for a slower one cost the most core-hours.",
        .examples = "siteprof imbalance --since 7d\n"
                    "siteprof imbalance --by user",
        .if_empty = "No run of ranks had an imbalance over 0.1 s and twice its sampling noise.",
        .columns = {USER,
                    PROGRAM,
                    {"Lost core-h", "lost_core_hours", .kind = CELL_AMOUNT},
                    {"Lost", "lost_pct", .kind = CELL_PERCENT},
                    {"Function", "function", .kind = CELL_FUNCTION},
                    {"Rank", "slowest_rank", CELL_COUNT, .optional = true},
                    {"Node", "slowest_node", .optional = true},
                    {"Job", "examples", CELL_LABEL, .format = example_of}},
    },
    {
        .name = "mpi",
        .summary = "list the MPI calls that dominate",
        .about = "Lists the MPI calls that take the most time, with their callers.",
        .examples = "siteprof mpi --since 30d\n"
                    "siteprof mpi --program pw.x",
        .if_empty = "No sample of these jobs fell in an MPI call.",
        .columns = {PROGRAM,
                    {"Call", "call", .kind = CELL_TEXT},
                    {"Caller", "caller", .kind = CELL_FUNCTION},
                    CORE_HOURS,
                    SHARE,
                    USERS,
                    EXAMPLE},
    },
    {
        .name = "vectors",
        .summary = "list the programs that leave the vector units idle",
        .about = "Lists programs by their CPU time in floating-point code that is scalar, or that\n"
                 "has 128-bit vectors on a CPU with wider ones. The shares are of each program's\n"
                 "CPU time.",
        .examples = "siteprof vectors --since 30d\n"
                    "siteprof vectors --program lmp --partition long",
        .if_empty =
            "No floating-point code was decoded in these jobs. That needs x86-64, and nodes\n"
            "whose siteprof was built with Zydis.",
        .columns = {PROGRAM,
                    {"Narrow core-h", "narrow_core_hours", .kind = CELL_AMOUNT},
                    {"Scalar", "scalar_pct", .kind = CELL_PERCENT},
                    {"128", "bits_128_pct", .kind = CELL_PERCENT},
                    {"256", "bits_256_pct", .kind = CELL_PERCENT},
                    {"512", "bits_512_pct", .kind = CELL_PERCENT},
                    JOBS,
                    USERS,
                    EXAMPLE},
    },
    {
        .name = "advice",
        .summary = "list who would gain most from help",
        .about = "Lists who would gain most from help, by the findings in their reports.",
        .examples = "siteprof advice --since 30d\n"
                    "siteprof advice --finding reference-blas",
        .if_empty = "The reports of these jobs have no such findings.",
        .columns = {USER,
                    PROGRAM,
                    {"Finding", "finding", .kind = CELL_LABEL},
                    {"Saving core-h", "gain_core_hours", .kind = CELL_AMOUNT},
                    {"Saving GPU-h", "gain_gpu_hours", CELL_AMOUNT, .optional = true},
                    JOBS,
                    {"Last seen", "last_seen", .kind = CELL_LABEL},
                    EXAMPLE},
    },
    {
        .name = "savings",
        .summary = "total by user what the advice would save",
        .about = "Lists the users by the core-hours that each run's largest finding would save.",
        .examples = "siteprof savings --since 30d\n"
                    "siteprof savings --account ocean",
        .if_empty = "No finding in the reports of these jobs would save core-hours.",
        .columns = {USER,
                    {"Saving core-h", "gain_core_hours", .kind = CELL_AMOUNT},
                    CORE_HOURS,
                    JOBS,
                    PROGRAMS,
                    EXAMPLE},
    },
    {
        .name = "nodes",
        .summary = "find nodes that are slower than their peers",
        .about = "Compares each node's compute time with other nodes' in the same runs. A node is\n"
                 "slow if it lags whichever ranks it holds, unclear if it lags only with some,\n"
                 "and unknown with fewer than 5 comparisons. A GPU is compared by its clock.",
        .examples = "siteprof nodes\n"
                    "siteprof nodes --since 2w --partition long",
        .if_empty = "None of these jobs ran MPI on several nodes for long enough to compare them.",
        .columns = {{"Node", "node", .kind = CELL_TEXT},
                    {"GPU", "gpu", CELL_LABEL, .optional = true, .format = gpu_of},
                    {"Verdict", "verdict", .kind = CELL_LABEL},
                    {"Ratio", "ratio", .kind = CELL_RATIO},
                    {"Last 14d", "recent_ratio", .kind = CELL_RATIO},
                    {"Compared", "comparisons", .kind = CELL_COUNT},
                    {"Slow", "slow_comparisons", .kind = CELL_COUNT},
                    PROGRAMS,
                    USERS,
                    EXAMPLE},
    },
    {
        .name = "scaling",
        .summary = "show where a program stops scaling",
        .about = "Shows where a program stops scaling: the time of each workload that ran at\n"
                 "several rank counts, and its efficiency against the fewest.",
        .examples = "siteprof scaling\n"
                    "siteprof scaling --program lmp --limit 1",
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
        .summary = "show how far the data can be trusted",
        .about = "Shows how far the data can be trusted: ranks that never reported, samples that\n"
                 "were dropped, time in functions without a name, and what profiling cost.",
        .examples = "siteprof quality\n"
                    "siteprof quality --by day --since 2w",
        .columns = {{"From", "period", .kind = CELL_LABEL},
                    JOBS,
                    {"Incomplete", "incomplete_jobs", .kind = CELL_COUNT},
                    {"Ranks missing", "ranks_missing", .kind = CELL_COUNT},
                    {"Dropped", "samples_dropped_pct", .kind = CELL_PERCENT},
                    {"Unnamed", "unnamed_pct", .kind = CELL_PERCENT},
                    {"Overhead", "overhead_pct", .kind = CELL_PERCENT}},
    },
};

#define QUESTION_COUNT (sizeof questions / sizeof *questions)

static const struct question_command *description_at(size_t index)
{
    static const struct question_command *const others[] = {&regressions_question,
                                                            &site_events_question, NULL};

    return index < QUESTION_COUNT ? &questions[index] : others[index - QUESTION_COUNT];
}

const struct command *question_command_at(size_t index)
{
    static struct question_row rows[QUESTION_COUNT + 2];

    if (!description_at(index))
        return NULL;
    if (!rows[index].question)
        question_row_init(&rows[index], description_at(index));
    return &rows[index].command;
}
