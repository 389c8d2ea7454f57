#!/usr/bin/env bats
# Hot loops of programs whose shapes and widths are known, and the findings about them.
# tests/run: computes, 12 s

load loops

FIRST='.runs[0].loops[0]'

assert_findings() {
    assert_report '[.runs[0].findings[].id]' "$1"
}

# The registers of the arithmetic that objdump shows from the first loop's head to its branch.
registers_by_objdump() {
    objdump --disassemble --no-show-raw-insn --start-address="$(ask "$FIRST.address")" kernels |
        sed --quiet --regexp-extended '/\tj/q; s/.*\tv?(add|mul|fmadd[0-9]+)(.)d .*%(.mm).*/\2 \3/p' |
        sort --unique
}

@test "scalar loops have their times, lines and nesting, and one on arrays is a finding" {
    build_kernels gcc -O2 -g -fno-tree-vectorize
    profile ./kernels scale 0.8 chain 0.2 interpret 0.3
    assert_report '[.runs[0].loops[:3][] | [.function, .vector_bits, .floating_point, .depth]]' \
        '[["scale",0,true,2],["interpret",0,false,1],["chain",0,true,1]]'
    assert_report "$FIRST | [.line, .last_line, .outer[0].line, .innermost]" \
        "[$(line_of scale),$(($(line_of scale) + 1)),$(line_of rounds),true]"
    assert_seconds "$FIRST.total_pct / 100 * .runs[0].cpu_s" 0.8 0.12
    # Most of this is in the cases of a switch.
    assert_seconds '.runs[0].loops[1].cpu_s' 0.3
    assert_equal "$(registers_by_objdump)" "s xmm"
    assert_findings '["scalar-loop"]'
    assert_contains "$(siteprof report profile --loops)" "scalar FP      2  scale  kernels.c:$(line_of scale)-"
    assert_schema <(echo "$REPORT")
}

@test "a scalar loop that touches no array is no finding" {
    build_kernels gcc -O1 -fno-omit-frame-pointer
    profile ./kernels chain 1.1
    assert_report "$FIRST | [.function, .line, .unoptimized, .share_pct > 90]" '["chain",null,false,true]'
    assert_findings '[]'
}

@test "code without optimization is known by its instructions, even if the program is gone" {
    build_kernels gcc -O0
    profile sh -c './kernels scale 0.9 interpret 0.2 && rm kernels'
    assert_report "$FIRST | [.function, .unoptimized]" '["scale",true]'
    assert_findings '["unoptimized"]'
}

@test "optimized code with a frame pointer is not taken for it, though it works in the stack" {
    local type='typedef struct { double x, y, z; } V;'
    echo "$type V add(V a, V b) { return (V){a.x + b.x, a.y + b.y, a.z + b.z}; }" >add.c
    printf '%s\n' '#include <time.h>' "$type V add(V, V); V a, b;" \
        '__attribute__((noinline)) void sum(V s) { for (long i = 0; i < 999999; i++) s = add(s, b); a = s; }' \
        'int main(void) { while (clock() < 1100000) sum(a); }' >sum.c
    gcc -O3 -fno-omit-frame-pointer -fno-align-loops -o sum sum.c add.c
    profile ./sum
    assert_report "$FIRST | [.function, .unoptimized]" '["sum",false]'
    assert_findings '[]'
}

@test "SSE's vectors on a newer CPU are a finding" {
    require_cpu avx2
    build_kernels clang -O2 -g
    profile ./kernels scale 1.1
    assert_report "$FIRST | [.vector_bits, .line]" "[128,$(line_of scale)]"
    assert_equal "$(registers_by_objdump)" "p xmm"
    assert_findings '["built-for-older-cpu"]'
}

@test "they are none in a program that picks its kernels at run time" {
    build_kernels gcc -O3 -DDISPATCHED
    profile ./kernels scale 1.1
    assert_report "$FIRST.vector_bits" 128
    assert_findings '[]'
}

@test "nor in one that a package manager installed" {
    long_form
    build_kernels gcc -O3
    mkdir -p env/bin env/conda-meta
    mv kernels env/bin
    profile env/bin/kernels scale 1.1
    assert_report "$FIRST.vector_bits" 128
    assert_findings '[]'
}

@test "a static program's loops are found from outside" {
    require_cpu avx2
    build_kernels gcc -O3 -g -march=haswell -static
    profile ./kernels scale 1.1
    [[ $(ask '.runs[0].quality.samples') -gt 0 ]] || skip "needs perf events"
    assert_report "$FIRST | [.function, .vector_bits, .depth, .share_pct > 70]" '["scale",256,2,true]'
    assert_equal "$(registers_by_objdump)" "p ymm"
    assert_findings '[]'
}

@test "AVX-512 is told from AVX2" {
    require_cpu avx512vl
    build_kernels gcc -O3 -march=skylake-avx512 -mprefer-vector-width=512
    profile ./kernels scale 0.3
    assert_report "[$FIRST.vector_bits, .runs[0].vectors.cpu_bits]" '[512,512]'
    assert_equal "$(registers_by_objdump)" "p zmm"
}

@test "a function that is too large is left out, and the report says so" {
    cat >huge.c <<'END'
#include "tests/e2e/report/work.h"
int main(void)
{
    for (double until = cpu_seconds() + 1.1; cpu_seconds() < until;)
        __asm__ volatile(".rept 200000\n imul %%eax, %%eax\n .endr" ::: "eax");
}
END
    gcc -O2 -I"$ROOT" -o huge huge.c
    profile ./huge
    assert_report '.runs[0] | [.loops, .vectors.undecoded_s > 0.8, .functions[0].name]' '[[],true,"main"]'
    assert_contains "$(siteprof report profile)" "Loops     not decoded in"
}
