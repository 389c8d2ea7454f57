/* What the node's CPUs can do, and what each build of OpenBLAS offers to use that. */
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"
#include "sampler/collector/core/probe.h"

struct blas_build {
    bool examined;
    bool threads;
    uint8_t kernels;
};

struct runtimes_node {
    struct blas_build builds[LIMIT_MODULES + 1];
};

/* GCC also asks whether the kernel saves the wider registers. */
static InstructionSet find_instruction_set(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx"))
        return INSTRUCTION_SET__SSE;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return INSTRUCTION_SET__AVX;
    if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw")
        || !__builtin_cpu_supports("avx512dq"))
        return INSTRUCTION_SET__AVX2;
    return INSTRUCTION_SET__AVX512;
#else
    return INSTRUCTION_SET__UNTOLD;
#endif
}

static struct blas_build examine(const struct symbols *symbols)
{
    static const char *const kernels[] = {
        [INSTRUCTION_SET__AVX] = "dgemm_kernel_SANDYBRIDGE",
        [INSTRUCTION_SET__AVX2] = "dgemm_kernel_HASWELL",
        [INSTRUCTION_SET__AVX512] = "dgemm_kernel_SKYLAKEX",
    };
    struct blas_build build = {.examined = true, .threads = symbols_include(symbols, "exec_blas")};

    for (unsigned set = INSTRUCTION_SET__AVX; set <= INSTRUCTION_SET__AVX512; set++)
        build.kernels |= symbols_include(symbols, kernels[set]) << set;
    return build;
}

/* A program that was linked with it statically is known by the kernel that it ran. */
static bool may_be_openblas(const NodeProfile *profile, const ProfileFunction *function)
{
    return strstr(text_file_name(profile->modules[function->module - 1]->path), "openblas")
           || strstr(function->name, "gemm_kernel");
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    struct runtimes_node *node = self->node;
    long cpus = sysconf(_SC_NPROCESSORS_ONLN);

    (void)arena;
    profile->instruction_set = find_instruction_set();
    profile->online_cpus = cpus > 0 ? (uint32_t)cpus : 0;
    for (size_t i = 0; i < profile->n_functions; i++) {
        uint32_t module = profile->functions[i]->module;
        const struct symbols *symbols = self->collector->symbolizer->symbols[module];
        struct blas_build *build = &node->builds[module];

        if (!module || !symbols || !may_be_openblas(profile, profile->functions[i]))
            continue;
        if (!build->examined)
            *build = examine(symbols);
        profile->modules[module - 1]->openblas_kernels = build->kernels;
        profile->modules[module - 1]->openblas_threads = build->threads;
    }
    return true;
}

const struct probe runtimes_probe = {
    .node_bytes = sizeof(struct runtimes_node),
    .to_snapshot = describe,
};
