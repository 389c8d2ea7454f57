# An MPI call reaches the function that the loader would have bound, or the counts say what lacks.

load full

SERIAL=$FULL/serial.so
MPICH=$FULL/parallel-mpich

# assert_results EXPECTED ORDER...   With and without the wrappers; scopes.c tells of the orders.
assert_results() {
    assert_equal "$("$FULL/scopes" "${@:2}" | xargs)" "$1" &&
        profile "$FULL/scopes" "${@:2}" >results 2>report.txt &&
        assert_equal "$(xargs <results)" "$1"
}

assert_one_of_each() {
    assert_calls "MPI_Allreduce [1] [4]
MPI_Barrier [1] [null]"
}

@test "a library keeps its stubs when an MPI enters the global scope" {
    assert_results "0 42 77 5 0 42 0" "n=$SERIAL" "ng=$MPICH" 1.start 0.sum 0.jump 1.sum 1.jump 0.sum 1.finish
    assert_one_of_each
}

@test "a lazy library keeps the stubs that it has called" {
    assert_results "42 77 0 5 0 42 77 0" "l=$SERIAL" 0.sum 0.jump "ng=$MPICH" 1.start 1.sum 1.jump 0.sum 0.jump 1.finish
    assert_one_of_each
}

@test "stubs and an MPI are both local, and calls come by jumps" {
    for flag in n l; do
        assert_results "0 77 0 77 42 5 0" "$flag=$MPICH" 0.start "$flag=$SERIAL" 1.jump 0.jump 1.jump 1.sum 0.sum 0.finish
        assert_one_of_each
        assert_results "0 0 77 5 42 0" "$flag=$MPICH" 0.start "$flag=$SERIAL" 0.jump 1.jump 0.sum 1.sum 0.finish
        assert_one_of_each
    done
}

@test "a library is bound in the scope of the plug-in that brought it in" {
    assert_results "0 42 77 5 0" "n=$MPICH" 0.start "n=$FULL/bundle.so" 1.sum 1.jump 0.sum 0.finish
}

@test "a plug-in is unloaded, and another takes its place" {
    assert_results "42 77 0 0 5 0 0" "n=$SERIAL" 0.sum 0.jump 0.close "n=$MPICH" 1.start 1.sum 1.jump 1.finish
    assert_one_of_each
}

@test "a serial library is loaded before mpi4py" {
    run -0 --separate-stderr siteprof run --profile=full -o profile -- mpirun.openmpi -n 1 /usr/bin/python3 -c "
import ctypes
serial = ctypes.CDLL('$SERIAL')
from mpi4py import MPI
print(serial.sum(), serial.jump(), MPI.COMM_WORLD.Barrier())" </dev/null
    assert_equal "$output" "42 77 None"
}

@test "calls that RTLD_DEEPBIND takes past the wrappers leave no false counts" {
    cp "$MPICH" deep.so
    assert_results "0 5 5 0" "ng=$MPICH" 0.start 0.sum "ld=$PWD/deep.so" 1.sum 0.finish
    assert_report '.runs[0].mpi_traffic | [.not_counted, .calls]' '["bypassed",[]]'
    assert_contains "$(<report.txt)" "Counts are lacking"
}

@test "two MPIs in one process each get their own calls, and leave no false counts" {
    # Open MPI starts a daemon for a lone process, and nobody waits for that.
    ORPHANS=1 assert_results "0 5 0 5 0 0" "n=$MPICH" "n=$FULL/parallel-openmpi" 0.start 0.sum 1.start 1.sum 0.finish 1.finish
    assert_report '.runs[0].mpi_traffic.not_counted' bypassed
}

@test "a deep library that calls no real MPI takes no counts away" {
    assert_results "0 5 0 42 0" "ng=$MPICH" 0.start 0.sum 0.jump "nd=$SERIAL" 1.sum 0.finish
    assert_one_of_each
}
