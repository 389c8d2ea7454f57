#include "analysis/sections/lines/lines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/records.h"
#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "analysis/sections/lines/script_lines.h"
#include "analysis/sections/stops/stops.h"
#include "common/base/bounds.h"
#include "common/base/text.h"

#define CALLS_SEARCHED 10000

/* A run's first process on a node has the lines of them all. */
static struct lines *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_LINES);
}

bool line_is_sound(const ProfileLine *line, const NodeProfile *profile)
{
    return line->function < profile->n_functions
           && line->cpu_us <= LIMIT_DURATION_US * LIMIT_THREADS;
}

static bool is_sound(const ProfileProcess *process, const NodeProfile *profile)
{
    for (size_t i = 0; i < process->n_lines; i++) {
        if (!line_is_sound(process->lines[i], profile))
            return false;
    }
    return process->n_lines <= LIMIT_LINES;
}

/* Only its calls tell whose region one of clang's is. */
const char *line_function_name(struct catalog *catalog, const struct digestion *digestion,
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

struct line_row line_digest(struct catalog *catalog, const struct digestion *digestion,
                            const ProfileLine *line)
{
    return (struct line_row){
        .function = line_function_name(catalog, digestion, line->function),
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

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileProcess *process = digestion->process;
    struct lines *data = data_of(digestion->record);

    if (process->n_lines == 0)
        return 0;
    data->rows = arena_array(&analysis->arena, process->n_lines, sizeof *data->rows);
    for (size_t i = 0; data->rows && i < process->n_lines; i++) {
        if (!is_in_sampler(digestion->profile, process->lines[i]))
            data->rows[data->count++] =
                line_digest(analysis->catalog, digestion, process->lines[i]);
    }
    return data->rows ? 0 : -1;
}

static int order_lines_by_place(const void *left, const void *right)
{
    const struct line_row *a = left;
    const struct line_row *b = right;

    return ORDER(a->line, b->line)
               ?: strcmp(a->file, b->file)
               ?: strcmp(a->function, b->function)
               ?: ORDER(a->call_line, b->call_line)
               ?: strcmp(a->call_file, b->call_file) ?: strcmp(a->inlined, b->inlined);
}

static int order_lines_by_time(const void *left, const void *right)
{
    const struct line_row *a = left;
    const struct line_row *b = right;

    return ORDER(b->cpu_s, a->cpu_s) ?: order_lines_by_place(a, b);
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct lines *lines = run->sections[SECTION_LINES];
    size_t count = 0;

    for (size_t i = 0; i < run->ranks_reported; i++)
        count += data_of(run->processes[i])->count;
    lines->rows = arena_array(&analysis->arena, count, sizeof *lines->rows);
    if (!lines->rows)
        return -1;
    count = 0;
    for (size_t i = 0; i < run->ranks_reported; i++) {
        for (size_t k = 0;
             leads_within_run(run->processes[i]) && k < data_of(run->processes[i])->count; k++)
            lines->rows[count++] = data_of(run->processes[i])->rows[k];
    }
    qsort(lines->rows, count, sizeof *lines->rows, order_lines_by_place);
    for (size_t i = 0; i < count; i++) {
        struct line_row *next = &lines->rows[lines->count];

        if (i > 0 && order_lines_by_place(next - 1, &lines->rows[i]) == 0)
            next[-1].cpu_s += lines->rows[i].cpu_s;
        else
            lines->rows[lines->count++] = lines->rows[i];
    }
    qsort(lines->rows, lines->count, sizeof *lines->rows, order_lines_by_time);
    return 0;
}

void put_place(struct fields *object, const struct line_row *row)
{
    put_text(object, "file", row->file);
    put_amount(object, "line", row->line ? (double)row->line : NAN);
    put_text(object, "inlined", row->inlined);
    put_text(object, "call_file", row->call_file);
    put_amount(object, "call_line", row->call_line ? (double)row->call_line : NAN);
}

/* The samples and the run's CPU time come from different readings, so either can be the larger. */
static double whole_cpu_s(const struct run *run)
{
    const struct lines *lines = lines_of(run);
    double cpu_s = 0;

    for (size_t i = 0; i < lines->count; i++)
        cpu_s += lines->rows[i].cpu_s;
    return fmax(cpu_s, run_sampled_cpu_s(run));
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct lines *lines = lines_of(view->run);
    struct fields list = {json_array()};
    double whole_s = whole_cpu_s(view->run);

    for (size_t i = 0; i < lesser(lines->count, view->bounds->functions); i++) {
        struct fields fields = {json_object()};

        put_text(&fields, "function", lines->rows[i].function);
        put_place(&fields, &lines->rows[i]);
        put_figure(&fields, "cpu_s", lines->rows[i].cpu_s);
        put_figure(&fields, "share_pct", share_of(lines->rows[i].cpu_s, whole_s));
        put_item(&list, fields.json);
    }
    put_json(object, "lines", list.json);
}

const struct section lines_section = {
    .name = "lines",
    .process_size = sizeof(struct lines),
    .run_size = sizeof(struct lines),
    .is_sound = is_sound,
    .digest = digest,
    .digest_node = script_lines_digest,
    .merge = merge,
    .to_json = to_json,
    .text = &lines_text,
};
