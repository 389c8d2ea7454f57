/* Keeps a process's resources, counters, source lines and stacks. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/records.h"
#include "common/base/text.h"

#define STACK_FRAMES_MAX 48
#define CALLS_SEARCHED 10000

static float measured(uint64_t value)
{
    return value ? (float)value : NAN;
}

static void keep_resources(struct catalog *catalog, const ProfileProcess *process,
                           struct process_record *record)
{
    record->gpu_library = catalog_text(catalog, process->gpu_library);
    record->row.cpus = catalog_text(catalog, process->cpus);
    record->cpu_count = process->cpu_count;
    record->row.read_bytes = process->io_known ? (double)process->read_bytes : NAN;
    record->row.written_bytes = process->io_known ? (double)process->written_bytes : NAN;
    record->io_calls = process->io_known ? (float)process->io_calls : NAN;
    record->node_peak_kib = measured(process->node_peak_kib);
    record->memory_limit_kib = measured(process->memory_limit_kib);
    record->limited_peak_kib = measured(process->limited_peak_kib);
    record->node_power_w = measured(process->node_power_mw) / 1000;
    record->no_counters = process->no_counters;
}

static int keep_counts(struct analysis *analysis, const ProfileProcess *process,
                       struct rank_row *row)
{
    const char *names = process->counter_names;
    struct counts *counts;

    if (process->n_counts == 0 || process->counted_us == 0)
        return 0;
    row->counts = counts = arena_array(&analysis->arena, 1, sizeof *counts);
    if (!counts)
        return -1;
    counts->seconds = seconds_of(process->counted_us);
    for (; counts->count < process->n_counts && *names; names += strspn(names, ",")) {
        char name[LIMIT_TEXT_BYTES + 1];
        int length = (int)strcspn(names, ",");

        snprintf(name, sizeof name, "%.*s", length, names);
        counts->names[counts->count] = catalog_text(analysis->catalog, name);
        counts->values[counts->count] = (double)process->counts[counts->count];
        counts->count++;
        names += length;
    }
    return 0;
}

/* Only its calls tell whose region one of clang's is. */
static const char *name_of(struct catalog *catalog, const struct digestion *digestion,
                           uint32_t function)
{
    const NodeProfile *profile = digestion->profile;

    for (size_t i = 0; profile->functions[function]->openmp_region && i < profile->n_call_function
                       && i < CALLS_SEARCHED;
         i++) {
        if (profile->call_function[i] == function)
            return catalog_functions(catalog)[digestion->calls[i + 1].function].name;
    }
    return catalog_text(catalog, profile->functions[function]->name);
}

static struct line_row line_of(struct catalog *catalog, const struct digestion *digestion,
                               const ProfileLine *line)
{
    return (struct line_row){
        .function = name_of(catalog, digestion, line->function),
        .file = catalog_text(catalog, line->file),
        .line = line->line,
        .inlined = catalog_text(catalog, line->inlined),
        .call_file = catalog_text(catalog, line->call_file),
        .call_line = line->call_line,
        .cpu_s = seconds_of(line->cpu_us),
    };
}

static bool is_in_sampler(const NodeProfile *profile, const ProfileLine *line)
{
    uint32_t module = profile->functions[line->function]->module;

    return module && catalog_is_sampler(text_file_name(profile->modules[module - 1]->path));
}

static int keep_lines(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileProcess *process = digestion->process;
    struct process_record *record = digestion->record;

    if (process->n_lines == 0)
        return 0;
    record->lines = arena_array(&analysis->arena, process->n_lines, sizeof *record->lines);
    for (size_t i = 0; record->lines && i < process->n_lines; i++) {
        if (!is_in_sampler(digestion->profile, process->lines[i]))
            record->lines[record->line_count++] =
                line_of(analysis->catalog, digestion, process->lines[i]);
    }
    return record->lines ? 0 : -1;
}

/* Returns the names of `frames`, which are innermost first, as lines with the outermost first. */
static const char *join_frames(struct catalog *catalog, const uint32_t *frames, size_t depth)
{
    static const char cut[] = "[outer frames left out]\n";
    char text[sizeof cut + STACK_FRAMES_MAX * (LIMIT_TEXT_BYTES + 1UL)];
    char *end = stpcpy(text, depth == STACK_FRAMES_MAX ? cut : "");

    for (size_t i = depth; i > 0; i--) {
        const char *name = catalog_functions(catalog)[frames[i - 1]].name;

        end = stpcpy(mempcpy(end, name, strnlen(name, LIMIT_TEXT_BYTES)), "\n");
    }
    return catalog_text(catalog, text);
}

/* As the program sees it: ranks in one MPI call belong together, wherever they are inside it. */
static const char *describe_latest(struct catalog *catalog, const struct charged_call *calls,
                                   uint32_t stack)
{
    uint32_t frames[STACK_FRAMES_MAX];
    size_t depth = 0;

    for (uint32_t call = calls[stack].charged; call && depth < STACK_FRAMES_MAX;
         call = calls[call].caller)
        frames[depth++] = calls[call].function;
    return join_frames(catalog, frames, depth);
}

static const char *describe_crash(struct catalog *catalog, const NodeProfile *profile,
                                  const struct charged_call *calls, uint32_t stack)
{
    uint32_t frames[STACK_FRAMES_MAX];
    size_t depth = 0;

    for (uint32_t call = stack; call && depth < STACK_FRAMES_MAX;
         call = profile->call_parent[call - 1]) {
        if (!calls[call].preamble && !catalog_functions(catalog)[calls[call].function].ours)
            frames[depth++] = calls[call].function;
    }
    return join_frames(catalog, frames, depth);
}

static int keep_crash(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileProcess *process = digestion->process;
    struct process_record *record = digestion->record;
    struct crash *crash;

    if (!process->crash_signal || !process->crash_call)
        return 0;
    record->crash = crash = arena_array(&analysis->arena, 1, sizeof *crash);
    if (!crash)
        return -1;
    crash->signal = process->crash_signal;
    crash->frames = describe_crash(analysis->catalog, digestion->profile, digestion->calls,
                                   process->crash_call);
    if (process->crash_line)
        crash->line = line_of(analysis->catalog, digestion, process->crash_line);
    if (record->row.ending.kind == ENDING__UNKNOWN)
        record->row.ending = (struct ending){ENDING__SIGNAL, crash->signal};
    return 0;
}

int details_of_process(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileProcess *process = digestion->process;
    struct process_record *record = digestion->record;

    keep_resources(analysis->catalog, process, record);
    record->stack = describe_latest(analysis->catalog, digestion->calls, process->latest_call);
    if (keep_counts(analysis, process, &record->row) < 0 || keep_lines(analysis, digestion) < 0)
        return -1;
    return keep_crash(analysis, digestion);
}
