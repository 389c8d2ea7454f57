#include "analysis/sections/runtimes/runtimes.h"

#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/section.h"
#include "common/base/bounds.h"
#include "common/base/text.h"
#include "common/format/metrics.h"

#define SHARED_MIN_SHARE 0.25 /* of a single thread's work, for more threads to be of use */

struct process_runtimes {
    float cpu_s[THREADING_COUNT]; /* of its other threads, or of the main one if it works alone */
    struct narrow_kernel kernel;
};

static struct process_runtimes *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_RUNTIMES);
}

const char *threading_variable(enum threading threading)
{
    static const char *const variables[THREADING_COUNT] = {
        [THREADING_OPENMP] = "OMP_NUM_THREADS",
        [THREADING_OPENBLAS] = "OPENBLAS_NUM_THREADS",
        [THREADING_MKL] = "MKL_NUM_THREADS",
        [THREADING_BLIS] = "BLIS_NUM_THREADS",
    };

    return variables[threading];
}

static const ProfileModule *module_of(const NodeProfile *profile, uint32_t call)
{
    uint32_t module = profile->functions[profile->call_function[call - 1]]->module;

    return module ? profile->modules[module - 1] : NULL;
}

/* The outermost frames of a stack that belong to a library with threads, counted from the innermost
 * frame, which is 1; 0 for none. */
struct stack_marks {
    uint32_t depth;
    uint32_t at[THREADING_COUNT];
    uint32_t program; /* likewise, of code that is neither a runtime's nor a BLAS's */
};

static enum threading threading_of_frame(const struct known_function *function,
                                         const ProfileModule *module)
{
    if (function->group == GROUP_OMP)
        return THREADING_OPENMP;
    if (function->group != GROUP_BLAS || !module)
        return THREADING_OWN;
    if (module->openblas_threads)
        return THREADING_OPENBLAS;
    if (text_starts_with(function->library, "libmkl_") && strstr(function->library, "_thread"))
        return THREADING_MKL;
    return text_starts_with(function->library, "libblis") ? THREADING_BLIS : THREADING_OWN;
}

static struct stack_marks mark_stack(const struct known_function *functions,
                                     const struct digestion *digestion, uint32_t call)
{
    struct stack_marks marks = {0};

    for (; call; call = digestion->profile->call_parent[call - 1]) {
        const struct known_function *function = &functions[digestion->calls[call].function];

        marks.at[threading_of_frame(function, module_of(digestion->profile, call))] = ++marks.depth;
        if (function->group == GROUP_USER || function->group == GROUP_PYTHON)
            marks.program = function->ours ? marks.program : marks.depth;
    }
    return marks;
}

/* A library's own thread has none of the program's code outside the library's. MKL and BLIS prefer
 * their own variables to OpenMP's, while an OpenBLAS that was built on OpenMP ignores its own. */
static enum threading starter_of_worker(const struct stack_marks *marks)
{
    static const enum threading by_precedence[] = {THREADING_MKL, THREADING_BLIS, THREADING_OPENMP,
                                                   THREADING_OPENBLAS};

    for (size_t i = 0; i < sizeof by_precedence / sizeof *by_precedence; i++) {
        if (marks->at[by_precedence[i]] > marks->program)
            return by_precedence[i];
    }
    return THREADING_OWN;
}

/* Nothing tells whether a BLIS that ran on one thread was built with more. */
static enum threading sharer_of_main(const struct stack_marks *marks)
{
    if (marks->at[THREADING_MKL] > marks->at[THREADING_OPENMP])
        return THREADING_MKL;
    if (marks->at[THREADING_OPENMP])
        return THREADING_OPENMP;
    return marks->at[THREADING_OPENBLAS] ? THREADING_OPENBLAS : THREADING_OWN;
}

static void add_kernel(struct narrow_kernel *sum, const struct narrow_kernel *part)
{
    struct narrow_kernel before = *sum;

    if (!part->family)
        return;
    if (!before.family || part->cpu_s > before.cpu_s)
        *sum = *part;
    if (!before.family)
        return;
    sum->cpu_s = before.cpu_s + part->cpu_s;
    sum->cpu = (uint8_t)lesser(before.cpu, part->cpu);
    sum->offers = before.offers & part->offers;
}

static void note_kernel(const struct known_function *functions, const struct digestion *digestion,
                        uint32_t call, double cpu_s)
{
    const char *name = functions[digestion->calls[call].function].name;
    const struct kernel_family *family = kernel_family_of(name);
    const ProfileModule *module = module_of(digestion->profile, call);
    InstructionSet cpu = digestion->profile->instruction_set;

    if (!family || !module || (unsigned)cpu > INSTRUCTION_SET__AVX512
        || family->instructions >= cpu)
        return;
    add_kernel(&data_of(digestion->record)->kernel,
               &(struct narrow_kernel){family, name, (float)cpu_s, (uint8_t)cpu,
                                       (uint8_t)module->openblas_kernels});
}

/* Without a runtime or a BLAS in the node's profile, no stack needs a look. */
static bool has_runtime(const struct known_function *functions,
                        const struct node_digestion *digestion)
{
    for (size_t call = 1; call <= digestion->profile->n_call_parent; call++) {
        const struct known_function *function = &functions[digestion->calls[call].function];

        if (function->group == GROUP_OMP || function->group == GROUP_BLAS
            || kernel_family_of(function->name))
            return true;
    }
    return false;
}

static void digest_thread(const struct known_function *functions, const struct digestion *digestion,
                          size_t index, bool walks)
{
    bool counts = index > 0 || digestion->record->row.threads == 1;
    uint64_t cpu_us[THREADING_COUNT] = {0};

    for_each_sample(sample, digestion->process->threads[index]) {
        enum threading threading = THREADING_OWN;

        if (walks && sample.values[METRIC_CPU] > 0) {
            struct stack_marks marks = mark_stack(functions, digestion, sample.call);

            note_kernel(functions, digestion, sample.call, seconds_of(sample.values[METRIC_CPU]));
            threading = index > 0 ? starter_of_worker(&marks) : sharer_of_main(&marks);
        }
        cpu_us[threading] += sample.values[METRIC_CPU];
    }
    for (enum threading threading = 0; counts && threading < THREADING_COUNT; threading++)
        data_of(digestion->record)->cpu_s[threading] += (float)seconds_of(cpu_us[threading]);
}

static int digest_node(struct analysis *analysis, const struct node_digestion *node)
{
    const struct known_function *functions = catalog_functions(analysis->catalog);
    bool walks = has_runtime(functions, node);

    for (size_t i = 0; i < node->node->process_count; i++) {
        struct digestion digestion = {node->profile, node->calls, node->profile->processes[i],
                                      &node->node->processes[i]};

        for (size_t k = 0; !digestion.record->plumbing && k < digestion.process->n_threads; k++)
            digest_thread(functions, &digestion, k, walks);
    }
    return 0;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct runtimes *runtimes = run->sections[SECTION_RUNTIMES];
    double cpu_s[THREADING_COUNT] = {0};

    (void)analysis;
    for (size_t i = 0; i < run->ranks_reported; i++) {
        add_kernel(&runtimes->kernel, &data_of(run->processes[i])->kernel);
        for (enum threading threading = 0; threading < THREADING_COUNT; threading++)
            cpu_s[threading] += data_of(run->processes[i])->cpu_s[threading];
    }
    if (run->threads == 1)
        cpu_s[THREADING_OWN] *= SHARED_MIN_SHARE / (1 - SHARED_MIN_SHARE);
    for (enum threading threading = 0; threading < THREADING_COUNT; threading++) {
        if (cpu_s[threading] > cpu_s[runtimes->threading])
            runtimes->threading = threading;
    }
    return 0;
}

const struct section runtimes_section = {
    .name = "runtimes",
    .process_size = sizeof(struct process_runtimes),
    .run_size = sizeof(struct runtimes),
    .digest_node = digest_node,
    .merge = merge,
};
