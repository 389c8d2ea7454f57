# Profiling in mode full: `load full`.

load ../../support/common
load ../../support/profile
load launch

export SITEPROF_TEST_MODE=full

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# profile_ranks MPI RANKS COMMAND...
profile_ranks() {
    profile "mpirun.$1" -n "$2" "${@:3}" </dev/null
}

# assert_calls EXPECTED [NAMES]   A line for each call whose name matches: calls and bytes by rank.
assert_calls() {
    # shellcheck disable=SC2016
    diff <(echo "$1") <(ask '.runs[0].mpi_traffic.calls | sort_by(.name)[] | select(.name | test($names))
        | "\(.name) \(.calls_by_rank) \(.bytes_by_rank)"' --arg names "${2:-}")
}

# assert_matrix EXPECTED   As [[from, to, bytes, messages], ...].
assert_matrix() {
    assert_report '[.runs[0].mpi_traffic.matrix.cells[] | [.from, .to, .bytes, .messages]]' "$1"
}

assert_ring_is_exact() {
    assert_calls "MPI_Allgather [1,1,1] [20,20,20]
MPI_Allreduce [1,1,1] [32,32,32]
MPI_Barrier [1,1,1] [null,null,null]
MPI_Bcast [1,1,1] [40,40,40]
MPI_Irecv [3,3,3] [192,192,192]
MPI_Isend [3,3,3] [1200,2400,3600]
MPI_Recv [3,3,3] [2400,3600,1200]
MPI_Send [3,3,3] [192,192,192]
MPI_Wait [3,3,3] [null,null,null]
MPI_Waitall [3,3,3] [null,null,null]" &&
        assert_matrix '[[0,1,192,3],[0,2,1200,3],[1,0,2400,3],[1,2,192,3],[2,0,192,3],[2,1,3600,3]]'
}

# assert_file NAME EXPECTED   As [opens, reads, read_bytes, writes, written_bytes].
assert_file() {
    assert_report "[.runs[0].file_io.files[] | select(.path | contains(\"/$1\"))
        | .opens, .reads, .read_bytes, .writes, .written_bytes]" "$2"
}
