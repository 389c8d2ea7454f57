#include "analysis/sections/formatting/formatting.h"

#include "analysis/core/charge.h"
#include "analysis/core/fortran_io.h"
#include "analysis/core/section.h"
#include "common/format/metrics.h"

struct process_formatting {
    float cpu_s;  /* of all threads */
    float rank_s; /* these three are parts of the rank's time */
    float io_s;
    float fortran_s;
    uint32_t function;
};

struct formatting_survey {
    const struct digestion *digestion;
    const struct known_function *functions;
    uint32_t *ms_by_function;
    struct process_formatting *data;
};

static struct process_formatting *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_FORMATTING);
}

/* Returns whether the kernel was called between the statement and `call`. */
static bool is_in_file_call(const struct formatting_survey *survey, uint32_t call)
{
    const struct charged_call *calls = survey->digestion->calls;

    while (call != calls[call].charged && !survey->functions[calls[call].function].file_call)
        call = survey->digestion->profile->call_parent[call - 1];
    return call != calls[call].charged;
}

/* `rank_us` is what counts of `cpu_us` as the rank's time. */
static void add_stack(const struct formatting_survey *survey, uint32_t call, uint64_t cpu_us,
                      uint64_t rank_us)
{
    const struct charged_call *calls = survey->digestion->calls;
    uint32_t number = calls[calls[call].charged].function;
    const struct known_function *function = &survey->functions[number];
    struct process_formatting *data = survey->data;
    float rank_s = (float)seconds_of(rank_us);

    if (!calls[call].formatting && fortran_is_statement(function) && !is_in_file_call(survey, call))
        data->fortran_s += rank_s;
    /* What MPI does inside is not the program's to change. */
    if (!calls[call].formatting || function->group == GROUP_MPI)
        return;
    data->cpu_s += (float)seconds_of(cpu_us);
    data->rank_s += rank_s;
    data->io_s += function->group == GROUP_IO ? rank_s : 0;
    survey->ms_by_function[number] += (uint32_t)(cpu_us / 1000);
    if (survey->ms_by_function[number] > survey->ms_by_function[data->function])
        data->function = number;
}

static void add_thread(const struct formatting_survey *survey, size_t thread)
{
    const struct digestion *digestion = survey->digestion;
    const struct delegation *delegation = &digestion->record->delegation;
    struct threads_view view = {digestion->process, digestion->calls, survey->functions};
    bool counts = delegation_counts_thread(delegation, view.process, thread);

    for_each_sample(sample, view.process->threads[thread]) {
        struct sample weighed = delegation_weigh(delegation, &view, thread, sample);

        add_stack(survey, sample.call, sample.values[METRIC_CPU],
                  counts ? weighed.values[METRIC_CPU] : 0);
    }
}

static int digest_process(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileProcess *process = digestion->process;
    const struct charged_call *calls = digestion->calls;
    struct formatting_survey survey = {digestion, catalog_functions(analysis->catalog),
                                       analysis_scratch(analysis), data_of(digestion->record)};

    if (!survey.ms_by_function)
        return -1;
    for (size_t i = 0; i < process->n_threads; i++)
        add_thread(&survey, i);
    for (size_t i = 0; i < process->n_threads; i++) {
        for_each_sample(sample, process->threads[i])
            survey.ms_by_function[calls[calls[sample.call].charged].function] = 0;
    }
    return 0;
}

/* Most programs have no such call, and then no stack needs a look. */
static bool has_formatting(const struct known_function *functions,
                           const struct node_digestion *node)
{
    for (size_t call = 1; call <= node->profile->n_call_parent; call++) {
        if (node->calls[call].formatting
            || fortran_is_statement(&functions[node->calls[call].function]))
            return true;
    }
    return false;
}

static int digest_node(struct analysis *analysis, const struct node_digestion *node)
{
    if (!has_formatting(catalog_functions(analysis->catalog), node))
        return 0;
    for (size_t i = 0; i < node->node->process_count; i++) {
        struct digestion digestion = {node->profile, node->calls, node->profile->processes[i],
                                      &node->node->processes[i]};

        if (!digestion.record->plumbing && digest_process(analysis, &digestion) < 0)
            return -1;
    }
    return 0;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct formatting *formatting = run->sections[SECTION_FORMATTING];
    double most_cpu_s = 0;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_formatting *data = data_of(run->processes[i]);

        formatting->cpu_s += data->cpu_s;
        formatting->mean_s += (double)data->rank_s / run->ranks_reported;
        formatting->io_s += (double)data->io_s / run->ranks_reported;
        formatting->fortran_s += (double)data->fortran_s / run->ranks_reported;
        if (data->rank_s > formatting->most_s) {
            formatting->most_s = data->rank_s;
            formatting->most_rank = run->rank_rows[i].rank;
        }
        if (data->cpu_s > most_cpu_s && data->function) {
            most_cpu_s = data->cpu_s;
            formatting->call = catalog_functions(analysis->catalog)[data->function].name;
        }
    }
    return 0;
}

const struct section formatting_section = {
    .name = "formatting",
    .process_size = sizeof(struct process_formatting),
    .run_size = sizeof(struct formatting),
    .digest_node = digest_node,
    .merge = merge,
};
