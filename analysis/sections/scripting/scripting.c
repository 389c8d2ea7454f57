#include "analysis/sections/scripting/scripting.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge_sources.h"
#include "analysis/core/section.h"
#include "common/base/text.h"
#include "common/format/metrics.h"

/* A line that makes one long call, such as a sort or an operation on a large array, spends next to
 * none of its time on bytecode. One that works element by element spends over this share. */
#define LOOP_MIN_BYTECODE_SHARE 0.05

#define ROW_WISE_CALLS                                                                             \
    "@(DataFrame.@(iterrows|itertuples|apply|map|applymap)|Series.@(apply|map|__[gs]etitem__)|"    \
    "NDFrame.__getattr__|_@(Location|ScalarAccess|At|iAt)Indexer.__[gs]etitem__)"

/* What a call of the tree is, whichever process made it. */
struct call_kind {
    bool on_own_line; /* its time is that of a line of the user's, and no other package's */
    bool row_wise;
    bool compiling;
};

/* The time at one line, which is a function of the profile. */
struct line_sum {
    uint32_t own;      /* any one call at that line */
    uint32_t row_wise; /* the heaviest call of pandas that was charged there */
    uint64_t us;
    uint64_t bytecode_us;
    uint64_t row_wise_us;
    uint64_t heaviest_row_wise_us;
};

struct script_walk {
    struct catalog *catalog;
    const struct node_digestion *digestion;
    const struct known_function *functions;
    struct call_kind *kinds;
    struct line_sum *lines; /* zero between processes */
    VECTOR(uint32_t) touched;
};

static struct scripting *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_SCRIPTING);
}

static const ProfileFunction *function_at(const struct script_walk *walk, uint32_t call)
{
    const NodeProfile *profile = walk->digestion->profile;

    return profile->functions[profile->call_function[call - 1]];
}

static bool is_row_wise(const struct known_function *function)
{
    return strcmp(function->library, "pandas") == 0
           && fnmatch(ROW_WISE_CALLS, function->name, FNM_EXTMATCH) == 0;
}

static struct call_kind classify(const struct script_walk *walk, uint32_t number, uint32_t parent)
{
    const struct charged_call *call = &walk->digestion->calls[number];
    const ProfileFunction *function = function_at(walk, number);
    struct call_kind kind = walk->kinds[parent];

    kind.compiling =
        call->importing && (kind.compiling || strstr(function->name, ".source_to_code"));
    if (!call->own || call->importing || call->charged != call->script) {
        kind.on_own_line = kind.row_wise = false;
    } else if (call->script == number) {
        kind.row_wise = is_row_wise(&walk->functions[call->function]);
        kind.on_own_line =
            kind.row_wise || !function->source
            || (call->own == number && strcmp(function->source->language, "Python") == 0);
    }
    return kind;
}

/* Where the evaluator is innermost, the script's frame stands inside it. A build with tail calls
 * has a function for each instruction. */
static bool runs_bytecode(const ProfileFunction *innermost)
{
    return innermost->source || text_starts_with(innermost->name, "_TAIL_CALL_");
}

static int add_to_line(struct script_walk *walk, uint32_t stack, uint64_t us)
{
    const struct charged_call *call = &walk->digestion->calls[stack];
    uint32_t function = walk->digestion->profile->call_function[call->own - 1];
    struct line_sum *line = &walk->lines[function];

    if (!line->own && vector_push(&walk->touched, function) < 0)
        return -1;
    line->own = call->own;
    line->us += us;
    line->bytecode_us += runs_bytecode(function_at(walk, stack)) ? us : 0;
    if (!walk->kinds[stack].row_wise)
        return 0;
    line->row_wise_us += us;
    if (us > line->heaviest_row_wise_us) {
        line->heaviest_row_wise_us = us;
        line->row_wise = call->charged;
    }
    return 0;
}

static void judge_line(const struct script_walk *walk, const struct line_sum *line,
                       struct scripting *data)
{
    const ProfileFunction *function = function_at(walk, line->own);
    const struct charged_call *calls = walk->digestion->calls;
    float seconds = (float)seconds_of(line->us);

    if ((double)line->bytecode_us < LOOP_MIN_BYTECODE_SHARE * (double)line->us)
        return;
    data->loop_s += seconds;
    data->row_wise_s += (float)seconds_of(line->row_wise_us);
    if (seconds > data->heaviest.seconds)
        data->heaviest = (struct loop_line){
            .function = walk->functions[calls[line->own].function].name,
            .file = catalog_text(walk->catalog, function->source->file),
            .call = line->row_wise_us > line->us / 2
                        ? walk->functions[calls[line->row_wise].function].name
                        : NULL,
            .line = function->source->line,
            .seconds = seconds,
        };
}

static int digest_process(struct script_walk *walk, const ProfileProcess *process,
                          const struct process_record *record)
{
    struct threads_view view = {process, walk->digestion->calls, walk->functions};
    struct scripting *data = data_of(record);
    int result = 0;

    for (size_t i = 0; i < process->n_threads; i++) {
        if (!delegation_counts_thread(&record->delegation, process, i))
            continue;
        for_each_sample(sample, process->threads[i]) {
            uint64_t us =
                delegation_weigh(&record->delegation, &view, i, sample).values[METRIC_CPU];

            if (walk->kinds[sample.call].compiling)
                data->compiling_s += (float)seconds_of(us);
            if (walk->kinds[sample.call].on_own_line && us > 0)
                result |= add_to_line(walk, sample.call, us);
        }
    }
    while (walk->touched.count > 0) {
        struct line_sum *line = &walk->lines[walk->touched.items[--walk->touched.count]];

        judge_line(walk, line, data);
        *line = (struct line_sum){0};
    }
    return result;
}

static int digest_node(struct analysis *analysis, const struct node_digestion *digestion)
{
    const NodeProfile *profile = digestion->profile;
    struct script_walk walk = {analysis->catalog, digestion,
                               .functions = catalog_functions(analysis->catalog)};
    int result;

    if (!profile_has_sources(profile))
        return 0;
    walk.kinds = calloc(profile->n_call_parent + 1, sizeof *walk.kinds);
    walk.lines = calloc(profile->n_functions, sizeof *walk.lines);
    result = walk.kinds && walk.lines ? 0 : -1;
    for (uint32_t call = 1; result == 0 && call <= profile->n_call_parent; call++)
        walk.kinds[call] = classify(&walk, call, profile->call_parent[call - 1]);
    for (size_t i = 0; result == 0 && i < profile->n_processes; i++) {
        if (!digestion->node->processes[i].plumbing)
            result = digest_process(&walk, profile->processes[i], &digestion->node->processes[i]);
    }
    vector_release(&walk.touched);
    free(walk.lines);
    free(walk.kinds);
    return result;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct scripting *scripting = run->sections[SECTION_SCRIPTING];
    float ranks = (float)run->ranks_reported;

    (void)analysis;
    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct scripting *data = data_of(run->processes[i]);

        scripting->loop_s += data->loop_s / ranks;
        scripting->row_wise_s += data->row_wise_s / ranks;
        scripting->compiling_s += data->compiling_s / ranks;
        if (data->heaviest.seconds > scripting->heaviest.seconds)
            scripting->heaviest = data->heaviest;
    }
    return 0;
}

const struct section scripting_section = {
    .name = "scripting",
    .process_size = sizeof(struct scripting),
    .run_size = sizeof(struct scripting),
    .digest_node = digest_node,
    .merge = merge,
};
