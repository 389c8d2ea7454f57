#!/usr/bin/env bats
# MPI calls and messages in time, against programs that know theirs.
# tests/run: timed, 10 s

load ../../support/common
load ../full/launch
load trace

export SITEPROF_TEST_MODE=full,trace

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

assert_known_program() {
    profile "mpirun.$1" -n 3 "$TRACE/messages-$1" known </dev/null
    assert_report '.runs[0].trace | [.messages, .mpi_calls_dropped]' '[36,0]'
    for format in chrome otf2; do
        read_back $format profile
        assert_equal "$REMARKS" ""
        assert_known_messages
        assert_export_is_whole
        assert_calls_are_those_counted
        assert_trace 'calls | [.MPI_Comm_dup, .MPI_Comm_split, .MPI_Intercomm_create]' '[6,3,3]'
        assert_trace '[.tracks[] | select(any(.slices[]?; .stack == "main;work_afterwards"))] | length' 3
    done
    diff <(ask_trace '.collectives | to_entries[] | "\(.value) \(.key)"') - <<END
1 ALLREDUCE of [0, 1, 2]
2 BARRIER of [0, 1, 2]
1 BCAST of [0, 2] root 2
1 BCAST of [1] root 1
1 REDUCE of [0, 1, 2] root 1
END
}

@test "every kind of message, on Open MPI" {
    assert_known_program openmpi
}

@test "every kind of message, on MPICH" {
    assert_known_program mpich
}

@test "threads that call MPI at once have a track each" {
    profile mpirun.mpich -n 1 "$TRACE/messages-mpich" threads </dev/null
    read_back otf2 profile
    assert_trace '[([calls[]] | add), (.messages | length)]' '[900,300]'
    assert_trace '[.tracks[] | select(.calls) | .name | test("^thread [1-9]")] | all' true
}

@test "Fortran's messages, and mpi4py's" {
    long_form
    for program in ring_f08-mpich ring_mpif-openmpi; do
        profile "mpirun.${program#*-}" -n 3 "$FULL/$program" </dev/null
        read_back otf2 profile
        assert_trace '.messages | length' 18
    done
    profile mpirun.openmpi -n 2 /usr/bin/python3 -c 'from mpi4py import MPI
world = MPI.COMM_WORLD
for _ in range(5):
    world.sendrecv("word", 1 - world.rank)
sum(range(10 ** 7))' </dev/null
    read_back otf2 profile
    assert_trace '.messages | length' 10
}

@test "LAMMPS has the calls that were counted, and ViTE draws its messages" {
    long_form
    "$ROOT/packaging/packages" install slow
    profile mpirun.openmpi -n 2 lmp -log none -in "$ROOT/tests/e2e/harmless/oracle/melt.lammps" </dev/null
    read_back otf2 profile
    assert_export_is_whole
    assert_calls_are_those_counted
    assert_trace '[.tracks[] | select(any(.slices[]?; .stack | test("Pair.*::compute$")))] | length' 2
    QT_QPA_PLATFORM=offscreen /usr/bin/vite exported/traces.otf2 -e picture.svg
    assert_contains "$(<picture.svg)" 'lmp rank 1'
}
