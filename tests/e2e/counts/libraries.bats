#!/usr/bin/env bats
# Mode counts on real libraries, and the experiment that a lite report proposes.
# tests/run: computes, 6 s

load counts
load ../full/launch

export LD_LIBRARY_PATH=/usr/lib/x86_64-linux-gnu/openblas-serial

# sizes_of NAME   Prints its most frequent matrix sizes and their calls.
sizes_of() {
    ask ".runs[0].counts.functions[] | select(.name == \"$1\").matrix_sizes | map(.least + [.calls])"
}

@test "Fortran's calls and matrix sizes, by rank" {
    count blas,algebra::step mpirun.openmpi -n 2 matrices
    assert_report '.runs[0].counts.functions | map([.name, .exact, .calls_by_rank]) | sort' \
        '[["algebra::step",true,[10,20]],["dgemm",true,[30,60]],["dtrsm",true,[10,20]]]'
    assert_report '.runs[0] | fn("dgemm").calls | [.min, .max, .max_rank]' '[30,60,1]'
    assert_equal "$(sizes_of dgemm)" '[[8,8,8,60],[200,150,100,30]]'
    assert_equal "$(sizes_of dtrsm)" '[[5,6,30]]'
    assert_contains "$(<report)" "200 x 150 x 100"
    assert_contains "$(siteprof report profile --calls)" "0:30 1:60"
    (($(wc -l <report) <= 60))
}

@test "the groups, in libraries that Python opens later" {
    count blas,fftw,hdf5,netcdf /usr/bin/python3 "$BATS_TEST_DIRNAME/libraries.py"
    assert_calls cblas_dgemm=1053 fftw_execute=77 fftw_plan_dft_1d=1 nc_put_var_double=9 H5Dwrite=9
    assert_reasons cblas_dgemm=null fftw_execute=null H5Dwrite=null
    assert_equal "$(sizes_of cblas_dtrsm)" '[[12,34,3]]'
    assert_report '.runs[0].counts.functions[] | select(.name == "cblas_dgemm")
        | [.matrix_sizes[0], .calls_of_other_sizes + (.matrix_sizes | map(.calls) | add)]' \
        '[{"least":[512,2,1],"most":[1023,3,1],"calls":512},1053]'
    assert_contains "$(sizes_of cblas_dgemm)" '[300,200,100,30]'
    (($(wc -l <report) <= 60))
}

@test "the command at the end of a lite report can be pasted" {
    local command
    profile env WORDS="a b" calls long "" >out 2>report
    command=$(sed -n '/^Next /,/^=====/p' report | sed '1d; $d')
    assert_contains "$command" "SITEPROF_FUNCTIONS=slow_step siteprof run --profile=counts"
    assert_contains "${command//$'\\\n  '/}" "-- env 'WORDS=a b' calls long ''"
    sh -c "$command" 2>second >out
    grep --quiet --extended-regexp '^ +550 .* slow_step$' second
    refute_contains "$(<second)" "Next "
}

@test "NumPy and h5py" {
    long_form
    /usr/bin/python3 -c 'import numpy, h5py' || skip "needs NumPy and h5py"
    count blas,hdf5 /usr/bin/python3 -c 'if True:
        import h5py, numpy
        with h5py.File("data.h5", "w") as file:
            for step in range(25):
                file[str(step)] = numpy.ones((300, 200)) @ numpy.ones((200, 100))'
    assert_calls cblas_dgemm=25 H5Dwrite=25 H5Fcreate=1
    assert_equal "$(sizes_of cblas_dgemm)" '[[300,100,200,25]]'
}

# assert_logged EVENT...   PETSc's log has the most calls of any rank.
assert_logged() {
    local event logged
    for event in "$@"; do
        logged=$(awk -v event="$event" '$1 == event { print $2 }' log.txt)
        assert_equal "$event $(ask ".runs[0] | fn(\"$event\").calls.max")" "$event $logged" || return
    done
}

@test "PETSc's ex19 gives the counts of its own log" {
    local flags
    long_form
    read -ra flags < <(pkg-config --cflags --libs petsc) || skip "needs PETSc"
    mpicc.openmpi -O2 -g /usr/share/petsc/3.18/share/petsc/examples/src/snes/tutorials/ex19.c \
        -o ex19 "${flags[@]}" -lm

    # Its log leaves out PCSetUp with an unchanged matrix, VecScale by 1, and a VecNorm that is known.
    ORPHANS=yes count petsc ./ex19 -da_refine 4 -log_view :log.txt
    assert_logged SNESSolve KSPSolve KSPSetUp PCApply MatMult MatSolve MatAssemblyBegin \
        MatAssemblyEnd VecMDot VecMAXPY VecNormalize VecAXPY VecCopy VecSet \
        VecScatterBegin VecScatterEnd

    # It also leaves out a call inside one of the same name, as block Jacobi's KSPSolve is.
    count petsc mpirun.openmpi -n 2 ./ex19 -da_refine 4 -log_view :log.txt
    assert_logged SNESSolve MatMult MatSolve VecMDot VecMAXPY VecNormalize VecScatterBegin
}
