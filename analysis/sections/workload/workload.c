#include "analysis/sections/workload/workload.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/core/records.h"
#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "common/base/hash.h"
#include "common/base/text.h"

/* What a process was given to work on; see ProfileProcess. */
struct given {
    const char *tag;
    const char *modules;
    uint64_t inputs_hash;
    uint64_t stdin_hash;
    bool stdin_unseen;
    const struct process_record *next_feeder;
};

/* A process has a pointer to that, or NULL. */
static struct given **given_of(const struct process_record *process)
{
    return process_data(process, SECTION_WORKLOAD);
}

static bool has_stdin(const struct given *given)
{
    return given->stdin_hash || given->stdin_unseen;
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileProcess *process = digestion->process;
    struct given **kept = given_of(digestion->record);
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
    *kept = arena_array(&analysis->arena, 1, sizeof given);
    if (!*kept)
        return -1;
    **kept = given;
    return 0;
}

/* A feeder is plumbing whose stdin was redirected. */
static int list_feeders(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->process_count; i++) {
        struct process_record *process = analysis->processes[i];
        struct given *given = *given_of(process);

        if (process->plumbing && given && has_stdin(given)) {
            given->next_feeder = analysis->prepared[SECTION_WORKLOAD];
            analysis->prepared[SECTION_WORKLOAD] = process;
        }
    }
    return 0;
}

/* In `srun solver <input` the file is the launcher's stdin, and rank 0 only gets a pipe. So look
 * for plumbing that names the program and lived in the middle of the run. */
static struct given stdin_of_launcher(const struct analysis *analysis, const struct run *run)
{
    uint64_t middle_us = run->start_us + (run->end_us - run->start_us) / 2;
    char program[LIMIT_TEXT_BYTES + 1];
    struct given found = {0};

    snprintf(program, sizeof program, "%.*s", (int)strcspn(run->command, " "), run->command);
    for (const struct process_record *feeder = analysis->prepared[SECTION_WORKLOAD]; feeder;
         feeder = (*given_of(feeder))->next_feeder) {
        const struct given *given = *given_of(feeder);

        if (feeder->start_us > middle_us || feeder->end_us < middle_us
            || !strstr(feeder->command, text_file_name(program)))
            continue;
        found.stdin_unseen |=
            given->stdin_unseen || (found.stdin_hash && found.stdin_hash != given->stdin_hash);
        found.stdin_hash = given->stdin_hash;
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

static int merge(struct analysis *analysis, struct run *run)
{
    struct workload *workload = run->sections[SECTION_WORKLOAD];
    const struct process_record *first = run->processes[0];
    const struct given *given = *given_of(first->owner ? first->owner : first);
    char tagged[LIMIT_TEXT_BYTES + sizeof "tag:"];

    workload->net_elapsed_s = net_elapsed_s(run);
    workload->cpu_model = first->node->cpu_model;
    workload->kernel = first->node->kernel;
    workload->name = workload->fingerprint = workload->modules = "";
    if (!given || run->kind == RUN_TASKS || run->kind == RUN_FORKED)
        return 0;
    workload->modules = given->modules;
    workload->name = workload->fingerprint = fingerprint(analysis, given, run);
    if (*given->tag) {
        snprintf(tagged, sizeof tagged, "tag:%s", given->tag);
        workload->name = catalog_text(analysis->catalog, tagged);
    }
    return 0;
}

static json_t *modules_to_json(const char *modules)
{
    struct fields list = {json_array()};

    while (*(modules += strspn(modules, ":"))) {
        size_t length = strcspn(modules, ":");

        put_item(&list, json_stringn(modules, length));
        modules += length;
    }
    return list.json;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct workload *workload = workload_of(view->run);

    put_text(object, "workload", workload->name);
    put_text(object, "fingerprint", workload->fingerprint);
    put_text(object, "cpu_model", workload->cpu_model);
    put_text(object, "kernel", workload->kernel);
    put_figure(object, "net_elapsed_s", workload->net_elapsed_s);
    put_json(object, "modules",
             *workload->modules ? modules_to_json(workload->modules) : json_null());
}

const struct section workload_section = {
    .name = "workload",
    .process_size = sizeof(struct given *),
    .run_size = sizeof(struct workload),
    .digest = digest,
    .digests_plumbing = true,
    .prepare = list_feeders,
    .merge = merge,
    .to_json = to_json,
};
