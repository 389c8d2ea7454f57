/* What failed in a job, even if its script went on and ended well: runs, steps, and programs that
 * failed too soon to be runs. */
#include <fnmatch.h>
#include <signal.h>
#include <string.h>

#include "analysis/core/ending.h"
#include "analysis/core/records.h"

#define HELPER_MAX_SHARE 0.1 /* of the job's CPU time */

/* Scripts ask these a question, and go on whatever the answer. */
static bool is_question(const char *program)
{
    static const char *const patterns[] = {
        "*grep", "rg",    "test",  "[[]",   "false",    "diff",   "cmp",
        "which", "expr",  "ls",    "stat",  "readlink", "id",     "getent",
        "tty",   "stty",  "tput",  "ps",    "kill",     "pkill",  "killall",
        "rm",    "rmdir", "mkdir", "sleep", "lua*",     "tclsh*", "modulecmd",
    };

    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        if (fnmatch(patterns[i], program, 0) == 0)
            return true;
    }
    return false;
}

static bool is_request_to_end(struct ending ending)
{
    return ending.kind == ENDING__SIGNAL
           && (ending.code == SIGTERM || ending.code == SIGINT || ending.code == SIGHUP
               || ending.code == SIGKILL);
}

static bool is_broken_pipe(struct ending ending)
{
    return ending.kind == ENDING__SIGNAL && ending.code == SIGPIPE;
}

/* A pool ends its workers with a signal, a script its monitor, and a pipe's reader its writer. */
static bool was_dismissed(const struct job *job, const struct run *run)
{
    const struct process_record *first = run->processes[0];
    bool timed_out = first->parent && strcmp(first->parent->program, "timeout") == 0;

    if (ending_is_failure(job->ending))
        return false;
    if (is_broken_pipe(run->ending))
        return true;
    if (!is_request_to_end(run->ending))
        return false;
    if (run->kind == RUN_FORKED || run->kind == RUN_SPAWNED)
        return true;
    return run_has_ranks(run) && run->ending.code != SIGKILL && !first->task && !timed_out
           && run->cpu_s <= HELPER_MAX_SHARE * job->cpu_s;
}

static void find_worst_run(struct job *job)
{
    for (struct run *run = job->runs; run < job->runs + job->run_count; run++) {
        run->failed = ending_is_failure(run->ending) && !was_dismissed(job, run);
        if (run->failed
            && (!job->worst || ending_weight(run->ending) > ending_weight(job->worst->ending)))
            job->worst = run;
    }
}

/* Slurm ends the steps that a script leaves behind. */
static void find_worst_step(struct job *job)
{
    for (const struct step_row *step = job->steps; step < job->steps + job->step_count; step++) {
        if (is_script_step(step->id) || job->step_count == 1 || !ending_is_failure(step->ending)
            || is_request_to_end(step->ending))
            continue;
        if (!job->worst_step
            || ending_weight(step->ending) > ending_weight(job->worst_step->ending))
            job->worst_step = step;
    }
}

/* What a program starts for itself is that program's to judge. */
static bool is_the_scripts_own(const struct process_record *process)
{
    const struct process_record *ancestor = process->parent;

    while (ancestor && ancestor->plumbing)
        ancestor = ancestor->parent;
    return !ancestor && !process->owner;
}

static bool failed_early(const struct process_record *process)
{
    struct ending ending = process->row.ending;

    return !process->run && !process->plumbing && ending_is_failure(ending)
           && !is_request_to_end(ending) && !is_broken_pipe(ending) && is_the_scripts_own(process)
           && !is_question(process->program);
}

void failures_find(struct analysis *analysis)
{
    struct job *job = &analysis->job;

    find_worst_run(job);
    find_worst_step(job);
    for (size_t i = 0; i < analysis->process_count; i++) {
        const struct process_record *process = analysis->processes[i];

        if (failed_early(process)
            && (!job->failed_program
                || ending_weight(process->row.ending) > ending_weight(job->failed_ending))) {
            job->failed_program = process->program;
            job->failed_ending = process->row.ending;
        }
    }
}
