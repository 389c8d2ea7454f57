# Mode full's MPI figures are exact, with both MPIs and every binding.

load full

@test "C and C++" {
    for program in {ring,ring_cxx}-{openmpi,mpich}; do
        profile_ranks "${program#*-}" 3 "$FULL/$program"
        assert_ring_is_exact
    done
    assert_report '.runs[0] | fn("MPI_Isend").calls | [.min, .mean, .max, .max_rank]' '[3,3,3,0]'
    assert_report '.runs[0].mpi_traffic.calls[] | select(.name == "MPI_Isend") | [.sizes[] | [.[]]]' \
        '[[256,511,3],[512,1023,3],[1024,2047,3]]'
    assert_report '[.job.mode, .runs[0].mpi_traffic.matrix.within_nodes_bytes]' '["full",7776]'
    assert_contains "$(siteprof report profile --messages)" "7.6 KiB in 18 messages"
}

@test "mpif.h, use mpi and use mpi_f08" {
    for program in ring_{mpif,mpi,f08}-{openmpi,mpich}; do
        profile_ranks "${program#*-}" 3 "$FULL/$program"
        assert_ring_is_exact
    done
}

@test "mpi4py, and an MPI that only a plug-in can see" {
    profile_ranks openmpi 3 /usr/bin/python3 "$BATS_TEST_DIRNAME/ring.py"
    assert_ring_is_exact
    profile_ranks mpich 3 "$FULL/host" "$FULL/ring_plugin-mpich"
    assert_ring_is_exact
}

@test "receives ended in every way, persistent requests, reused handles and calls that fail" {
    for mpi in openmpi mpich; do
        profile_ranks $mpi 2 "$FULL/calls-$mpi" failures completions persistent reused_handles intercommunicator
        assert_calls "MPI_Irecv [8,8] [127,127]
MPI_Recv [1,1] [0,0]
MPI_Recv_init [1,1] [900,900]
MPI_Send [7,7] [127,127]
MPI_Send_init [1,1] [null,null]
MPI_Sendrecv [3,3] [60,60]
MPI_Sendrecv_replace [1,1] [1000,1000]
MPI_Ssend [2,2] [0,0]
MPI_Startall [3,3] [900,900]" '[Ss]end|[Rr]ecv|Start'
        assert_matrix '[[0,0,30,1],[0,1,2057,13],[1,0,2057,13],[1,1,30,1]]'
    done
}

@test "collectives, one-sided calls and MPI-IO, whose own calls of MPI are not the program's" {
    for mpi in openmpi mpich; do
        profile_ranks $mpi 2 "$FULL/calls-$mpi" collectives one_sided mpi_io
        assert_calls "MPI_Alltoall [1,1] [32,32]
MPI_Alltoallv [1,1] [32,32]
MPI_Alltoallw [1,1] [52,52]
MPI_File_close [2,2] [null,null]
MPI_File_get_position_shared [1,1] [null,null]
MPI_File_open [2,2] [null,null]
MPI_File_read_at [1,1] [96,96]
MPI_File_write_at_all [1,1] [4096,4096]
MPI_Gatherv [1,1] [12,20]
MPI_Get [1,0] [50,0]
MPI_Iallreduce [1,1] [36,36]
MPI_Put [1,0] [200,0]
MPI_Reduce [1,1] [28,28]
MPI_Reduce_scatter [1,1] [32,32]
MPI_Scatter [1,1] [24,24]
MPI_Wait [1,1] [null,null]
MPI_Win_fence [2,2] [null,null]"
        assert_matrix '[[0,1,200,1],[1,0,50,1]]'
        assert_report '.runs[0].file_io.files[] | select(.path | endswith("/shared.dat"))
            | [.ranks, .written_bytes]' '[2,8192]'
    done
}

@test "threads that call MPI at once" {
    profile_ranks mpich 1 "$FULL/calls-mpich" threads
    assert_calls "MPI_Irecv [12000] [96000]
MPI_Isend [12000] [96000]
MPI_Waitall [12000] [null]"
}

@test "a rank that is killed loses no count" {
    run -137 siteprof run --profile=full -o profile -- "$FULL/calls-mpich" killed
    read_report profile
    assert_calls "MPI_Isend [1000] [8000]" Isend
}

@test "waiting in a collective is put down to the rank that came early" {
    profile_ranks openmpi 2 "$FULL/calls-openmpi" late
    assert_report '.runs[0].mpi_traffic.calls[] | select(.name == "MPI_Allreduce")
        | [.wait_s.max_rank, .wait_s.max > .time_s.max / 2, .wait_s.min < .wait_s.max / 2]' '[0,true,true]'
    assert_contains "$(siteprof report profile)" "Waiting for late ranks is an estimate"
}

@test "many small messages are a finding, and the wrappers' time is the MPI call's" {
    siteprof run --profile=full --rate 250 -o profile -- "$FULL/calls-mpich" chatter
    read_report profile
    assert_report 'any(.runs[0].findings[]; .id == "small-messages" and (.text | contains("MPI_Isend")))' true
    assert_report '[.runs[0].calls[] | select(.caller | test("^(chatter|exchange_with_self)$"))
        | .callee | select(test("^MPI_|clock_gettime"))] | unique' '["MPI_Irecv","MPI_Isend","MPI_Waitall"]'
    assert_report '[.runs[0].mpi_traffic.calls[].time_s.mean] | add > 0.1' true
    siteprof export --format folded profile >stacks.txt
    refute_contains "$REPORT$(<stacks.txt)" libsiteprof
    refute_contains "$REPORT$(<stacks.txt)" mpi_pass
    refute_contains "$REPORT" sampler/full
}

@test "an MPI that is not recognised is only sampled, and the report says so" {
    run -0 --separate-stderr siteprof run --profile=full -o profile -- "$FULL/stranger"
    assert_equal "$output" 4095
    read_report profile
    assert_report '.runs[0] | [.mpi_traffic.not_counted, .mpi_traffic.calls, .quality.samples > 0]' \
        '["unrecognised",[],true]'
    assert_contains "$(siteprof report profile)" "This MPI is not recognised"
}

@test "a serial program that looks for MPI finds none" {
    run -0 --separate-stderr siteprof run --profile=full -o profile -- "$FULL/host"
    assert_equal "$output" serial
}

@test "another preloaded wrapper sees every call, in front of ours or behind" {
    local ours=$BUILD/lib/siteprof/libsiteprof-full.so other=$FULL/other_wrapper.so
    export OTHER_WRAPPER_LOG=$PWD/other.log
    for order in "$other:$ours" "$ours:$other"; do
        for mpi in openmpi mpich; do
            profile_ranks $mpi 3 env LD_PRELOAD="$order" "$FULL/ring-$mpi"
            assert_ring_is_exact
        done
        profile env LD_PRELOAD="$order" "$FULL/files" posix streams
        assert_file posix.dat '[2,3,8322,3,8322]'
        assert_file stream.txt '[1,4,1013,4,1013]'
        assert_equal "$(uniq -c other.log | xargs)" "6 3 sends, 1 barriers 1 1 pwrites, 1 fwrites, 1 fprintfs"
        rm other.log
    done
}

@test "a report of mode lite has none of this" {
    SITEPROF_TEST_MODE=lite profile "$FULL/files" posix
    assert_report '.runs[0] | [has("mpi_traffic"), has("file_io"), any(.functions[]; has("calls"))]' \
        '[false,false,false]'
    assert_contains "$(siteprof report profile --files)" "that takes --profile=full"
}
