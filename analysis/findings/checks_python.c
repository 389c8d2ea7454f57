/* Findings about Python scripts. */
#include <math.h>
#include <string.h>

#include "analysis/findings/checks.h"
#include "analysis/sections/packages/packages.h"
#include "analysis/sections/scripting/scripting.h"
#include "analysis/sections/tasks/tasks.h"
#include "analysis/sections/threads/threads.h"
#include "common/base/text.h"

#define IMPORTS_MIN_ROWS 4
#define IMPORTS_MIN_SHARE 0.25
#define IMPORTS_CAUSE_SHARE (1.0 / 3) /* of the imports' time */
#define LOADER_CALL "_BaseDataLoaderIter.__next__"
#define LOADER_MIN_SHARE 0.3
#define LOOP_MIN_SHARE (1.0 / 3)
#define LOOP_SAVED_SHARE 0.9
#define TURNS_MAX_CORES 1.25
#define TURNS_MIN_CORES 0.5
#define TURNS_MIN_BLOCKED_RATIO 0.5 /* to a thread's work */
#define TURNS_MIN_LOCK_SHARE 0.3    /* of its blocked time */

const struct function_row *function_named(const struct run *run, const char *name)
{
    for (size_t i = 0; i < run->function_count; i++) {
        if (strcmp(run->functions[i].name, name) == 0)
            return &run->functions[i];
    }
    return NULL;
}

static double self_s(const struct function_row *row)
{
    return row ? row->self_s.mean : 0;
}

static void say_heaviest_import(const struct run *run, double import_s, struct finding *finding)
{
    const struct packages *packages = packages_of(run);

    for (size_t i = 0; i < packages->count; i++) {
        if (packages->rows[i].import_s / run->ranks_reported > import_s / 2) {
            finding_say(finding, ", mostly %.*s", NAME_BYTES, packages->rows[i].name);
            return;
        }
    }
}

static const char *cure_for_imports(const struct run *run, double import_s, double files_s)
{
    if (scripting_of(run)->compiling_s > IMPORTS_CAUSE_SHARE * import_s)
        return "Python compiles them anew each time, since it cannot cache their bytecode: run "
               "python -m compileall on their folder once.";
    if (files_s > IMPORTS_CAUSE_SHARE * import_s)
        return "Much of that is the file system's: keep the environment in one file, such as a "
               "container's image, or copy it to each node's own disk.";
    return "Import only what is used, or start fewer processes with more work for each.";
}

bool check_slow_imports(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct function_row *imports = function_named(run, NAME_IMPORTS);
    double io_s = self_s(function_named(run, NAME_IMPORTS_IO));
    double import_s = self_s(imports) + io_s;
    uint64_t starts = run->kind == RUN_TASKS ? (uint64_t)tasks_of(run)->count : run->ranks_reported;

    if (!imports || starts < IMPORTS_MIN_ROWS || import_s < IMPORTS_MIN_SHARE * run->time_s)
        return false;
    finding_say(finding, "Each of %s spends %.0f%% of its time importing modules",
                phrase_count(starts, row_noun(run)).text, 100 * import_s / run->time_s);
    say_heaviest_import(run, import_s, finding);
    finding_say(finding, ". %s", cure_for_imports(run, import_s, io_s + imports->blocked_s));
    finding_save_mean(finding, run, "Halving that time would save", import_s / 2);
    return true;
}

/* A loader starts new workers for each epoch, which are one run. */
static const struct run *find_workers(const struct job *job, const struct run *run)
{
    for (const struct run *other = job->runs; other < job->runs + job->run_count; other++) {
        if (other->parent == run && (other->kind == RUN_FORKED || other->kind == RUN_SPAWNED))
            return other;
    }
    return NULL;
}

static void say_workers_part(const struct run *workers, struct finding *finding)
{
    const struct function_row *top = workers->functions;

    if (workers->function_count > 0 && top->self_s.mean > workers->time_s / 3
        && top->blocked_s < top->self_s.mean / 2)
        finding_say(finding, " (%.0f%% is in %.*s)", 100 * top->self_s.mean / workers->time_s,
                    NAME_BYTES, top->name);
}

/* The call tells what the wait is for, so it holds with a GPU too. */
bool check_waits_for_data(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct function_row *loader = function_named(run, LOADER_CALL);
    const struct run *workers = find_workers(assessment->job, run);
    double loading_s = loader ? loader->total_s.mean : 0;

    if (loading_s < LOADER_MIN_SHARE * run->time_s || !loader)
        return false;
    finding_say(finding,
                "The trainer spends %.0f%% of its time getting batches from its DataLoader",
                100 * loading_s / run->time_s);
    if (workers) {
        finding_say(
            finding,
            ", which has %s. Raise num_workers, with a core for each, or make their part cheaper",
            phrase_count((workers->width + run->width - 1) / run->width, "worker").text);
        say_workers_part(workers, finding);
        finding_say(finding, ".");
    } else {
        finding_say(finding, ", and trains on none meanwhile. Give that workers with num_workers, "
                             "and a core for each.");
    }
    finding_save_mean(finding, run, "Batches that are ready in time would save up to", loading_s);
    return true;
}

static bool is_mostly_python(const struct run *run)
{
    double cpu_s = 0;

    for (size_t i = 0; i < run->function_count; i++)
        cpu_s +=
            run->functions[i].group == GROUP_PYTHON || run->functions[i].origin == ORIGIN_SCRIPT
                ? run->functions[i].all_threads_cpu_s
                : 0;
    return cpu_s > run->cpu_s / 2;
}

/* Threads that work together and then sleep together use as little CPU, but wait on no lock. */
bool check_taking_turns(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct threads *threads = threads_of(run);
    uint32_t waiting = 0;
    double life_s = 0; /* of the longest, without its core wait */
    double work_s = 0;

    for (size_t i = 0; i < threads->count; i++) {
        const struct thread_row *row = &threads->rows[i];

        if (row->blocked_s >= TURNS_MIN_BLOCKED_RATIO * row->work_s.mean
            && row->lock_wait_s >= TURNS_MIN_LOCK_SHARE * row->blocked_s
            && row->work_s.mean
                   >= run->cpu_s / run->ranks_reported / (2.0 * (double)threads->count)) {
            waiting++;
            life_s = fmax(life_s, row->work_s.mean + row->blocked_s);
            work_s += row->work_s.mean;
        }
    }
    if (waiting < 2 || work_s > TURNS_MAX_CORES * life_s || work_s < TURNS_MIN_CORES * life_s
        || !is_mostly_python(run))
        return false;
    finding_say(finding,
                "%u threads run Python code and take turns on its global lock (the GIL): "
                "together they keep one core busy.",
                waiting);
    finding_save_mean(finding, run, "Side by side they would save up to",
                      work_s - work_s / waiting);
    finding_say(finding, " Use processes, as with ProcessPoolExecutor, each with a core.");
    return true;
}

bool check_python_loop(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct scripting *scripting = scripting_of(run);
    const struct loop_line *heaviest = &scripting->heaviest;

    if (!heaviest->function || scripting->loop_s < LOOP_MIN_SHARE * run->time_s)
        return false;
    finding_say(finding, "%.0f%% of the time goes to loops in pure Python, above all in %.*s",
                100 * scripting->loop_s / run->time_s, NAME_BYTES, heaviest->function);
    if (heaviest->line)
        finding_say(finding, " at %.*s:%u", NAME_BYTES, text_file_name(heaviest->file),
                    heaviest->line);
    if (heaviest->call)
        finding_say(finding, ", which calls %.*s", NAME_BYTES, heaviest->call);
    if (scripting->row_wise_s > scripting->loop_s / 3)
        finding_say(finding, ". Work on whole columns of the DataFrame, and not row by row.");
    else
        finding_say(finding,
                    ". Work on whole arrays with NumPy, or compile the loop with Numba or Cython.");
    finding_save_mean(finding, run, "At ten times the speed that would save",
                      LOOP_SAVED_SHARE * scripting->loop_s);
    return true;
}
