#!/usr/bin/env bats
# Jobs that are not one MPI program: passes, coupled programs, farms, pools and blocking ranks.
# tests/run: timed, 25 s

load report

@test "a setup pass on one rank is a run of its own, and the solve is even" {
    # shellcheck disable=SC2016
    profile mpirun.openmpi -n 2 sh -c \
        '[ "$OMPI_COMM_WORLD_RANK" = 1 ] || threaded.gcc even 0.1; exec threaded.gcc alone 1.1'
    assert_report '[.runs[] | [.command, .ranks]]' \
        '[["threaded.gcc alone 1.1",2],["threaded.gcc even 0.1",1]]'
    assert_between "$(ask '.runs[0].efficiency.load_balance_pct')" 93 100
    refute_finding rank-imbalance
}

@test "ranks that wait at a semaphore show their imbalance, and even ones do not" {
    profile mpirun.openmpi -n 2 blocking 1.2 0.3
    assert_finding rank-imbalance "Rank 0 computes" "rank 1, which is blocked meanwhile"
    assert_between "$(ask '.runs[0].efficiency.load_balance_pct')" 58 67
    assert_seconds "$(saving_of rank-imbalance)" 0.45

    profile mpirun.openmpi -n 2 blocking 1.1 1.1
    refute_finding rank-imbalance
}

@test "a smaller run's finding opens the job's report, and nothing is called healthy" {
    profile sh -c 'threaded.gcc even 1.1; mpirun.openmpi -n 2 blocking 1.1 0.1'
    assert_report '.findings[0] | [.run, .id]' '[2,"rank-imbalance"]'
    assert_report '[.healthy, .runs[].healthy] | any' false
    assert_contains "$(siteprof report profile | head -n 6)" "Run 2, blocking: Rank 0 computes"

    read_report profile --run 2
    assert_report '[.findings[0].run, .steps[0].run]' '[1,null]'
    read_report profile --run 1
    assert_report '[.findings, .steps[0].run]' '[[],1]'
}

@test "programs in one MPI world are told who waits for whom, and their bytes have a place" {
    cp "$(command -v ranks.openmpi)" air
    cp air ocean
    profile mpirun.openmpi -n 1 ./air even 1.2 : -n 1 ./ocean even 0.3
    assert_report '[.findings[].id]' '["coupled-imbalance"]'
    assert_contains "$(ask '.findings[0].text')" "ocean waits for air"

    cp "$BUILD/tests/full/ring-openmpi" air
    cp air ocean
    SITEPROF_TEST_MODE=full profile mpirun.openmpi -n 2 ./air : -n 1 ./ocean
    assert_report '[.runs[].mpi_traffic.matrix | .bytes > 0 and .bytes == .within_nodes_bytes]' \
        '[true,true]'
}

@test "where the main thread only joins, the figures are its workers'" {
    profile threaded.gcc even-workers 1.1
    assert_report '.runs[0] | [.verdict, .functions[0].name]' '["compute","work"]'
    assert_between "$(ask '.runs[0].shares.compute_pct')" 75 100
    assert_seconds '.runs[0] | fn("work").total_s.mean' 1.1 0.15
}

@test "a farm's tasks are one run, whose straggler leaves a core idle" {
    require_two_cpus
    printf '%s\n' 0.1 0.1 0.1 0.1 0.1 0.1 1.0 >tasks
    profile xargs -a tasks -P 2 -n 1 threaded.gcc alone
    assert_report '[.runs[] | .tasks | [.count, .at_once]]' '[[7,2]]'
    assert_seconds '.runs[0] | fn("alone").total_s.mean * .ranks' 1.6 0.15
    assert_finding stragglers "threaded.gcc alone 1.0"
}

@test "Python's threads that share the GIL are told so, and those that let go of it are not" {
    require_two_cpus
    profile /usr/bin/python3 "$BATS_TEST_DIRNAME/pools.py" interpreting
    assert_finding threads-take-turns "2 threads run Python code"
    assert_report '.runs[0].verdict' compute

    profile /usr/bin/python3 "$BATS_TEST_DIRNAME/pools.py" hashing
    refute_finding threads-take-turns
    assert_seconds '.runs[0].other_threads_cpu_s' 2.2 0.2
}

@test "a pool's straggler is uneven work, and no wait for another job" {
    profile /usr/bin/python3 "$BATS_TEST_DIRNAME/pools.py" skewed
    assert_finding stragglers "The busiest of 2 workers"
    refute_finding mostly-waiting
}

@test "a program that fails at once or runs out of time is named, and grep's answer is not" {
    profile sh -c 'threaded.gcc alone 1.1; threaded.gcc nonsense 1; true'
    assert_report '[.healthy, .runs[0].healthy, .job.failure.program]' '[false,false,"threaded.gcc"]'
    assert_contains "$(siteprof report profile)" "Failed    threaded.gcc, too soon to have a profile"

    profile sh -c 'timeout 0.5 threaded.gcc alone 9; grep nothing /dev/null; true'
    assert_report '[.runs[0].failed, .job.worst_run]' '[true,1]'

    profile sh -c 'threaded.gcc alone 0.2; grep nothing /dev/null; true'
    assert_report '[.job.worst_run, .job.failure]' '[null,null]'
}

@test "a trainer that waits for its loader is told so, and one that is fed is not" {
    profile /usr/bin/python3 "$BATS_TEST_DIRNAME/pools.py" starved
    assert_report '[.findings[] | select(.id == "waits-for-workers").run]' '[2]'

    profile /usr/bin/python3 "$BATS_TEST_DIRNAME/pools.py" fed
    refute_finding waits-for-workers
}
