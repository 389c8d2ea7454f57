# The walker against libunwind, frame by frame.
# tests/run: computes, 20 s

load harmless

# agrees LIBRARY COMMAND...   Of hundreds of stacks, at least 99.5% are equal in every frame.
agrees() {
    local stacks equal_stacks frames equal_frames
    capture walked env LD_PRELOAD="$PROGRAMS/$1" "${@:2}"
    assert_equal "$(<walked.status)" 0
    read -r _ stacks equal_stacks frames equal_frames < <(grep '^oracle:' walked.err | sort -k2nr)
    echo "# $1: $equal_stacks of $stacks stacks, $equal_frames of $frames frames" >&3
    ((stacks >= 100 && equal_stacks * 1000 >= stacks * 995))
}

agrees_in_both_builds() {
    agrees oracle.so "$@"
    agrees old/oracle.so "$@"
}

@test "LAMMPS" {
    OMPI_MCA_ess_singleton_isolated=1 agrees_in_both_builds \
        lmp -log none -in "$BATS_TEST_DIRNAME/oracle/melt.lammps"
}

@test "Python" {
    agrees_in_both_builds /usr/bin/python3 "$BATS_TEST_DIRNAME/oracle/mixed.py"
}

@test "Fortran with OpenMP" {
    OMP_NUM_THREADS=2 agrees_in_both_builds relax
}
