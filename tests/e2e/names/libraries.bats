#!/usr/bin/env bats
# What the time in libraries is called: tail calls, assembly kernels, and the inside of a call.
# tests/run: computes, 7 s

load ../report/report

PATH=$BUILD/tests/names:$PATH
export LD_LIBRARY_PATH=$LIBRARIES/openblas-serial

@test "a tail call into a stripped library has the name that the program called, if it named one" {
    local way
    for way in plt got ibt; do
        profile "jumping.$way"
        assert_seconds '.runs[0] | fn("first").self_s.mean' 0.1 0.05
        assert_seconds '.runs[0] | fn("second").self_s.mean' 0.2 0.05
        assert_seconds '[.runs[0].functions[] | select(.name | startswith("libjumps.so+"))
            | .self_s.mean] | add' 0.1 0.05
        assert_report '.runs[0].calls[] | select(.callee == "second").caller' main
    done
}

@test "fftw_execute" {
    profile numerics transform 0.4
    assert_report '.runs[0].functions[0] | [.name, .group]' '["fftw_execute","FFT"]'
    assert_seconds '.runs[0] | fn("fftw_execute").self_s.mean' 0.4
}

# Prints the kinds of CPU whose kernels this one can run.
core_types() {
    local types=(Prescott:pni Nehalem:sse4_2 Haswell:avx2) type
    if [[ ${SITEPROF_TEST_SLOW-} ]]; then
        types+=(Core2:ssse3 Penryn:sse4_1 Dunnington:sse4_1 Atom:ssse3 Barcelona:sse4a)
        types+=(Sandybridge:avx Zen:avx2 SkylakeX:avx512vl)
    fi
    for type in "${types[@]}"; do
        if grep --quiet --word-regexp "${type#*:}" /proc/cpuinfo; then
            echo "${type%:*}"
        fi
    done
}

@test "OpenBLAS's assembly kernels keep their callers, and never get another's" {
    local type
    for type in $(core_types); do
        OPENBLAS_CORETYPE=$type profile numerics multiply 0.5
        assert_report '.runs[0].quality.stacks_cut' 0
        assert_report '[.runs[0].calls[] | select(.group == "BLAS") | "\(.caller) \(.callee)"] | sort' \
            '["by_matrix dgemm","by_vector dgemv"]'
        assert_report '[.runs[0].inside[] | select(.name | startswith("dgemm_kernel"))
            | [.call, .callers[].name]]' '[["dgemm","dgemm_nn"]]'
        assert_report '[.runs[0].inside[] | select(.name | startswith("dgemv_n")).call]' '["dgemv"]'
    done
}

@test "the report looks inside a LAPACK call that hides the run" {
    profile numerics diagonalise 1.1
    assert_report '.runs[0].functions[0].name' dsyev
    assert_seconds '[.runs[0].inside[] | select(.name | IN("dsytrd", "dorgtr", "dsteqr"))
        | .mean_total_s] | add' "$(ask '.runs[0] | fn("dsyev").total_s.mean')"
    assert_contains "$(siteprof report profile)" "Inside dsyev"
    assert_contains "$(siteprof report profile --inside=dsyev)" "  dsytrd"
    assert_contains "$(siteprof report profile --callers=dlasr)" "from  dsteqr"
}

# logged_seconds EVENT   From PETSc's own log.
logged_seconds() {
    awk -v event="$1" '$1 == event { print $4 }' log.txt
}

@test "PETSc's ex19 shows what its own log does" {
    local flags event share
    long_form
    read -ra flags < <(pkg-config --cflags --libs petsc) || skip "needs PETSc"
    mpicc.openmpi -O2 -g /usr/share/petsc/3.18/share/petsc/examples/src/snes/tutorials/ex19.c \
        -o ex19 "${flags[@]}" -lm
    profile ./ex19 -da_refine 6 -log_view :log.txt
    for event in MatSolve MatMult; do
        share="$(logged_seconds $event) / $(logged_seconds SNESSolve)"
        assert_between "$(ask ".runs[0] | (.inside[] | select(.name == \"$event\").mean_total_s)
            / fn(\"SNESSolve\").total_s.mean")" "$share - 0.06" "$share + 0.06" "$event"
        assert_contains "$(siteprof report profile)" "  $event  "
    done
}
