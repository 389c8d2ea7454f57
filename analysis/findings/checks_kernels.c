/* The finding about a tuned BLAS that does not use the vector instructions of its CPU. */
#include <math.h>

#include "analysis/findings/checks.h"
#include "analysis/sections/runtimes/runtimes.h"
#include "analysis/sections/stops/stops.h"

#define KERNEL_MIN_SHARE 0.1
#define KERNEL_MAX_SPEEDUP 4

static const struct {
    const char *name;
    const char *core_type; /* OpenBLAS's */
} instruction_sets[] = {
    [INSTRUCTION_SET__SSE] = {"SSE", NULL},
    [INSTRUCTION_SET__AVX] = {"AVX", "Sandybridge"},
    [INSTRUCTION_SET__AVX2] = {"AVX2", "Haswell"},
    [INSTRUCTION_SET__AVX512] = {"AVX-512", "SkylakeX"},
};

/* The widest that both the CPUs and the build have, or that of the kernel if none is wider. */
static unsigned best_on_offer(const struct narrow_kernel *kernel)
{
    unsigned set = kernel->cpu;

    while (set > kernel->family->instructions && !(kernel->offers & 1U << set))
        set--;
    return set;
}

static void say_cure(const struct narrow_kernel *kernel, unsigned offered, struct finding *finding)
{
    if (offered > kernel->family->instructions)
        finding_say(finding, " On nodes that have %s, set OPENBLAS_CORETYPE=%s.",
                    instruction_sets[offered].name, instruction_sets[offered].core_type);
    else if (kernel->family->library == BLAS_MKL)
        finding_say(finding, " Unless a setting holds MKL back, use a newer release or OpenBLAS.");
    else
        finding_say(finding, " Use a build of %s that knows this CPU.",
                    kernel->family->library == BLAS_BLIS ? "BLIS" : "OpenBLAS");
}

bool check_blas_kernel(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct narrow_kernel *kernel = &runtimes_of(run)->kernel;
    double share = fmin(1, kernel->cpu_s / run_sampled_cpu_s(run));
    unsigned used;
    unsigned offered;
    double speedup;

    if (!kernel->family || share < KERNEL_MIN_SHARE || kernel->family->instructions >= kernel->cpu)
        return false;
    used = kernel->family->instructions;
    offered = best_on_offer(kernel);
    /* Not every CPU gains by AVX-512, so that step is worth a variable, but not another library. */
    if (offered == used && used == INSTRUCTION_SET__AVX2)
        return false;
    /* Each instruction set does twice the arithmetic of the one before it in a cycle. */
    speedup = fmin(KERNEL_MAX_SPEEDUP, 1U << ((offered > used ? offered : kernel->cpu) - used));
    finding_say(finding,
                "%.0f%% of the CPU time is in BLAS kernels for %s (%.*s), on a CPU with %s.",
                100 * share, instruction_sets[used].name, NAME_BYTES, kernel->name,
                instruction_sets[kernel->cpu].name);
    say_cure(kernel, offered, finding);
    finding_save(finding, run, phrase("Kernels %.0f times as fast would save", speedup).text,
                 kernel->cpu_s / run->working_threads * (1 - 1 / speedup));
    return true;
}
