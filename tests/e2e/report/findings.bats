#!/usr/bin/env bats
# Each finding, from a real program, beside a near twin that must not raise it.
# tests/run: timed, 45 s

load report

@test "rank-imbalance predicts what evening the work out gives" {
    local predicted uneven_s longest='[.runs[0].rank_rows[].compute_s] | max'
    profile mpirun.openmpi -n 2 ranks.openmpi uneven 2
    assert_finding rank-imbalance "Rank 0 computes" "waits in MPI_Barrier (from exchange)"
    refute_finding serial-phase
    assert_contains "$(siteprof report profile | head -n 10)" "Rank 0 computes"
    predicted=$(ask "$(saving_of rank-imbalance)")
    uneven_s=$(ask "$longest")

    # The busiest rank's computing is the run's length, less what a busy machine adds.
    profile mpirun.openmpi -n 2 ranks.openmpi even 1.25
    refute_finding rank-imbalance
    assert_between "$predicted / ($uneven_s - $(ask "$longest"))" 0.8 1.2
}

@test "serial-phase among ranks" {
    profile mpirun.mpich -n 2 ranks.mpich prepare 1 even 0.3
    assert_finding serial-phase "Rank 0 works alone" prepare
    assert_seconds "$(saving_of serial-phase)" 0.5
}

@test "mpi-bound" {
    require_two_cpus
    profile mpirun.openmpi -n 2 ranks.openmpi even 0.2 chatter 1.2
    assert_finding mpi-bound "MPI_Allreduce (from chatter)" "mpirun -n 1"
    assert_report '.runs[0].verdict' mpi

    profile mpirun.openmpi -n 2 ranks.openmpi even 1.4 chatter 0.02
    refute_finding mpi-bound
}

@test "thread-imbalance in OpenMP, with both runtimes" {
    local compiler
    for compiler in gcc clang; do
        profile "threaded.$compiler" uneven 1.2
        assert_finding thread-imbalance "OpenMP region of uneven" "schedule(dynamic)"
        assert_seconds "$(saving_of thread-imbalance)" 0.45
    done
    profile threaded.gcc even 1.1
    refute_finding thread-imbalance
}

@test "thread-imbalance among plain threads" {
    long_form
    profile threaded.gcc uneven-workers 1.2
    assert_finding thread-imbalance "In work the busiest thread"
    assert_report '.runs[0] | [.verdict, .functions[0].name]' '["compute","work"]'

    profile threaded.gcc even-workers 1.1
    refute_finding thread-imbalance
    refute_finding mostly-waiting
}

@test "serial-phase and spinning-threads in OpenMP" {
    require_two_cpus
    OMP_WAIT_POLICY=active profile threaded.gcc even 0.2 alone 1
    assert_finding serial-phase "one thread of 2 works alone" "in alone"
    assert_seconds "$(saving_of serial-phase)" 0.5
    assert_finding spinning-threads OMP_WAIT_POLICY=passive

    profile threaded.gcc even 0.2 alone 1
    refute_finding spinning-threads
    profile threaded.gcc even 1.1 alone 0.05
    refute_finding serial-phase
}

@test "spinning is measured in LLVM's runtime too" {
    long_form
    require_two_cpus
    OMP_WAIT_POLICY=active KMP_USE_YIELD=0 profile threaded.clang even 0.2 alone 1
    assert_finding spinning-threads
}

@test "oversubscription of threads and of ranks on one CPU" {
    require_two_cpus
    profile taskset --cpu-list "$(first_cpu)" threaded.gcc even 0.6
    assert_finding oversubscription "2 threads of 1 rank are bound to 1 CPU" --cpus-per-task=2
    assert_report '.runs[0].rank_rows[0].cpus' "$(first_cpu)"

    profile mpirun.mpich -n 2 taskset --cpu-list "$(first_cpu)" ranks.mpich even 0.6
    assert_finding oversubscription "2 threads of 2 ranks are bound to 1 CPU" --cpu-bind=cores

    # Each thread is bound to one CPU here too, but to its own.
    OMP_PROC_BIND=true OMP_PLACES=threads profile threaded.gcc even 1.1
    refute_finding oversubscription
}

@test "reference-blas" {
    LIBRARY=$LIBRARIES/blas/libblas.so.3 profile serial multiply 1.1
    assert_finding reference-blas "dgemm in libblas.so.3" OpenBLAS

    LIBRARY=$LIBRARIES/openblas-serial/libblas.so.3 profile serial multiply 1.1
    assert_report '.runs[0].groups[0].name' BLAS
    refute_finding reference-blas
}

@test "io-bound" {
    profile serial compute 0.2 dribble 1
    assert_finding io-bound "in pwrite" "only 16 bytes"
    assert_report '.runs[0].verdict' io

    profile serial compute 1.1 dribble 0.05
    refute_finding io-bound
}

@test "allocator-bound, with the site's own advice" {
    echo 'advice allocator-bound See https://help.example.org/memory#allocators' >site.rules
    printf '[site]\nrules_file = %s\n' "$PWD/site.rules" >site.conf
    SITEPROF_CONF=$PWD/site.conf profile serial compute 0.2 churn 1
    assert_finding allocator-bound "(from churn)" "See https://help.example.org/memory#allocators"

    profile serial compute 1.1 churn 0.05
    refute_finding allocator-bound

    echo 'advice alocator-bound A slip.' >site.rules
    SITEPROF_CONF=$PWD/site.conf run -1 siteprof report profile
    assert_contains "$output" "line 1: there is no finding called 'alocator-bound'"
}

@test "mostly-waiting" {
    profile serial compute 0.2 doze 1.5
    assert_finding mostly-waiting "blocked for"
    assert_report '.runs[0].verdict' idle
}

@test "memory-near-limit" {
    profile serial hold 100 compute 1.1
    [[ $(ask '.runs[0].node_rows[0].memory_limit_kib') == null ]] || skip "a cgroup sets the limit"
    refute_finding memory-near-limit

    profile prlimit --rss=$((110 << 20)) serial hold 100 compute 1.1
    assert_finding memory-near-limit "of the 110 MiB allowed" --mem=138M

    profile prlimit --rss=$((150 << 20)) serial hold 100 compute 1.1
    refute_finding memory-near-limit
}

@test "a healthy run is told so, and a short one that it is too short" {
    profile serial compute 1.2 doze 0.05
    assert_report '.runs[0] | [.verdict, .healthy, .findings]' '["compute",true,[]]'
    assert_contains "$(siteprof report profile)" "This run looks healthy"

    profile serial churn 0.1
    assert_report '.runs[0] | [.verdict, .healthy, .findings]' '["too_short",false,[]]'
    assert_contains "$(siteprof report profile)" "Too short to judge"
}

@test "a run that loads a GPU runtime is not told that it idles" {
    LIBRARY=$BUILD/tests/report/libcudart.so.12 profile serial compute 0.2 load 0 doze 1.5
    assert_report '.runs[0] | [.verdict, .healthy, .findings]' '[null,false,[]]'
    assert_contains "$(siteprof report profile)" "GPU time is not measured"
}
