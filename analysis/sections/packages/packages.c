#include "analysis/sections/packages/packages.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/led_stacks.h"
#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "common/base/bounds.h"
#include "common/format/extension.h"

/* Packages are numbered from 1, as in the profile. */
struct call_packages {
    uint32_t its_own;
    uint32_t charged; /* that gets the time of a sample here */
    uint32_t mark;    /* the number of the latest leader whose stacks went through it */
};

struct package_sum {
    bool seen;
    uint64_t cpu_us;
    uint64_t import_us;
};

struct package_walk {
    const struct node_digestion *digestion;
    struct call_packages *calls;
    struct package_sum *sums; /* by package, for the leader at hand */
    uint32_t mark;
};

/* A run's first process on a node has the packages of them all. */
static struct packages *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_PACKAGES);
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProtobufCMessage *process = &digestion->process->base;
    ProfileInterpreter *message;

    if (!extension_is_present(process, &profile_interpreter__descriptor))
        return 0;
    message = extension_unpack(process, &profile_interpreter__descriptor);
    if (message && *message->language)
        data_of(digestion->record)->interpreter = (struct interpreter_row){
            .language = catalog_text(analysis->catalog, message->language),
            .version = catalog_text(analysis->catalog, message->version),
            .frames_read = message->frames_read,
            .free_threaded = message->free_threaded,
        };
    extension_destroy(message);
    return 0;
}

static uint32_t package_of(const NodeProfile *profile, const ProfileFunction *function)
{
    if (function->source)
        return function->source->package;
    return function->module ? profile->modules[function->module - 1]->package : 0;
}

/* An import goes to its outermost package, and other time to the innermost. */
static void assign_calls(const struct package_walk *walk)
{
    const NodeProfile *profile = walk->digestion->profile;
    const struct charged_call *calls = walk->digestion->calls;

    for (uint32_t call = 1; call <= profile->n_call_parent; call++) {
        uint32_t parent = profile->call_parent[call - 1];
        uint32_t own = package_of(profile, profile->functions[profile->call_function[call - 1]]);
        uint32_t outer = walk->calls[parent].charged;

        if (calls[call].own == call || calls[call].importing != calls[parent].importing)
            outer = 0;
        walk->calls[call].its_own = own;
        walk->calls[call].charged = !own || (outer && calls[call].importing) ? outer : own;
    }
}

static void add_stack(const struct package_walk *walk, const struct stack_sum *stack)
{
    struct package_sum *sum = &walk->sums[walk->calls[stack->call].charged];

    if (walk->digestion->calls[stack->call].importing)
        sum->import_us += stack->wall_us;
    else
        sum->cpu_us += stack->cpu_us;
    for (uint32_t call = stack->call; call && walk->calls[call].mark != walk->mark;
         call = walk->digestion->profile->call_parent[call - 1]) {
        walk->calls[call].mark = walk->mark;
        walk->sums[walk->calls[call].its_own].seen = true;
    }
}

static int keep_rows(struct analysis *analysis, const struct package_walk *walk,
                     struct packages *kept)
{
    const NodeProfile *profile = walk->digestion->profile;
    size_t count = 0;

    for (size_t i = 1; i <= profile->n_packages; i++)
        count += walk->sums[i].seen;
    kept->rows = arena_array(&analysis->arena, count, sizeof *kept->rows);
    for (size_t i = 1; kept->rows && i <= profile->n_packages; i++) {
        const ProfilePackage *package = profile->packages[i - 1];

        if (walk->sums[i].seen)
            kept->rows[kept->count++] = (struct package_row){
                .language = catalog_text(analysis->catalog, package->language),
                .name = catalog_text(analysis->catalog, package->name),
                .version = catalog_text(analysis->catalog, package->version),
                .cpu_s = seconds_of(walk->sums[i].cpu_us),
                .import_s = seconds_of(walk->sums[i].import_us),
            };
    }
    return kept->rows ? 0 : -1;
}

static int digest_run(struct analysis *analysis, struct package_walk *walk,
                      const struct led_stacks *led)
{
    walk->mark++;
    memset(walk->sums, 0, (walk->digestion->profile->n_packages + 1) * sizeof *walk->sums);
    for (size_t i = 0; i < led->count; i++)
        add_stack(walk, &led->sums[i]);
    return keep_rows(analysis, walk, data_of(led->leader));
}

static int digest_node(struct analysis *analysis, const struct node_digestion *digestion)
{
    const NodeProfile *profile = digestion->profile;
    struct package_walk walk = {.digestion = digestion};
    int result;

    if (profile->n_packages == 0)
        return 0;
    walk.calls = calloc(profile->n_call_parent + 1, sizeof *walk.calls);
    walk.sums = calloc(profile->n_packages + 1, sizeof *walk.sums);
    result = walk.calls && walk.sums ? 0 : -1;
    if (result == 0)
        assign_calls(&walk);
    for (size_t i = 0; result == 0 && i < digestion->leader_count; i++)
        result = digest_run(analysis, &walk, &digestion->leaders[i]);
    free(walk.calls);
    free(walk.sums);
    return result;
}

static int order_by_name(const void *left, const void *right)
{
    const struct package_row *a = left;
    const struct package_row *b = right;

    return strcmp(a->name, b->name) ?: strcmp(a->version, b->version) ?: strcmp(a->language, b->language);
}

static int order_by_time(const void *left, const void *right)
{
    const struct package_row *a = left;
    const struct package_row *b = right;

    return ORDER(b->cpu_s, a->cpu_s) ?: ORDER(b->import_s, a->import_s) ?: order_by_name(a, b);
}

static size_t fold_rows(struct package_row *rows, size_t count)
{
    size_t kept = 0;

    qsort(rows, count, sizeof *rows, order_by_name);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && order_by_name(&rows[kept - 1], &rows[i]) == 0) {
            rows[kept - 1].cpu_s += rows[i].cpu_s;
            rows[kept - 1].import_s += rows[i].import_s;
        } else {
            rows[kept++] = rows[i];
        }
    }
    qsort(rows, kept, sizeof *rows, order_by_time);
    return kept;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct packages *packages = run->sections[SECTION_PACKAGES];
    size_t count = 0;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        count += data_of(run->processes[i])->count;
        if (!packages->interpreter.language)
            packages->interpreter = data_of(run->processes[i])->interpreter;
    }
    packages->rows = arena_array(&analysis->arena, count, sizeof *packages->rows);
    if (!packages->rows)
        return -1;
    count = 0;
    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct packages *data = data_of(run->processes[i]);

        for (size_t k = 0; leads_within_run(run->processes[i]) && k < data->count; k++)
            packages->rows[count++] = data->rows[k];
    }
    packages->count = fold_rows(packages->rows, count);
    return 0;
}

static json_t *interpreter_to_json(const struct interpreter_row *interpreter)
{
    struct fields fields = {json_object()};

    put_text(&fields, "language", interpreter->language);
    put_text(&fields, "version", interpreter->version);
    put_json(&fields, "free_threaded", json_boolean(interpreter->free_threaded));
    put_json(&fields, "frames_read", json_boolean(interpreter->frames_read));
    return fields.json;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct packages *packages = packages_of(view->run);
    struct fields list = {json_array()};

    for (size_t i = 0; i < lesser(packages->count, view->bounds->functions); i++) {
        struct fields fields = {json_object()};

        put_text(&fields, "language", packages->rows[i].language);
        put_text(&fields, "name", packages->rows[i].name);
        put_text(&fields, "version", packages->rows[i].version);
        put_figure(&fields, "cpu_s", packages->rows[i].cpu_s);
        put_figure(&fields, "import_s", packages->rows[i].import_s);
        put_item(&list, fields.json);
    }
    put_json(object, "interpreter",
             packages->interpreter.language ? interpreter_to_json(&packages->interpreter)
                                            : json_null());
    put_json(object, "packages", list.json);
}

const struct section packages_section = {
    .name = "packages",
    .extension = &profile_interpreter__descriptor,
    .process_size = sizeof(struct packages),
    .run_size = sizeof(struct packages),
    .digest = digest,
    .digest_node = digest_node,
    .merge = merge,
    .to_json = to_json,
    .text = &packages_text,
};
