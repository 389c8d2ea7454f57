#!/usr/bin/env bats
# Functions have the names that their authors wrote, whatever the language and the compiler.
# tests/run: computes, 7 s

load names

@test "C++ names of kilobytes keep their ends, and stay apart" {
    profile "$NAMES/templates"
    assert_equal "$(busy_functions | jq -c 'map(sub("#[0-9a-f]{12}"; "#")) | sort')" "$(jq -cn '
        ["assemble", "factorize", "factorize"] | map("solver::Kernel<std::tuple<...#> >::\(.) in templates")')"
    assert_contains "$(siteprof report profile)" "> >::assemble"
}

@test "gfortran's internal and external procedures" {
    profile "$NAMES/nested"
    assert_equal "$(busy_functions)" '["inner in nested","relax in nested"]'
}

@test "flang's, whose runtime is linked into the program" {
    local flang
    flang=$(compgen -c flang-new | head -n 1)
    [[ $flang ]] || skip "needs flang-new"
    "$flang" -flang-experimental-exec -L"$(dirname "$(readlink -f "$(command -v "$flang")")")/../lib" \
        -o nested "$BATS_TEST_DIRNAME/nested.f90" || skip "$flang cannot link a program"
    profile ./nested
    assert_equal "$(busy_functions)" '["physics::outer::inner in nested","relax in nested"]'
}

@test "Rust, in both of its manglings" {
    local option
    rustc --version >/dev/null 2>&1 || skip "needs rustc"
    for option in opt-level=1 symbol-mangling-version=v0; do
        rustc -C opt-level=1 -C "$option" "$BATS_TEST_DIRNAME/traits.rs"
        profile ./traits
        assert_report '.runs[0].functions | max_by(.all_threads_cpu_s).name' \
            '<traits::grid::Mesh as traits::grid::Step>::step'
    done
}

@test "with split DWARF, a line says what was inlined there" {
    local compiler
    for compiler in gcc "gcc -gdwarf-4" clang; do
        $compiler -O2 -g -gsplit-dwarf -I"$ROOT" -c "$BATS_TEST_DIRNAME/inlining.c"
        gcc -o inlining inlining.o
        profile ./inlining
        assert_report '.runs[0].lines[0] | [.function, .inlined]' '["main","spin"]'
    done
}

@test "a stripped Go program has its names" {
    strip -o stripped "$NAMES/preempted"
    profile ./stripped
    assert_report '.runs[0] | fn("main.relax").all_threads_cpu_s > 0.1' true
}

@test "Go's preemption is no hot spot" {
    profile taskset --cpu-list "$(taskset -cp $$ | grep -o '[0-9]*$')" "$NAMES/preempted"
    assert_report '.runs[0].functions | max_by(.all_threads_cpu_s).name' main.relax
    assert_report '[.runs[0].functions[] | select(.name | test("asyncPreempt|sigtramp|^libc.so|restore_rt"))
        | .all_threads_cpu_s] | add < 0.05' true
}

@test "nor is a handler whose signal comes with each sample" {
    profile "$NAMES/ticking"
    assert_seconds '.runs[0] | fn("relax").self_s.mean' 0.3 0.05
    profile "$NAMES/ticking" on-signal-stack
    assert_seconds '.runs[0] | fn("relax").self_s.mean' 0.3 0.05
}
