/* Says what a run worked on and with, so that it can be compared with others. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/core/records.h"
#include "common/base/hash.h"
#include "common/base/text.h"

static bool has_stdin(const struct given *given)
{
    return given->stdin_hash || given->stdin_unseen;
}

int workload_of_process(struct analysis *analysis, const ProfileProcess *process,
                        struct process_record *record)
{
    struct given given = {
        .tag = process->tag,
        .modules = process->loaded_modules,
        .inputs_hash = process->inputs_hash,
        .stdin_hash = process->stdin_hash,
        .stdin_unseen = process->stdin_unseen,
    };

    if (!*given.tag && !*given.modules && !given.inputs_hash && !has_stdin(&given))
        return 0;
    given.tag = catalog_text(analysis->catalog, given.tag);
    given.modules = catalog_text(analysis->catalog, given.modules);
    record->given = arena_array(&analysis->arena, 1, sizeof given);
    if (!record->given)
        return -1;
    *record->given = given;
    return 0;
}

void workload_list_feeders(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->process_count; i++) {
        struct process_record *process = analysis->processes[i];

        if (process->plumbing && process->given && has_stdin(process->given)) {
            process->given->next_feeder = analysis->feeders;
            analysis->feeders = process;
        }
    }
}

/* In `srun solver <input` the file is the launcher's stdin, and rank 0 only gets a pipe. So look
 * for plumbing that names the program and lived in the middle of the run. */
static struct given stdin_of_launcher(const struct analysis *analysis, const struct run *run)
{
    uint64_t middle_us = run->start_us + (run->end_us - run->start_us) / 2;
    char program[LIMIT_TEXT_BYTES + 1];
    struct given found = {0};

    snprintf(program, sizeof program, "%.*s", (int)strcspn(run->command, " "), run->command);
    for (const struct process_record *feeder = analysis->feeders; feeder;
         feeder = feeder->given->next_feeder) {
        if (feeder->start_us > middle_us || feeder->end_us < middle_us
            || !strstr(feeder->command, text_file_name(program)))
            continue;
        found.stdin_unseen |=
            feeder->given->stdin_unseen
            || (found.stdin_hash && found.stdin_hash != feeder->given->stdin_hash);
        found.stdin_hash = feeder->given->stdin_hash;
    }
    return found;
}

static const char *fingerprint(struct analysis *analysis, const struct given *given,
                               const struct run *run)
{
    struct given input = has_stdin(given) ? *given : stdin_of_launcher(analysis, run);
    char text[20];

    if (!given->inputs_hash || input.stdin_unseen)
        return "";
    snprintf(text, sizeof text, "%016" PRIx64, hash_number(given->inputs_hash, input.stdin_hash));
    return catalog_text(analysis->catalog, text);
}

/* The other ranks wait for the one that lacked a core, so the longest such wait is taken off. */
static double net_elapsed_s(const struct run *run)
{
    double core_wait_s = 0;

    for (size_t i = 0; i < run->ranks_reported; i++)
        core_wait_s = fmax(core_wait_s, run->rank_rows[i].core_wait_s);
    return fmax(run->elapsed_s - core_wait_s, fmin(run->useful_s.max, run->elapsed_s));
}

void workload_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run)
{
    const struct process_record *first = cohort->members[0];
    char tagged[LIMIT_TEXT_BYTES + sizeof "tag:"];

    run->net_elapsed_s = net_elapsed_s(run);
    run->kernel = first->node->kernel;
    run->workload = run->fingerprint = run->modules = "";
    if (!first->given || cohort->forked)
        return;
    run->modules = first->given->modules;
    run->workload = run->fingerprint = fingerprint(analysis, first->given, run);
    if (*first->given->tag) {
        snprintf(tagged, sizeof tagged, "tag:%s", first->given->tag);
        run->workload = catalog_text(analysis->catalog, tagged);
    }
}
