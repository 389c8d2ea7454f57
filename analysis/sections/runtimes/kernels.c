#include "analysis/sections/runtimes/kernels.h"

#include <fnmatch.h>
#include <string.h>

#define OPENBLAS(cores) "[sdcz]@(gemm|trmm|trsm)_kernel_*@(" cores ")"

/* The first that fits counts. MKL keeps its kernels for AMD's Zen among the default ones. */
static const struct kernel_family families[] = {
    {OPENBLAS("PRESCOTT|CORE2|PENRYN|DUNNINGTON|NEHALEM|ATOM|NANO"), BLAS_OPENBLAS,
     INSTRUCTION_SET__SSE},
    {OPENBLAS("OPTERON|OPTERON_SSE3|BARCELONA|BOBCAT"), BLAS_OPENBLAS, INSTRUCTION_SET__SSE},
    {OPENBLAS("SANDYBRIDGE|BULLDOZER|PILEDRIVER|STEAMROLLER"), BLAS_OPENBLAS, INSTRUCTION_SET__AVX},
    {OPENBLAS("HASWELL|ZEN|EXCAVATOR"), BLAS_OPENBLAS, INSTRUCTION_SET__AVX2},
    {"mkl_blas_@(avx2_?gemm_kernel*|def_?gemm_kernel*_zen*)", BLAS_MKL, INSTRUCTION_SET__AVX2},
    {"mkl_blas_@(avx_?gemm_kernel*|def_?gemm_kernel*_bdz*)", BLAS_MKL, INSTRUCTION_SET__AVX},
    {"mkl_blas_@(def|mc|mc3)_?gemm_kernel*", BLAS_MKL, INSTRUCTION_SET__SSE},
    {"bli_?gemm_@(generic_ref|penryn_asm_*)", BLAS_BLIS, INSTRUCTION_SET__SSE},
    {"bli_?gemm_sandybridge_@(asm|int)_*", BLAS_BLIS, INSTRUCTION_SET__AVX},
};

const struct kernel_family *kernel_family_of(const char *function)
{
    /* This runs for every stack, and few pass. */
    if (!strstr(function, "m_kernel") && strncmp(function, "bli_", strlen("bli_")) != 0)
        return NULL;
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        if (fnmatch(families[i].pattern, function, FNM_EXTMATCH) == 0)
            return &families[i];
    }
    return NULL;
}
