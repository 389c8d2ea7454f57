#include "analysis/sections/workload/workload.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/core/records.h"
#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "common/base/bounds.h"
#include "common/base/hash.h"
#include "common/base/text.h"

#define LAUNCHES_MAX 200

/* What a process was given to work on; see ProfileProcess. */
struct given {
    const char *tag;
    const char *modules;
    uint64_t inputs_hash;
    uint64_t folder_hash;
    uint64_t usual_files_hash;
    uint64_t stdin_hash;
    bool input_named;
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
        .folder_hash = process->folder_hash,
        .usual_files_hash = process->usual_files_hash,
        .input_named = process->input_named,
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
static struct given stdin_of_launcher(const struct analysis *analysis, const char *command,
                                      const struct work *work)
{
    uint64_t middle_us = work->start_us + (work->end_us - work->start_us) / 2;
    char program[LIMIT_TEXT_BYTES + 1];
    struct given found = {0};

    snprintf(program, sizeof program, "%.*s", (int)strcspn(command, " "), command);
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

static const char *hash_to_text(struct analysis *analysis, const char *prefix, uint64_t hash)
{
    char text[32];

    snprintf(text, sizeof text, "%s%016" PRIx64, prefix, hash);
    return catalog_text(analysis->catalog, text);
}

/* With no input to go by, the arguments say little, and the user and the folder must agree too.
 * Uploads of release 0.2.0 have no folder, and keep the names that it gave them. */
static void take_fingerprint(struct analysis *analysis, const struct process_record *process,
                             struct work *work)
{
    const struct given *given = *given_of(process);
    struct given input =
        has_stdin(given) ? *given : stdin_of_launcher(analysis, process->command, work);
    bool by_folder = given->folder_hash && !given->input_named && !input.stdin_hash;
    uint64_t hash = hash_number(given->inputs_hash, input.stdin_hash);

    if (!given->inputs_hash || input.stdin_unseen)
        return;
    if (by_folder && given->usual_files_hash)
        hash = hash_number(hash, given->usual_files_hash);
    work->name = work->fingerprint = hash_to_text(analysis, "", hash);
    if (!by_folder)
        return;
    hash = hash_number(hash_number(hash, given->folder_hash), process->node->upload.uid);
    work->name = hash_to_text(analysis, WORKLOAD_BY_FOLDER, hash);
}

static void name_work(struct analysis *analysis, const struct process_record *process,
                      struct work *work)
{
    const struct given *given = *given_of(process);
    char tagged[LIMIT_TEXT_BYTES + sizeof WORKLOAD_BY_TAG];

    if (!given)
        return;
    take_fingerprint(analysis, process, work);
    if (*given->tag) {
        snprintf(tagged, sizeof tagged, WORKLOAD_BY_TAG "%s", given->tag);
        work->name = catalog_text(analysis->catalog, tagged);
    }
}

/* Of `count` of the run's rows. The other ranks wait for the one that lacked a core, so the longest
 * such wait is taken off. */
static struct work time_work(const struct run *run, size_t first, size_t count)
{
    struct work work = {.name = "", .fingerprint = "", .start_us = UINT64_MAX};
    double core_wait_s = 0;
    double useful_s = 0;
    double elapsed_s;

    for (size_t i = first; i < first + count; i++) {
        work.start_us = lesser(work.start_us, run->processes[i]->start_us);
        work.end_us = greater(work.end_us, run->processes[i]->end_us);
        core_wait_s = fmax(core_wait_s, run->rank_rows[i].core_wait_s);
        useful_s = fmax(useful_s, activities_useful(run->rank_rows[i].activity_s));
    }
    elapsed_s = seconds_of(work.end_us - work.start_us);
    useful_s = fmin(useful_s, run->useful_s.max);
    work.net_elapsed_s = fmax(elapsed_s - core_wait_s, fmin(useful_s, elapsed_s));
    return work;
}

/* Tasks that ran side by side slowed each other, and brief ones are known only in sum. */
static bool is_plain_loop(const struct run *run)
{
    for (size_t i = 0; i < run->ranks_reported; i++) {
        if (run->processes[i]->tasks > 1)
            return false;
    }
    return run->kind == RUN_TASKS && run->width == run->launch_size
           && run->ranks_reported / run->launch_size <= LAUNCHES_MAX;
}

static int list_launches(struct analysis *analysis, const struct run *run,
                         struct workload *workload)
{
    size_t count = run->ranks_reported / run->launch_size;

    workload->launches = arena_array(&analysis->arena, count, sizeof *workload->launches);
    if (!workload->launches)
        return -1;
    workload->launch_count = count;
    for (size_t i = 0; i < count; i++) {
        workload->launches[i] = time_work(run, i * run->launch_size, run->launch_size);
        name_work(analysis, run->processes[i * run->launch_size], &workload->launches[i]);
    }
    return 0;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct workload *workload = run->sections[SECTION_WORKLOAD];
    const struct process_record *first = run->processes[0];
    const struct process_record *owner = first->owner ? first->owner : first;
    const struct given *given = *given_of(owner);

    workload->whole = time_work(run, 0, run->ranks_reported);
    workload->cpu_model = first->node->cpu_model;
    workload->kernel = first->node->kernel;
    workload->modules = given && run->kind != RUN_FORKED ? given->modules : "";
    if (run->kind == RUN_RANKS || run->kind == RUN_SPAWNED)
        name_work(analysis, owner, &workload->whole);
    return is_plain_loop(run) ? list_launches(analysis, run, workload) : 0;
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

static void put_work(struct fields *object, const struct work *work)
{
    put_text(object, "workload", work->name);
    put_text(object, "fingerprint", work->fingerprint);
    put_figure(object, "net_elapsed_s", work->net_elapsed_s);
}

static json_t *launches_to_json(const struct workload *workload)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < workload->launch_count; i++) {
        const struct work *launch = &workload->launches[i];
        struct fields fields = {json_object()};

        put_figure(&fields, "start", seconds_of(launch->start_us));
        put_figure(&fields, "elapsed_s", seconds_of(launch->end_us - launch->start_us));
        put_work(&fields, launch);
        put_item(&list, fields.json);
    }
    return list.json;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct workload *workload = workload_of(view->run);
    bool lists_launches = workload->launches && view->ranks.count == view->run->ranks_reported;

    put_work(object, &workload->whole);
    put_json(object, "launches", lists_launches ? launches_to_json(workload) : json_null());
    put_text(object, "cpu_model", workload->cpu_model);
    put_text(object, "kernel", workload->kernel);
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
